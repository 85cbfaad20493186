kind: tck
syntax: v1-alpha
id: loop
metadata: {name: A question for each part, version: "1.0"}
extensions: [labs]
tests:
  - id: parts.yaml
