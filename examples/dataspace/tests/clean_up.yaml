# A connector keeps its agreements, and refuses to delete an asset that one of them names. What can be done is to retire
# the agreements, which ends their transfers.
kind: test
syntax: v1-alpha
namespace: dataspace
id: clean-up
metadata: {name: The run leaves no offer and no agreement in force, version: "1.0"}

execution:
  - id: assets
    uses: labs/connector/provider/query_assets
    with: {id_prefix: "${{ execution.resource_prefix }}"}
    returns: {asset_ids: {type: array}}
  - uses: labs/flow/for_each
    with:
      items: ${{ execution.assets.asset_ids }}
      steps:
        - uses: connector/provider/retire_asset_agreements
          with: {service: sut, asset_id: "${{ each.item }}"}
          validate:
            # 409: push.yaml has retired its own.
            - {uses: validate/assert/one_of, with: {input: status_code, value: [204, 409]}}
            - {uses: validate/assert/not_empty, with: {input: agreement_ids}}
        - uses: connector/provider/delete_asset
          with: {asset_id: "${{ each.item }}"}
          validate:
            - {uses: validate/assert/equals, with: {input: status_code, value: 409}}
  - uses: labs/connector/provider/query_contract_definitions
    with: {id_prefix: "${{ execution.resource_prefix }}"}
    validate:
      - {uses: validate/assert/length_equals, with: {input: contract_definition_ids, value: 0}}
  - uses: labs/connector/provider/query_policies
    with: {id_prefix: "${{ execution.resource_prefix }}"}
    validate:
      - {uses: validate/assert/length_equals, with: {input: policy_ids, value: 0}}
