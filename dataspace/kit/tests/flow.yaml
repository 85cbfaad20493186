kind: test
syntax: v1-alpha
namespace: one-offer
id: flow
metadata: {name: An offer is negotiated, version: "1.0"}
setup:
  - id: asset
    uses: connector/provider/create_asset
    with: {asset: {asset_id: parts, base_url: "http://127.0.0.1:9/never-called"}}
    returns: {asset_id: {type: string}}
  - uses: connector/provider/create_policy
    with: {policy: {policy_id: open, permissions: [{action: use}]}}
  - uses: connector/provider/create_contract_definition
    with: {asset_id: parts, access_policy_id: open, contract_policy_id: open}
execution:
  - uses: connector/consumer/pull_data_filtered
    with:
      filters: [{operand_left: "https://w3id.org/edc/v0.0.1/ns/id", operand_right: "${{ setup.asset.asset_id }}"}]
      max_wait: 20
    validate:
      - {uses: validate/assert/equals, with: {input: asset_id, value: "${{ setup.asset.asset_id }}"}}
  - {id: linger, uses: flow/delay, with: {seconds: "${{ env.linger_s }}"}}
teardown:
  - uses: connector/provider/delete_contract_definition
  - uses: connector/provider/delete_policy
  - uses: connector/provider/delete_asset
