kind: test
syntax: v1-alpha
id: recall
namespace: supplier-twins
metadata: {name: A recall is reported, version: "1.0"}

setup:
  - id: hook
    name: Open the recall endpoint
    uses: mock/api
    with: {path: /recalls, public: true}
    returns: {mock: {type: object}}

execution:
  - id: part
    name: Pick a part
    uses: flow/select
    with:
      timeout_s: 900
      action: {label: Which part will you recall?}
      options:
        - {value: gearbox, label: Gearbox, description: Has a bill of materials., details: {serial: gearbox-0001}}
        - {value: shaft, label: Shaft, description: Is built into the gearbox.}
    returns: {value: {type: string}}
  - id: notice
    name: Receive the recall
    uses: mock/wait/http_request
    with:
      mock: ${{ setup.hook.mock }}
      timeout_s: 900
      action:
        label: Send the recall notice
        recommendation: [Open the supplier portal, Recall the part that you picked]
        fields: [{label: Receiver, value: BPNL000000000001}]
    validate:
      - {uses: validate/field, with: {input: request_body, path: part, operator: equals, value: "${{ execution.part.value }}"}}

teardown:
  - id: goodbye
    uses: probe/log
    with: {text: The recall is withdrawn}
