kind: test
syntax: v1-alpha
id: health
namespace: supplier-twins
metadata: {name: The registry reports its health, version: "1.0"}

execution:
  - id: health
    uses: http/http_request
    with: {url: "${{ env.base_url }}/health"}
    validate:
      - {uses: validate/field, with: {input: body, path: status, operator: equals, value: UP}}
