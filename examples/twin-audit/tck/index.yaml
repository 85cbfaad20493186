kind: tck
syntax: v1-alpha
id: twin-audit
checks: exact
metadata:
  name: Twin audit
  version: "1.0.0"
  authors:
    - {name: Twin working group, email: twins@example.com}
    - {name: Operations, email: operations@example.com}

components:
  - id: twin-audit
    source: twin-audit.wasm
    # A submodel link that leads anywhere else is denied.
    allow:
      http: [env.base_url]

env:
  variables:
    - id: base_url
      uses: variable/type/string
      with: {source: input, scope: sut}
      returns: {value: {type: string}}
    # The example service's urn:example:twin:brake fails the audit.
    - id: twin_id
      uses: variable/type/string
      with: {value: "urn:example:twin:gearbox"}
      returns: {value: {type: string}}

tests:
  - id: responsive.yaml
  - id: submodels.yaml
