kind: test
syntax: v1-alpha
id: registry
namespace: supplier-twins
metadata: {name: The registry lists every part, version: "1.0"}

execution:
  - id: list
    name: List the twins
    uses: http/http_request
    with:
      url: ${{ env.base_url }}/api/v3/shell-descriptors?limit=${{ env.page_size }}
      headers: {x-registry: "${{ env.registry_key }}"}
    validate:
      - {uses: validate/assert, with: {input: status_code, operator: equals, value: 200}}
      - {uses: validate/field, with: {input: body, path: result, operator: length_equals, value: 2}}
  - id: brake
    name: Read the brake's submodel
    uses: http/http_request
    with: {url: "${{ env.base_url }}/submodels/brake-part"}
    validate:
      - {uses: validate/assert, name: The submodel exists, with: {input: status_code, operator: equals, value: 200}}
