kind: test
syntax: v1-alpha
id: unknown
namespace: parts
metadata: {name: An unknown part is not found}
execution:
  - id: get
    uses: http/http_request
    with: {url: "${{ env.base_url }}/parts/none"}
    validate:
      - {uses: validate/assert, with: {input: status_code, operator: equals, value: 404}}
