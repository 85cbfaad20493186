# In a push the provider's data plane delivers to an address that the consumer names. Here that is a second mock.
kind: test
syntax: v1-alpha
namespace: dataspace-saturn
id: push
metadata: {name: Data is pushed until the agreement is retired, version: "1.0"}

setup:
  - id: backend
    uses: mock/api
    with: {method: GET, path: /forecast, response_body: {gearboxes: 40}}
    returns: {full_mock_url: {type: string}, api_key: {type: string}}
  - id: inbox
    uses: mock/api
    with: {path: /forecasts}
    returns: {mock: {type: object}, full_mock_url: {type: string}, api_key: {type: string}}
  - id: asset
    uses: connector/provider/create_asset
    with:
      asset:
        asset_id: forecast
        base_url: ${{ setup.backend.full_mock_url }}
        headers: {x-api-key: "${{ setup.backend.api_key }}"}
    returns: {asset_id: {type: string}}
  - id: open
    uses: connector/provider/wizard/create_policy
    with: {permissions: [{action: use}]}
    returns: {policy_id: {type: string}}
  - id: offer
    uses: connector/provider/create_contract_definition
    with:
      asset_id: ${{ setup.asset.asset_id }}
      access_policy_id: ${{ setup.open.policy_id }}
      contract_policy_id: ${{ setup.open.policy_id }}
    returns: {contract_definition_id: {type: string}}

execution:
  - uses: connector/consumer/query_catalog_by_asset_id
    with: {asset_id: "${{ setup.asset.asset_id }}"}
  - id: agree
    uses: connector/consumer/negotiate
    returns: {agreement_id: {type: string}}
    validate:
      - {uses: validate/assert/equals, with: {input: state, value: FINALIZED}}
  - uses: connector/consumer/initiate_transfer
    with: &push
      transfer_type: HttpData-PUSH
      data_destination:
        type: HttpData
        baseUrl: ${{ setup.inbox.full_mock_url }}
        contentType: application/json
        header:x-api-key: ${{ setup.inbox.api_key }}
    validate:
      - {uses: validate/assert/one_of, with: {input: state, value: [STARTED, COMPLETED]}}
  - uses: mock/wait/http_request
    with: {mock: "${{ setup.inbox.mock }}", timeout_s: 10}
    checkpoint: false
    validate:
      - {uses: validate/assert/equals, with: {input: request_body.gearboxes, value: 40}}
  # Each connector has an id of its own for the agreement. The step finds the provider's from the consumer's.
  - uses: connector/provider/retire_contract_agreement
    with: {service: sut, agreement_id: "${{ execution.agree.agreement_id }}"}
    validate:
      - {uses: validate/assert/equals, with: {input: status_code, value: 204}}
  - name: No further transfer starts under it
    uses: connector/consumer/initiate_transfer
    with: *push
    validate:
      - {uses: validate/assert/equals, with: {input: state, value: TERMINATED}}

teardown:
  - uses: connector/provider/delete_contract_definition
  - uses: connector/provider/delete_policy
