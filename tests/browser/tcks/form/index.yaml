kind: tck
syntax: v1-alpha
id: form
metadata: {name: Certificate exchange, version: "2.1"}
infrastructure:
  engine: {dtr: {required: true}}
  sut: {dtr: {required: true}}

env:
  variables:
    - id: filter
      uses: variable/type/object
      description: Which parts to ask for.
      with: {source: input, scope: sut}
      returns: {value: {type: object}}
    - {id: certificate, uses: variable/type/string, with: {source: input, scope: sut, value: none}, returns: {value: {type: string}}}
    - {id: signing_key, uses: variable/type/string, secret: true, with: {source: input, scope: sut, value: the-default-key}, returns: {value: {type: string}}}
    - {id: limit, uses: variable/type/integer, with: {source: input, scope: sut, value: 10}, returns: {value: {type: integer}}}
    - {id: region, uses: variable/type/string, with: {source: value, value: north}, returns: {value: {type: string}}}
    - id: usage_policy
      uses: config/connector/policy
      description: The terms under which the lab reads your twins.
      with:
        source: register
        instructions: Create this policy on your connector, and attach it to the registry's asset.
        value: {permissions: [{action: use}]}
      returns: {value: {type: object, class: Policy}}

tests:
  - id: send.yaml
  - {id: doomed.yaml, skippable: true}
