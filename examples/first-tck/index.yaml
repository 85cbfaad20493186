# Start ../twin-service/service.py, then: testlab run index.yaml --var base_url=ADDRESS
kind: tck
syntax: v1-alpha
id: first-tck
checks: exact
metadata:
  name: A first TCK
  version: "1.0.0"

env:
  variables:
    # The operator supplies an input. Without it the run is refused.
    - id: base_url
      uses: variable/type/string
      with: {source: input, scope: sut}
      returns: {value: {type: string}}
    # A literal, which --var can still replace.
    - id: part_instance_id
      uses: variable/type/string
      with: {value: gearbox-0001}
      returns: {value: {type: string}}

# Files in tests/, run in this order.
tests:
  - id: find_twin.yaml
  - id: unknown_twin.yaml
