# A catalog of DSP 2025-1 names its provider by DID. An access policy still names partners by BPN.
kind: test
syntax: v1-alpha
namespace: dataspace-saturn
id: catalog
metadata: {name: An offer appears in the catalog of those whom its access policy admits, version: "1.0"}

setup:
  - id: asset
    uses: connector/provider/create_asset
    with:
      asset:
        asset_id: drawing
        dct_type: https://w3id.org/catenax/taxonomy#Submodel
        base_url: https://backend.example
    # Later steps can read only what `returns` names.
    returns: {asset_id: {type: string}}
  - id: secret
    uses: connector/provider/wizard/create_asset
    with: {asset_id: prototype, name: Prototype, base_url: "https://backend.example"}
    returns: {asset_id: {type: string}}
  - id: members
    uses: connector/provider/create_policy
    with: {policy: "${{ env.members }}"}
    returns: {policy_id: {type: string}}
  - id: strangers
    uses: connector/provider/wizard/create_policy
    with:
      permissions:
        - action: access
          constraint: {leftOperand: BusinessPartnerNumber, operator: isAnyOf, rightOperand: [BPNL00000STRANGE]}
    returns: {policy_id: {type: string}}
  - id: terms
    uses: connector/provider/create_policy
    with: {policy: "${{ env.terms }}"}
    returns: {policy_id: {type: string}}
  - id: offer
    uses: connector/provider/create_contract_definition
    with:
      asset_id: ${{ setup.asset.asset_id }}
      access_policy_id: ${{ setup.members.policy_id }}
      contract_policy_id: ${{ setup.terms.policy_id }}
    returns: {contract_definition_id: {type: string}}
  - id: hidden_offer
    uses: connector/provider/create_contract_definition
    with:
      asset_id: ${{ setup.secret.asset_id }}
      access_policy_id: ${{ setup.strangers.policy_id }}
      contract_policy_id: ${{ setup.terms.policy_id }}
    returns: {contract_definition_id: {type: string}}

execution:
  - id: catalog
    name: Of the run's two assets, the tester sees one
    uses: connector/consumer/query_catalog
    with:
      filters:
        - operand_left: https://w3id.org/edc/v0.0.1/ns/id
          operator: like
          operand_right: ${{ execution.resource_prefix }}%
    returns: {datasets: {type: array}}
    validate:
      - {uses: validate/assert/length_equals, with: {input: datasets, value: 1}}
      - uses: validate/assert/equals
        with: {input: catalog.participantId, value: "${{ infrastructure.sut.connector.participant_id }}"}
  - name: It has the type that it was given
    uses: connector/consumer/extract_dataset
    with: {datasets: "${{ execution.catalog.datasets }}", dct_type: "https://w3id.org/catenax/taxonomy#Submodel"}
    validate:
      - {uses: validate/assert/equals, with: {input: asset_id, value: "${{ setup.asset.asset_id }}"}}
  - name: Knowing the other's id does not help
    uses: connector/consumer/query_catalog_by_asset_id
    with: {asset_id: "${{ setup.secret.asset_id }}"}
    validate:
      - {uses: validate/assert/length_equals, with: {input: datasets, value: 0}}

# This phase runs even after a failure.
teardown:
  - uses: connector/provider/delete_contract_definition
    with: {contract_definition_id: "${{ setup.offer.contract_definition_id }}"}
  - uses: connector/provider/delete_contract_definition
    with: {contract_definition_id: "${{ setup.hidden_offer.contract_definition_id }}"}
  - uses: connector/provider/delete_policy
    with: {policy_id: "${{ setup.members.policy_id }}"}
  - uses: connector/provider/delete_policy
    with: {policy_id: "${{ setup.strangers.policy_id }}"}
  - uses: connector/provider/delete_policy
    with: {policy_id: "${{ setup.terms.policy_id }}"}
  - uses: connector/provider/delete_asset
    with: {asset_id: "${{ setup.asset.asset_id }}"}
  - uses: connector/provider/delete_asset
    with: {asset_id: "${{ setup.secret.asset_id }}"}
