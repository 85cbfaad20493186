kind: test
syntax: v1-alpha
id: types
namespace: bound
metadata: {name: Inputs keep their types, version: "1.0"}

execution:
  - id: echo
    uses: util/log
    with:
      value: {audited: "${{ env.audited }}", filter: "${{ env.filter }}", serial: "${{ env.serial }}"}
    # Unlike equals, one_of tells text from a number.
    validate:
      - {uses: validate/field, with: {input: value, path: audited, operator: one_of, value: [false]}}
      - {uses: validate/field, with: {input: value, path: filter.kind, operator: one_of, value: [gearbox]}}
      - {uses: validate/field, with: {input: value, path: serial, operator: one_of, value: [9007199254740993]}}
