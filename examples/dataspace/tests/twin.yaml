# The owner writes to its registry directly. A partner reaches it only as an asset, through the owner's data plane.
kind: test
syntax: v1-alpha
namespace: dataspace
id: twin
metadata: {name: A partner finds a registered twin through the connector, version: "1.0"}

setup:
  - id: twin
    uses: digital-twin-registry/provider/wizard/create_shell_descriptor
    with: {id_short: Gearbox, specific_asset_ids: [{name: manufacturerPartId, value: G-7}]}
    returns: {id: {type: string}}
  - id: asset
    uses: connector/provider/create_asset
    with:
      asset:
        asset_id: registry
        dct_type: https://w3id.org/catenax/taxonomy#DigitalTwinRegistry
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
  - uses: digital-twin-registry/provider/wizard/create_submodel_descriptor
    with:
      aas_identifier: ${{ setup.twin.id }}
      id_short: PartType
      semantic_id: urn:samm:io.catenax.part_type_information:1.0.0#PartTypeInformation
      href: https://dataplane.example.com/part-types/G-7
      asset_id: part-types
      dsp_endpoint: ${{ infrastructure.sut.connector.dsp_url }}
  # Outside the wizard, a descriptor is sent as written.
  - uses: digital-twin-registry/provider/create_submodel_descriptor
    with:
      aas_identifier: ${{ setup.twin.id }}
      submodel_descriptor:
        id: ${{ execution.resource_prefix }}manual
        endpoints: [{interface: SUBMODEL-3.0, protocolInformation: {href: "https://dataplane.example.com/manuals/G-7"}}]

execution:
  - name: The owner reads the twin back
    uses: digital-twin-registry/provider/get_shell_descriptor
    with: {aas_identifier: "${{ setup.twin.id }}"}
    validate:
      - {uses: validate/assert/equals, with: {input: status_code, value: 200}}
      - {uses: validate/assert/equals, with: {input: id_short, value: Gearbox}}
  - name: The registry knows no other
    uses: digital-twin-registry/provider/get_shell_descriptor
    with: {aas_identifier: "urn:example:nothing"}
    validate:
      - {uses: validate/assert/equals, with: {input: status_code, value: 404}}
  - name: The partner negotiates for the registry
    uses: connector/discover/digital-twin-registry/auth
    with: {expected_policies: "${{ env.terms }}"}
  - uses: digital-twin-registry/consumer/dataplane/get_shell_descriptors
    validate:
      - {uses: validate/assert/contains, with: {input: shell_ids, value: "${{ setup.twin.id }}"}}
  - uses: digital-twin-registry/consumer/dataplane/get_shell_descriptor
    with: {aas_identifier: "${{ setup.twin.id }}"}
    validate:
      - {uses: validate/assert/equals, with: {input: status_code, value: 200}}
      - {uses: validate/assert/equals, with: {input: body.submodelDescriptors.0.idShort, value: PartType}}
      - {uses: validate/assert/equals, with: {input: body.id, value: "${{ setup.twin.id }}"}}
      - {uses: validate/assert/length_equals, with: {input: body.submodelDescriptors, value: 2}}
  # The registry answers 404, but this connector's data plane turns every refusal of its backend into 500.
  - name: A twin that does not exist is not served
    uses: digital-twin-registry/consumer/dataplane/get_shell_descriptor
    with: {aas_identifier: "urn:example:nothing"}
    validate:
      - {uses: validate/assert/gte, with: {input: status_code, value: 400}}

teardown:
  - uses: connector/provider/delete_contract_definition
  - uses: connector/provider/delete_policy
  - uses: digital-twin-registry/provider/delete_shell_descriptor
    with: {aas_identifier: "${{ setup.twin.id }}"}
