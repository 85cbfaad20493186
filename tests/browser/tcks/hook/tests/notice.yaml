kind: test
syntax: v1-alpha
id: notice
namespace: hook
metadata: {name: A delivery is announced, version: "1.0"}

setup:
  - id: hook
    uses: mock/api
    with: {path: /deliveries, api_key_header: x-delivery-key}
    returns: {mock: {type: object}}

execution:
  - id: notice
    name: Receive the notice
    uses: mock/wait/http_request
    with: {mock: "${{ setup.hook.mock }}", timeout_s: 900}
    validate:
      - {uses: validate/field, with: {input: request_body, path: part.name, operator: equals, value: "O'Neill's gearbox"}}
      - {uses: validate/field, with: {input: request_body, path: count, operator: equals, value: 2}}
