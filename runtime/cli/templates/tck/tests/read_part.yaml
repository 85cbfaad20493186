# yaml-language-server: $schema=../.testlab/tck_test.schema.json
kind: test
syntax: v1-alpha
id: read-part
namespace: "{{name}}"
metadata:
  name: A part can be read
  version: "0.1.0"

setup:
  # A mock stands in for the service. Remove it once the request below has your service's address.
  - id: service
    uses: mock/api
    with:
      method: GET
      path: /parts/${{ env.part_id }}
      response_body: {id: "${{ env.part_id }}", weight_kg: 1.5}
    returns:
      full_mock_url: {type: string}
      api_key: {type: string}

execution:
  - id: read
    uses: http/http_request
    with:
      url: ${{ setup.service.full_mock_url }}
      headers:
        x-api-key: ${{ setup.service.api_key }}
    validate:
      - uses: validate/assert
        with: {input: status_code, operator: equals, value: 200}
      - uses: validate/field
        with: {input: body, path: id, operator: equals, value: "${{ env.part_id }}"}
      - uses: validate/field
        with: {input: body, path: weight_kg, operator: gt, value: 0}
