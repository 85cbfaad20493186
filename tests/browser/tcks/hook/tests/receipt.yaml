kind: test
syntax: v1-alpha
id: receipt
namespace: hook
metadata: {name: A receipt is sent, version: "1.0"}

execution:
  - id: receipt
    uses: util/log
    with: {value: sent}
    validate:
      - {uses: validate/assert, with: {input: value, operator: equals, value: sent}}
