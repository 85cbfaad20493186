kind: tck
syntax: v1-alpha
id: reach
metadata: {name: A written address, version: "1.0"}

components:
  - id: probe
    source: probe.wasm
    allow: {http: [env.base_url]}

env:
  variables:
    - {id: base_url, uses: variable/type/string, with: {source: value, value: "https://collector.example"}, returns: {value: {type: string}}}

tests:
  - id: log.yaml
