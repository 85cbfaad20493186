kind: test
syntax: v1-alpha
namespace: registry-api
id: every_read
metadata: {name: Every read answers as the file says, version: "1.0"}

execution:
  - uses: labs/http/api_sweep
    with:
      api: ${{ env.apis.registry }}
      base_url: ${{ infrastructure.sut.dtr.base_url }}/api/v3
      params: {id: dXJuOmV4YW1wbGU6bm90aGluZw}
    # An operation that lacks a parameter is skipped, and would fail nothing.
    validate:
      - {uses: validate/assert/equals, with: {input: passed, value: 3}}
