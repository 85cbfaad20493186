# Each stage from the catalog to the data is a step, and so can be checked. A parameter that is left out takes the last
# output of that name, which is how these steps hand on their ids and the token.
kind: test
syntax: v1-alpha
namespace: dataspace
id: step-by-step
metadata: {name: Data is pulled under a negotiated agreement, version: "1.0"}

setup:
  # A mock stands behind the provider's data plane, where its own system would be.
  - id: backend
    uses: mock/api
    with: {method: GET, path: /parts/7, response_body: {id: 7, name: Gearbox}}
    returns: {mock: {type: object}, base_mock_url: {type: string}, api_key: {type: string}}
  - id: asset
    uses: connector/provider/create_asset
    with:
      asset:
        asset_id: parts
        base_url: ${{ setup.backend.base_mock_url }}
        headers: {x-api-key: "${{ setup.backend.api_key }}"}
        proxy_params: {proxyPath: "true"}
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
  - uses: connector/consumer/query_catalog_by_asset_id
    with: {asset_id: "${{ setup.asset.asset_id }}"}
    validate:
      - {uses: validate/assert/length_equals, with: {input: datasets, value: 1}}
  - uses: connector/consumer/negotiate
    validate:
      - {uses: validate/assert/equals, with: {input: state, value: FINALIZED}}
  - uses: connector/consumer/initiate_transfer
    validate:
      - {uses: validate/assert/equals, with: {input: state, value: STARTED}}
  # The token is a handle: it shows as *** and can go only to this data plane.
  - uses: connector/consumer/get_edr
    validate:
      - {uses: validate/assert/not_null, with: {input: dataplane_url}}
  - name: The data plane serves the part
    uses: connector/dataplane/http_request
    with: {path: parts/7}
    validate:
      - {uses: validate/assert/equals, with: {input: status_code, value: 200}}
      - {uses: validate/assert/equals, with: {input: body.id, value: 7}}
      - {uses: validate/assert/equals, with: {input: body.name, value: Gearbox}}
  - name: It refuses any other token
    uses: connector/dataplane/http_request
    with: {path: parts/7, edr_token: made-up}
    validate:
      - {uses: validate/assert/equals, with: {input: status_code, value: 403}}

# A connector keeps an asset for which it has signed an agreement. See clean_up.yaml.
teardown:
  - uses: connector/provider/delete_contract_definition
  - uses: connector/provider/delete_policy
