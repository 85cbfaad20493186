kind: test
syntax: v1-alpha
id: hook
namespace: chores
metadata: {name: The system calls back}
setup:
  - id: hook
    uses: mock/api
    with: {path: /done, method: POST, public: true}
    returns: {mock: {type: object}}
execution:
  - id: called
    uses: mock/wait/http_request
    with: {mock: "${{ setup.hook.mock }}", timeout_s: 60}
    validate:
      - {uses: validate/field, with: {input: request_body, path: state, operator: equals, value: ready}}
