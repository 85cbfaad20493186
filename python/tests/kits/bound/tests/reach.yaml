kind: test
syntax: v1-alpha
id: reach
namespace: bound
metadata: {name: The registry answers}
execution:
  - id: get
    uses: http/http_request
    with: {url: "${{ infrastructure.sut.dtr.base_url }}/parts/P-1"}
    validate:
      - {uses: validate/assert, with: {input: status_code, operator: equals, value: 200}}
