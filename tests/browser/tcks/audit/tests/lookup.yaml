kind: test
syntax: v1-alpha
id: lookup
namespace: audit
metadata: {name: A part can be looked up, version: "1.0"}
cac: ["EX-1:v1:LOOKUP"]

execution:
  - id: find
    name: Look up the gearbox
    uses: http/http_request
    with:
      method: POST
      url: ${{ env.base_url }}/lookup
      headers: {x-registry: "${{ env.api_key }}"}
      body: {name: "O'Neill's gearbox"}
    validate:
      - {uses: validate/assert, with: {input: status_code, operator: equals, value: 200}}
      - {uses: validate/field, name: The part is found, with: {input: body, path: result, operator: not_empty}}
      - uses: validate/field
        name: The reply can be paged
        cac: ["EX-1:v1:PAGING"]
        with: {input: body, path: paging_metadata, operator: not_null, severity: soft}
