# Checks a twin registry against an OpenAPI file. docs/openapi.md explains the steps, and docs/real-dataspace.md how to
# start a registry.
kind: tck
syntax: v1-alpha
id: registry-api
checks: exact
metadata:
  name: A twin registry keeps to its API
  version: "1.0.0"

extensions: [labs]

infrastructure:
  sut:
    dtr: {required: true}

env:
  apis:
    - {id: registry, source: registry.yaml}

tests:
  - id: life_cycle.yaml
  - id: every_read.yaml
  - id: refusals.yaml
