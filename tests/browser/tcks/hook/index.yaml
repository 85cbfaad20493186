kind: tck
syntax: v1-alpha
id: hook
metadata: {name: Delivery notices, version: "3.2"}
tests:
  - id: notice.yaml
  - {id: receipt.yaml, skippable: true}
