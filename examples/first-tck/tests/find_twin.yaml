kind: test
syntax: v1-alpha
id: find-twin
namespace: first-tck
metadata:
  name: A twin can be found by its part's id
  version: "1.0.0"

execution:
  - id: lookup
    uses: http/http_request
    with:
      method: POST
      url: ${{ env.base_url }}/api/v3/lookup/shellsByAssetLink
      body: [{name: partInstanceId, value: "${{ env.part_instance_id }}"}]
    # Later steps can read only what is listed here.
    returns:
      body.result.0: {type: string}
    # No status fails a request by itself: checks decide.
    validate:
      - uses: validate/assert
        with: {input: status_code, operator: equals, value: 200}
      - uses: validate/field
        with: {input: body, path: result, operator: length_equals, value: 1}

  # A registry takes ids as base64url.
  - id: encode
    uses: util/base64
    with: {input: "${{ execution.lookup.body.result.0 }}", url_safe: true, strip_padding: true}
    returns:
      value: {type: string}

  - id: read
    uses: http/http_request
    with:
      url: ${{ env.base_url }}/api/v3/shell-descriptors/${{ execution.encode.value }}
    validate:
      - uses: validate/assert
        with: {input: status_code, operator: equals, value: 200}
      - uses: validate/field
        with: {input: body, path: id, operator: equals, value: "${{ execution.lookup.body.result.0 }}"}
      - uses: validate/field
        with:
          input: body
          path: specificAssetIds[name=partInstanceId].value
          operator: equals
          value: ${{ env.part_instance_id }}
      # A soft failure is reported and leaves the verdict alone.
      - uses: validate/field
        with: {input: body, path: idShort, operator: not_empty, severity: soft}
