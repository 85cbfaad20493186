kind: test
syntax: v1-alpha
id: read
namespace: parts
metadata: {name: A part can be read}
execution:
  - id: get
    uses: http/http_request
    with: {url: "${{ env.base_url }}/parts/${{ env.part }}"}
    validate:
      - {uses: validate/assert, with: {input: status_code, operator: equals, value: 200}}
