# Without a `dataplane_url`, `send` finds the receiver's notification asset by its type and negotiates for it.
kind: test
syntax: v1-alpha
namespace: dataspace
id: notification
metadata: {name: A notification reaches the receiver through its data plane, version: "1.0"}

setup:
  - id: backend
    uses: mock/api
    with: {path: /connect-to-parent, response_status: 201, response_body: {accepted: true}}
    returns: {mock: {type: object}, base_mock_url: {type: string}, api_key: {type: string}}
  - id: asset
    uses: connector/provider/create_asset
    with:
      asset:
        asset_id: inbox
        dct_type: https://w3id.org/catenax/taxonomy#DigitalTwinEventAPI
        base_url: ${{ setup.backend.base_mock_url }}
        headers: {x-api-key: "${{ setup.backend.api_key }}"}
        proxy_params: {proxyPath: "true", proxyMethod: "true", proxyBody: "true"}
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
  - uses: notification/consumer/discover_assets
    validate:
      - {uses: validate/assert/length_equals, with: {input: value, value: 1}}
  - uses: notification/consumer/send
    with:
      endpoint_path: connect-to-parent
      notification:
        header:
          context: IndustryCore-DigitalTwinEventAPI-ConnectToParent:3.0.0
          senderBpn: ${{ infrastructure.engine.connector.participant_id }}
          receiverBpn: ${{ infrastructure.sut.connector.participant_id }}
        content: {information: A gearbox was built}
    validate:
      - {uses: validate/assert/between, with: {input: status_code, min: 200, max: 299}}
  # The call came before this wait, and the mock kept it.
  - uses: mock/wait/http_request
    with: {mock: "${{ setup.backend.mock }}", timeout_s: 10}
    checkpoint: false
    validate:
      - {uses: validate/assert/equals, with: {input: request_body.content.information, value: A gearbox was built}}
  - id: access
    uses: connector/consumer/do_dsp_with_bpnl
    with:
      bpnl: ${{ infrastructure.sut.connector.participant_id }}
      filters: [{operand_left: "https://w3id.org/edc/v0.0.1/ns/id", operand_right: "${{ setup.asset.asset_id }}"}]
    returns: {dataplane_url: {type: string}, edr_token: {type: string}}
  - name: To a data plane of the test's choosing, a notification goes as written, even without a header
    uses: notification/consumer/send
    with:
      dataplane_url: ${{ execution.access.dataplane_url }}
      edr_token: ${{ execution.access.edr_token }}
      endpoint_path: connect-to-parent
      notification: {content: {information: Another was built}}
    validate:
      - {uses: validate/assert/between, with: {input: status_code, min: 200, max: 299}}
      - {uses: validate/assert/equals, with: {input: response_body.accepted, value: true}}

teardown:
  - uses: connector/provider/delete_contract_definition
  - uses: connector/provider/delete_policy
