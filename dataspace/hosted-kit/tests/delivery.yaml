kind: test
syntax: v1-alpha
namespace: hosted
id: delivery
metadata: {name: The system under test announces a delivery, version: "1.0"}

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
    with:
      policy:
        context: {"@vocab": "https://w3id.org/edc/v0.0.1/ns/", cx-policy: "https://w3id.org/catenax/policy/"}
        permissions:
          - action: use
            constraints: {left_operand: "cx-policy:Membership", operator: eq, right_operand: active}
    returns: {policy_id: {type: string}}
  - uses: connector/provider/create_contract_definition
    with:
      asset_id: ${{ setup.asset.asset_id }}
      access_policy_id: ${{ setup.terms.policy_id }}
      contract_policy_id: ${{ setup.terms.policy_id }}

execution:
  - id: notice
    uses: mock/wait/dataplane/http_request
    with: {mock: "${{ setup.hook.mock }}", asset_id: "${{ setup.asset.asset_id }}", timeout_s: 120}
    validate:
      - {uses: validate/assert/equals, with: {input: request_body.part, value: G-7}}

teardown:
  - uses: connector/provider/delete_contract_definition
  - uses: connector/provider/delete_policy
