# One offer and one flow, for either release. `dataspace/mistakes` runs it.
kind: tck
syntax: v1-alpha
id: one-offer
metadata: {name: One offer, version: "1.0"}
infrastructure:
  engine: {connector: {required: true}}
  sut: {connector: {required: true}}
env:
  variables:
    - id: linger_s
      uses: variable/type/number
      description: How long the offer stays up, so that the run can be killed
      with: {value: 0}
      returns: {value: {type: number}}
tests:
  - id: flow.yaml
