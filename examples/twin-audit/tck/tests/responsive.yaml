kind: test
syntax: v1-alpha
id: responsive
namespace: twin-audit
metadata:
  name: The registry lists its twins in time
  version: "1.0.0"
owner: Operations

execution:
  - id: list
    uses: http/http_request
    with:
      url: ${{ env.base_url }}/api/v3/shell-descriptors
      # The component's wrapper adds this parameter to the built-in step.
      budget_ms: 30000
    validate:
      - uses: validate/assert
        with: {input: status_code, operator: equals, value: 200}
      - uses: validate/field
        with: {input: body, path: "result[id=${{ env.twin_id }}]", operator: not_null}
