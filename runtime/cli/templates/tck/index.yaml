# yaml-language-server: $schema=.testlab/tck_index.schema.json
kind: tck
syntax: v1-alpha
id: "{{name}}"
checks: exact
metadata:
  name: "{{name}}"
  version: "0.1.0"

env:
  variables:
    # For a value that the operator gives with --var, write `with: {source: input, scope: sut}`.
    - id: part_id
      uses: variable/type/string
      with: {value: part-1}
      returns: {value: {type: string}}

tests:
  - id: read_part.yaml
