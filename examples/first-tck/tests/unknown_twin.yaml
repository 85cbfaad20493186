kind: test
syntax: v1-alpha
id: unknown-twin
namespace: first-tck
metadata:
  name: An unknown twin is answered with 404
  version: "1.0.0"

setup:
  - id: fresh
    uses: util/generate_uuid
    returns:
      value: {type: string}

execution:
  - id: read
    uses: http/http_request
    with:
      url: ${{ env.base_url }}/api/v3/shell-descriptors/${{ setup.fresh.value }}
    validate:
      - uses: validate/assert
        with: {input: status_code, operator: equals, value: 404}
