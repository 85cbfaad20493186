kind: test
syntax: v1-alpha
id: markup
namespace: markup
metadata:
  name: &markup <mark>loud</mark><img src="x.png"><a href="#/elsewhere">link</a>
  version: "1.0"
  description: *markup

execution:
  - id: choose
    name: *markup
    uses: flow/select
    with:
      timeout_s: 900
      action: {label: *markup, description: *markup, recommendation: *markup, fields: [{label: *markup, value: *markup}]}
      options:
        - {value: *markup, description: *markup, details: {text: *markup}}
        - {value: other, label: "right\u202Eleft"}
  - id: fetch
    uses: http/http_request
    with: {url: "${{ env.base_url }}"}
    validate:
      - {uses: validate/field, name: *markup, with: {input: body, path: text, operator: equals, value: *markup}}
      - {uses: validate/field, name: Serial, with: {input: body, path: serial, operator: equals, value: 9007199254740992}}
