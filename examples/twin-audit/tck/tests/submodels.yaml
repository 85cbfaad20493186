kind: test
syntax: v1-alpha
id: submodels
namespace: twin-audit
metadata:
  name: Every submodel of the twin can be read
  version: "1.0.0"
owner: Twin working group

execution:
  - id: audit
    uses: twin-audit/check_submodels
    with:
      registry_url: ${{ env.base_url }}/api/v3
      twin_id: ${{ env.twin_id }}
      required_aspects: ["urn:samm:io.catenax.serial_part:3.0.0#SerialPart"]
    validate:
      - uses: validate/assert
        with: {input: status_code, operator: equals, value: 200}
      - uses: validate/assert
        with: {input: working_links, operator: gte, value: 1}
