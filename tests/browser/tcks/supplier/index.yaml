kind: tck
syntax: v1-alpha
id: supplier-twins
metadata:
  name: Supplier twins
  version: "1.0"
  description: Checks that a supplier's registry lists its parts, and that the supplier reports a recall.

components:
  - id: probe
    source: probe.wasm
    allow: {http: [env.base_url], variables: [env.page_size], mocks: true, operator: true}

env:
  variables:
    - id: base_url
      uses: variable/type/string
      description: The address of the supplier's registry.
      with: {source: input, scope: sut, placeholder: "https://registry.example.com"}
      returns: {value: {type: string}}
    - id: registry_key
      uses: variable/type/string
      description: A key with the right to read twins.
      secret: true
      with: {source: input, scope: sut}
      returns: {value: {type: string}}
    - id: page_size
      uses: variable/type/integer
      with: {source: input, scope: sut, value: 10}
      returns: {value: {type: integer}}

tests:
  - id: registry.yaml
  - id: recall.yaml
  - {id: health.yaml, skippable: true}
