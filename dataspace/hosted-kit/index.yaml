# What dataspace/hosted runs on a server: the system under test must call a mock through the tester's data plane.
kind: tck
syntax: v1-alpha
id: hosted
checks: exact
metadata: {name: A delivery is announced, version: "1.0"}

dataspace: {ecosystem: Catena-X, version: jupiter}
infrastructure:
  engine:
    connector: {required: true}

tests:
  - id: delivery.yaml
