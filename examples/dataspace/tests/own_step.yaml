# twin-finder/find is the component that this TCK ships. It gets the token as a handle, which the player replaces with
# the token only on the way to that data plane.
kind: test
syntax: v1-alpha
namespace: dataspace
id: own-step
metadata: {name: The TCK's own step searches the registry with a token that it cannot read, version: "1.0"}

setup:
  - id: axle
    uses: digital-twin-registry/provider/create_shell_descriptor
    with:
      shell_descriptor:
        id: ${{ execution.resource_prefix }}axle
        specificAssetIds: [{name: manufacturerPartId, value: A-1}]
    returns: {id: {type: string}}
  - id: brake
    uses: digital-twin-registry/provider/create_shell_descriptor
    with:
      shell_descriptor:
        id: ${{ execution.resource_prefix }}brake
        specificAssetIds: [{name: manufacturerPartId, value: B-2}]
    returns: {id: {type: string}}
  - id: clutch
    uses: digital-twin-registry/provider/create_shell_descriptor
    with:
      shell_descriptor:
        id: ${{ execution.resource_prefix }}clutch
        specificAssetIds: [{name: manufacturerPartId, value: C-3}]
    returns: {id: {type: string}}
  - id: asset
    uses: connector/provider/create_asset
    with:
      asset:
        asset_id: twins
        base_url: ${{ infrastructure.sut.dtr.base_url }}/api/v3
        proxy_params: {proxyPath: "true", proxyQueryParams: "true"}
    returns: {asset_id: {type: string}}
  - id: terms
    uses: connector/provider/create_policy
    with: {policy: "${{ env.terms }}"}
    returns: {policy_id: {type: string}}
  - id: offer
    uses: connector/provider/create_contract_definition
    with:
      asset_id: ${{ setup.asset.asset_id }}
      access_policy_id: ${{ setup.terms.policy_id }}
      contract_policy_id: ${{ setup.terms.policy_id }}
    returns: {contract_definition_id: {type: string}}

execution:
  - id: access
    uses: connector/consumer/do_dsp
    with:
      filters: [{operand_left: "https://w3id.org/edc/v0.0.1/ns/id", operand_right: "${{ setup.asset.asset_id }}"}]
    returns: {dataplane_url: {type: string}, edr_token: {type: string}}
  - uses: twin-finder/find
    with:
      dataplane_url: ${{ execution.access.dataplane_url }}
      edr_token: ${{ execution.access.edr_token }}
      name: manufacturerPartId
      value: C-3
      page_size: 2
    validate:
      - {uses: validate/assert/equals, with: {input: twin_ids, value: ["${{ setup.clutch.id }}"]}}
      - {uses: validate/assert/gte, with: {input: pages, value: 2}}

teardown:
  - uses: connector/provider/delete_contract_definition
  - uses: connector/provider/delete_policy
  - uses: labs/flow/for_each
    with:
      items: ["${{ setup.axle.id }}", "${{ setup.brake.id }}", "${{ setup.clutch.id }}"]
      steps:
        - uses: digital-twin-registry/provider/delete_shell_descriptor
          with: {aas_identifier: "${{ each.item }}"}
