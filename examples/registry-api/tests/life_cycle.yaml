kind: test
syntax: v1-alpha
namespace: registry-api
id: life_cycle
metadata: {name: "A twin is registered, read and removed", version: "1.0"}

setup:
  - id: encoded
    uses: util/base64
    with: {input: "${{ execution.resource_prefix }}gearbox", url_safe: true, strip_padding: true}
    returns: {value: {type: string}}

execution:
  - uses: labs/http/api_request
    with:
      api: ${{ env.apis.registry }}
      base_url: ${{ infrastructure.sut.dtr.base_url }}/api/v3
      operation: registerTwin
      body: {id: "${{ execution.resource_prefix }}gearbox", idShort: Gearbox, assetKind: Type}
      expect: 201
    validate:
      - uses: labs/validate/api_response
  # The file says what any twin looks like. Only the test knows which twin this must be.
  - uses: labs/http/api_request
    with:
      api: ${{ env.apis.registry }}
      base_url: ${{ infrastructure.sut.dtr.base_url }}/api/v3
      operation: getTwin
      path_params: {id: "${{ setup.encoded.value }}"}
      expect: 200
    validate:
      - uses: labs/validate/api_response
      - {uses: validate/assert/equals, with: {input: response_body.idShort, value: Gearbox}}
  - uses: labs/http/api_request
    with:
      api: ${{ env.apis.registry }}
      base_url: ${{ infrastructure.sut.dtr.base_url }}/api/v3
      operation: listTwins
      query: {limit: 1}
      expect: success
    validate:
      - uses: labs/validate/api_response
      - {uses: validate/assert/length_equals, with: {input: response_body.result, value: 1}}

teardown:
  - uses: labs/http/api_request
    with:
      api: ${{ env.apis.registry }}
      base_url: ${{ infrastructure.sut.dtr.base_url }}/api/v3
      operation: removeTwin
      path_params: {id: "${{ setup.encoded.value }}"}
      expect: 204
