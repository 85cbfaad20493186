# yaml-language-server: $schema=.testlab/tck_index.schema.json
kind: tck
syntax: v1-alpha
id: "{{name}}"
checks: exact
metadata:
  name: "{{name}}"
  version: "0.1.0"

components:
  - id: "{{name}}"
    source: "{{name}}.wasm"
    # The component can reach nothing unless it is listed here:
    # allow:
    #   http: [sut.dtr, env.base_url]
    #   variables: [env.part_id]

tests:
  - id: bpn.yaml
