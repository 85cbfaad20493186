kind: tck
syntax: v1-alpha
id: bound
metadata: {name: A registry}
dataspace: {ecosystem: Catena-X, version: saturn}
infrastructure:
  sut: {dtr: {required: true}}
tests:
  - {id: reach.yaml}
