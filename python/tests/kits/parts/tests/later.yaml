kind: test
syntax: v1-alpha
id: later
namespace: parts
metadata: {name: A part appears later}
execution:
  - id: get
    uses: http/http_request
    with: {url: "${{ env.base_url }}/parts/P-2"}
    validate:
      - {uses: validate/assert, with: {input: status_code, operator: equals, value: 200}}
