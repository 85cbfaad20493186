kind: test
syntax: v1-alpha
id: choose
namespace: chores
metadata: {name: The operator picks a part}
execution:
  - id: pick
    uses: flow/select
    with: {options: [P-1, P-2]}
    returns: {value: {type: string}}
  - id: get
    uses: http/http_request
    with: {url: "${{ env.base_url }}/parts/${{ execution.pick.value }}"}
    validate:
      - {uses: validate/assert, with: {input: status_code, operator: equals, value: 200}}
teardown:
  - id: tidy
    uses: http/http_request
    with: {url: "${{ env.base_url }}/tidy"}
