kind: tck
syntax: v1-alpha
id: parts
metadata: {name: Parts, version: "1.2.0"}
extensions: [labs]
env:
  variables:
    - id: base_url
      uses: variable/type/string
      description: Where the service is
      with: {source: input, scope: sut}
      returns: {value: {type: string}}
    - id: part
      uses: variable/type/string
      with: {value: P-1}
      returns: {value: {type: string}}
tests:
  - {id: read.yaml}
  - {id: unknown.yaml, skippable: true}
  - {id: later.yaml, async: true}
