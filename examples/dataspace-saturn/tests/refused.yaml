# The access policy shows the offer to the tester, but the contract policy asks for a framework that it has not signed.
kind: test
syntax: v1-alpha
namespace: dataspace-saturn
id: refused
metadata: {name: A consumer who does not meet the contract policy gets no agreement, version: "1.0"}

setup:
  - id: asset
    uses: connector/provider/create_asset
    with: {asset: {asset_id: prices, base_url: "https://backend.example"}}
    returns: {asset_id: {type: string}}
  - id: members
    uses: connector/provider/create_policy
    with: {policy: "${{ env.members }}"}
    returns: {policy_id: {type: string}}
  - id: unsigned
    uses: connector/provider/wizard/create_policy
    with:
      permissions:
        - action: use
          constraint: {leftOperand: FrameworkAgreement, operator: eq, rightOperand: "DataExchangeGovernance:9.9"}
    returns: {policy_id: {type: string}}
  - id: offer
    uses: connector/provider/create_contract_definition
    with:
      asset_id: ${{ setup.asset.asset_id }}
      access_policy_id: ${{ setup.members.policy_id }}
      contract_policy_id: ${{ setup.unsigned.policy_id }}
    returns: {contract_definition_id: {type: string}}

execution:
  - uses: connector/consumer/query_catalog_by_asset_id
    with: {asset_id: "${{ setup.asset.asset_id }}"}
    validate:
      - {uses: validate/assert/length_equals, with: {input: datasets, value: 1}}
  # This step passes in either final state, and leaves the verdict to the checks.
  - uses: connector/consumer/negotiate
    validate:
      - {uses: validate/assert/equals, with: {input: state, value: TERMINATED}}
      - {uses: validate/assert/is_null, with: {input: agreement_id}}

teardown:
  - uses: connector/provider/delete_contract_definition
  - uses: connector/provider/delete_policy
    with: {policy_id: "${{ setup.members.policy_id }}"}
  - uses: connector/provider/delete_policy
    with: {policy_id: "${{ setup.unsigned.policy_id }}"}
  - uses: connector/provider/delete_asset
