kind: test
syntax: v1-alpha
id: doomed
namespace: form
metadata: {name: A test that fails, version: "1.0"}

execution:
  - id: fail
    uses: util/log
    with: {value: found}
    validate:
      - {uses: validate/assert, with: {input: value, operator: equals, value: wanted}}
