# The roles are swapped: the tester offers a mock on its own connector, and waits for the system under test to call it.
# In a certification the first two steps of `execution` are left out, since making that call is the system's job.
kind: test
syntax: v1-alpha
namespace: dataspace
id: call-back
metadata: {name: The system under test calls a mock through the tester's data plane, version: "1.0"}

setup:
  - id: hook
    uses: mock/api
    with: {path: /deliveries, response_body: {received: true}}
    returns: {mock: {type: object}}
  - id: asset
    uses: connector/provider/create_mock_asset
    with: {mock: "${{ setup.hook.mock }}", asset: {asset_id: deliveries}}
    returns: {asset_id: {type: string}}
  - id: terms
    uses: connector/provider/create_policy
    with: {service: engine, policy: "${{ env.terms }}"}
    returns: {policy_id: {type: string}}
  - id: offer
    uses: connector/provider/create_contract_definition
    with:
      service: engine
      asset_id: ${{ setup.asset.asset_id }}
      access_policy_id: ${{ setup.terms.policy_id }}
      contract_policy_id: ${{ setup.terms.policy_id }}
    returns: {contract_definition_id: {type: string}}

execution:
  - uses: connector/consumer/do_dsp
    with:
      service: sut
      counter_party_address: ${{ infrastructure.engine.connector.dsp_url }}
      counter_party_id: ${{ infrastructure.engine.connector.participant_id }}
      filters: [{operand_left: "https://w3id.org/edc/v0.0.1/ns/id", operand_right: "${{ setup.asset.asset_id }}"}]
  - uses: connector/dataplane/http_request
    with: {method: POST, path: deliveries, body: {part: G-7}}
    validate:
      - {uses: validate/assert/equals, with: {input: body.received, value: true}}
  - uses: mock/wait/dataplane/http_request
    with: {mock: "${{ setup.hook.mock }}", asset_id: "${{ setup.asset.asset_id }}", timeout_s: 10}
    validate:
      - {uses: validate/assert/equals, with: {input: request_body.part, value: G-7}}

teardown:
  - uses: connector/provider/delete_contract_definition
    with: {service: engine}
  - uses: connector/provider/delete_policy
    with: {service: engine}
  - uses: connector/provider/retire_asset_agreements
    with: {asset_id: "${{ setup.asset.asset_id }}"}
