kind: test
syntax: v1-alpha
namespace: registry-api
id: refusals
metadata: {name: Wrong requests are refused in the documented form, version: "1.0"}

execution:
  - name: A twin that does not exist
    uses: labs/http/api_request
    with:
      api: ${{ env.apis.registry }}
      base_url: ${{ infrastructure.sut.dtr.base_url }}/api/v3
      operation: DELETE /shell-descriptors/{id}
      path_params: {id: dXJuOmV4YW1wbGU6bm90aGluZw}
      expect: 404
  - name: A twin with no id
    uses: labs/http/api_request
    with:
      api: ${{ env.apis.registry }}
      base_url: ${{ infrastructure.sut.dtr.base_url }}/api/v3
      operation: registerTwin
      body: {idShort: Nameless}
      expect: 4XX
  - uses: labs/validate/api_errors
