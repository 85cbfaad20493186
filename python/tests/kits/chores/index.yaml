kind: tck
syntax: v1-alpha
id: chores
metadata: {name: Tests that wait for somebody}
env:
  variables:
    - id: base_url
      uses: variable/type/string
      with: {source: input, scope: sut}
      returns: {value: {type: string}}
tests:
  - {id: choose.yaml, skippable: true}
  - {id: hook.yaml, skippable: true}
