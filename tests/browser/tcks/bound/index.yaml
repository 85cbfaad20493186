kind: tck
syntax: v1-alpha
id: bound
metadata: {name: Typed inputs and a binding, version: "1.0"}
infrastructure:
  sut: {dtr: {required: true}}

env:
  variables:
    - {id: audited, uses: variable/type/boolean, with: {source: input, scope: sut}, returns: {value: {type: boolean}}}
    - {id: filter, uses: variable/type/object, with: {source: input, scope: sut}, returns: {value: {type: object}}}
    - {id: serial, uses: variable/type/integer, with: {source: input, scope: sut}, returns: {value: {type: integer}}}

tests:
  - id: types.yaml
