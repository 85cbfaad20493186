kind: test
syntax: v1-alpha
id: send
namespace: form
metadata: {name: The values arrive, version: "1.0"}

execution:
  - id: send
    uses: http/http_request
    with:
      method: POST
      url: ${{ infrastructure.sut.dtr.base_url }}
      body:
        filter: ${{ env.filter }}
        certificate: ${{ env.certificate }}
        signing_key: ${{ env.signing_key }}
        limit: ${{ env.limit }}
        region: ${{ env.region }}
    validate:
      - {uses: validate/assert, with: {input: status_code, operator: equals, value: 200}}
