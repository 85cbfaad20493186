# A tour of a dataspace, a topic a test. docs/real-dataspace.md says how to start the services and run it.
#
# Two connectors take part. `engine` is the tester's own, and `sut` is the system under test. The operator binds both,
# and the twin registry, in testlab.config.yaml.
kind: tck
syntax: v1-alpha
id: dataspace
checks: exact
metadata:
  name: A tour of a dataspace
  version: "1.0.0"

dataspace: {ecosystem: Catena-X, version: jupiter}
infrastructure:
  engine:
    connector: {required: true}
  sut:
    connector: {required: true}
    dtr: {required: true}

extensions: [labs]

# Built from component/. It may call the data planes that the engine's connector hands out, and nothing else.
components:
  - id: twin-finder
    source: twin-finder.wasm
    allow:
      http: [dataplanes]

env:
  variables:
    # Who sees an offer in the catalog.
    - id: members
      uses: config/connector/policy
      with:
        value:
          context: &context
            "@vocab": https://w3id.org/edc/v0.0.1/ns/
            cx-policy: https://w3id.org/catenax/policy/
            tx: https://w3id.org/tractusx/v0.0.1/ns/
          permissions:
            - action: use
              constraints: {left_operand: "cx-policy:Membership", operator: eq, right_operand: active}
      returns: {value: {type: object, class: Policy}}

    # What a consumer agrees to.
    - id: terms
      uses: config/connector/policy
      with:
        value:
          context: *context
          permissions:
            - action: use
              constraints:
                and:
                  - left_operand: cx-policy:FrameworkAgreement
                    operator: eq
                    right_operand: DataExchangeGovernance:1.0
                  - {left_operand: "cx-policy:UsagePurpose", operator: eq, right_operand: "cx.core.industrycore:1"}
      returns: {value: {type: object, class: Policy}}

    # A policy that the tester does not meet.
    - id: strangers
      uses: config/connector/policy
      with:
        value:
          context: *context
          permissions:
            - action: use
              constraints: {left_operand: "tx:BusinessPartnerNumber", operator: eq, right_operand: BPNL00000STRANGE}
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

  # Provider steps act on `sut` and consumer steps on `engine`. A step's `service` names the other one.
  services:
    - name: engine
      uses: service/connector_service
      with:
        base_url: ${{ infrastructure.engine.connector.management_url }}
        management_path: /v3
        dsp_path: /
        dataspace_version: jupiter
        auth: {type: api_key, api_key_header: x-api-key, api_key: "${{ env.engine_key }}"}
    - name: sut
      uses: service/connector_service
      with:
        base_url: ${{ infrastructure.sut.connector.management_url }}
        management_path: /v3
        dsp_path: /
        dataspace_version: jupiter
        auth: {type: api_key, api_key_header: x-api-key, api_key: "${{ env.sut_key }}"}

preconditions:
  - uses: connector/health_check
    validate: [{uses: validate/assert/equals, with: {input: status_code, value: 200}}]

tests:
  - id: catalog.yaml
  - id: step_by_step.yaml
  - id: one_flow.yaml
  - id: refused.yaml
  - id: push.yaml
  - id: notification.yaml
  - id: twin.yaml
  - id: own_step.yaml
  - id: call_back.yaml
  - id: clean_up.yaml
