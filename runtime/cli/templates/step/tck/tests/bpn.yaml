# yaml-language-server: $schema=../.testlab/tck_test.schema.json
kind: test
syntax: v1-alpha
id: bpn
namespace: "{{name}}"
metadata:
  name: A business partner number has a kind
  version: "0.1.0"

execution:
  - id: parse
    uses: "{{name}}/parse_bpn"
    with: {bpn: BPNS0000000001AB}
    validate:
      - uses: validate/assert
        with: {input: kind, operator: equals, value: site}
