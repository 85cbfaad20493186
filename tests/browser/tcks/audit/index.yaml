kind: tck
syntax: v1-alpha
id: audit
metadata:
  name: Part audit
  version: "1.0"
  standards: [{id: EX-1, version: v1}]
extensions: [cac]

components:
  - id: probe
    source: probe.wasm
    allow: {http: [env.base_url]}

env:
  variables:
    - {id: base_url, uses: variable/type/string, with: {source: input, scope: sut}, returns: {value: {type: string}}}
    - {id: other_url, uses: variable/type/string, with: {source: input, scope: sut}, returns: {value: {type: string}}}
    - {id: api_key, uses: variable/type/string, secret: true, with: {source: input, scope: sut}, returns: {value: {type: string}}}

tests:
  - id: lookup.yaml
  - id: label.yaml
  - id: link.yaml
