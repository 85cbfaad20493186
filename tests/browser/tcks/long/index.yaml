kind: tck
syntax: v1-alpha
id: long
metadata: {name: Thousands of steps, version: "1.0"}
tests:
  # long.test.js writes it.
  - id: long.yaml
