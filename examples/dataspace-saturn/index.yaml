# A short tour of a saturn dataspace: DSP 2025-1, DIDs, and policies in the Catena-X 2025/9 namespace.
# docs/real-dataspace.md says how to start the services and run it.
#
# `engine` is the tester's own connector, and `sut` is the system under test.
kind: tck
syntax: v1-alpha
id: dataspace-saturn
checks: exact
metadata:
  name: A tour of a saturn dataspace
  version: "1.0.0"

dataspace: {ecosystem: Catena-X, version: saturn}
infrastructure:
  engine:
    connector: {required: true}
  sut:
    connector: {required: true}

env:
  variables:
    # Who sees an offer in the catalog. On saturn, the 2025/9 contexts are added to each policy and define its terms.
    - id: members
      uses: config/connector/policy
      with:
        value:
          permissions:
            - action: access
              constraints: {left_operand: Membership, operator: eq, right_operand: active}
      returns: {value: {type: object, class: Policy}}

    # What a consumer agrees to.
    - id: terms
      uses: config/connector/policy
      with:
        value:
          permissions:
            - action: use
              constraints:
                and:
                  - {left_operand: FrameworkAgreement, operator: eq, right_operand: "DataExchangeGovernance:1.0"}
                  - {left_operand: UsagePurpose, operator: isAnyOf, right_operand: ["cx.core.industrycore:1"]}
      returns: {value: {type: object, class: Policy}}

    # What the consumer in one_flow.yaml wants the data for. Any other purpose is a POLICY_MISMATCH.
    - id: purpose
      uses: variable/type/string
      with: {value: "cx.core.industrycore:1"}
      returns: {value: {type: string}}

    - id: engine_key
      uses: variable/type/string
      description: The management key of the engine's connector
      secret: true
      with: {source: input, scope: engine}
      returns: {value: {type: string}}

    - id: sut_key
      uses: variable/type/string
      description: The management key of the connector under test
      secret: true
      with: {source: input, scope: sut}
      returns: {value: {type: string}}

  # A step's `service` names the connector to act on. Without it, those that retire agreements would act on `engine`.
  services:
    - name: engine
      uses: service/connector_service
      with:
        base_url: ${{ infrastructure.engine.connector.management_url }}
        management_path: /v3
        dsp_path: /
        dataspace_version: saturn
        auth: {type: api_key, api_key_header: x-api-key, api_key: "${{ env.engine_key }}"}
    - name: sut
      uses: service/connector_service
      with:
        base_url: ${{ infrastructure.sut.connector.management_url }}
        management_path: /v3
        dsp_path: /
        dataspace_version: saturn
        auth: {type: api_key, api_key_header: x-api-key, api_key: "${{ env.sut_key }}"}

preconditions:
  - uses: connector/health_check
    with: {service: engine}
    validate: [{uses: validate/assert/equals, with: {input: status_code, value: 200}}]

tests:
  - id: catalog.yaml
  - id: step_by_step.yaml
  - id: one_flow.yaml
  - id: refused.yaml
  - id: push.yaml
