kind: test
syntax: v1-alpha
id: link
namespace: audit
metadata: {name: A part's links can be followed, version: "1.0"}
cac: ["EX-1:v1:LINKS"]

execution:
  - id: near
    uses: probe/http
    with: {url: "${{ env.base_url }}/lookup"}
  - id: far
    uses: probe/http
    with: {url: "${{ env.other_url }}/health"}
