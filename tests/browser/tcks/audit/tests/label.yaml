kind: test
syntax: v1-alpha
id: label
namespace: audit
metadata: {name: A part has a label, version: "1.0"}

execution:
  - id: read
    name: Read the label
    uses: http/http_request
    cac: ["EX-1:v1:LABEL"]
    with: {url: "${{ env.base_url }}/label"}
    validate:
      - {uses: validate/assert, with: {input: status_code, operator: equals, value: 200}}
      - {uses: validate/assert, name: The label names the part, with: {input: body, operator: equals, value: Gearbox}}
