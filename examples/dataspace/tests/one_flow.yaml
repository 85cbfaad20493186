# A flow reads the catalog, takes an offer that matches an expected policy, negotiates and waits for the token.
# Run this with `--var purpose=cx.pcf.base:1` to see how an offer that does not match is reported.
kind: test
syntax: v1-alpha
namespace: dataspace
id: one-flow
metadata: {name: One step goes from the catalog to a data plane, version: "1.0"}

setup:
  - id: backend
    uses: mock/api
    with: {method: GET, path: /stock, response_body: {gearboxes: 12}}
    returns: {mock: {type: object}, base_mock_url: {type: string}, api_key: {type: string}}
  - id: asset
    uses: connector/provider/create_asset
    with:
      asset:
        asset_id: stock
        base_url: ${{ setup.backend.base_mock_url }}
        headers: {x-api-key: "${{ setup.backend.api_key }}"}
        proxy_params: {proxyPath: "true"}
    returns: {asset_id: {type: string}}
  - id: terms
    uses: connector/provider/create_policy
    with: {policy: "${{ env.terms }}"}
    returns: {policy_id: {type: string}}
  - id: offer
    uses: connector/provider/create_contract_definition
    with:
      asset_id: ${{ setup.asset.asset_id }}
      access_policy_id: ${{ setup.terms.policy_id }}
      contract_policy_id: ${{ setup.terms.policy_id }}
    returns: {contract_definition_id: {type: string}}

execution:
  - id: pull
    uses: connector/consumer/pull_data_filtered
    with: &wanted
      filters: [{operand_left: "https://w3id.org/edc/v0.0.1/ns/id", operand_right: "${{ setup.asset.asset_id }}"}]
      expected_policies:
        permissions:
          - action: use
            constraints:
              and:
                - left_operand: cx-policy:FrameworkAgreement
                  operator: eq
                  right_operand: DataExchangeGovernance:1.0
                - {left_operand: "cx-policy:UsagePurpose", operator: eq, right_operand: "${{ env.purpose }}"}
    returns: {transfer_id: {type: string}}
    validate:
      - {uses: validate/assert/equals, with: {input: asset_id, value: "${{ setup.asset.asset_id }}"}}
      - {uses: validate/assert/not_null, with: {input: agreement_id}}
  - uses: connector/dataplane/http_request
    with: {path: stock}
    validate:
      - {uses: validate/assert/equals, with: {input: status_code, value: 200}}
      - {uses: validate/assert/equals, with: {input: body.gearboxes, value: 12}}
  - name: The provider's system learns who asks
    uses: mock/wait/http_request
    with: {mock: "${{ setup.backend.mock }}", timeout_s: 10}
    checkpoint: false
    validate:
      - uses: validate/assert/equals
        with: {input: request_headers.edc-bpn, value: "${{ infrastructure.engine.connector.participant_id }}"}
  - name: The same flow again reuses the transfer
    uses: connector/consumer/pull_data_filtered_by_policy
    with: *wanted
    validate:
      - {uses: validate/assert/equals, with: {input: transfer_id, value: "${{ execution.pull.transfer_id }}"}}

teardown:
  - uses: connector/provider/delete_contract_definition
  - uses: connector/provider/delete_policy
  # The connector answers 409 unless the flow ended before an agreement.
  - uses: connector/provider/delete_asset
