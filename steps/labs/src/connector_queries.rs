//! Steps that list what a provider's connector holds, so that a test can find what earlier runs left behind.

use std::collections::BTreeSet;

use testlab_dataspace::jsonld::{self, Vocabulary};
use testlab_dataspace::{Collection, Connector, ConnectorChoice, Order, management_contract};
use testlab_sdk::prelude::*;

const MOST_PAGES: usize = 100;

#[derive(Deserialize, JsonSchema)]
struct Listing {
    /// Keeps only the ids that start with this.
    #[serde(default)]
    id_prefix: String,
    #[serde(flatten)]
    connector: ConnectorChoice,
}

impl Listing {
    fn rows(&self, collection: Collection) -> Result<Vec<Value>> {
        let connector = self.connector.or(Connector::provider)?;
        let rows = connector.list(collection, &[], Order::NewestFirst, MOST_PAGES)?;
        rows.map_err(|refusal| refusal.blame(connector.owner(), "list the connector's resources"))
    }

    fn ids(&self, collection: Collection) -> Result<Vec<String>> {
        Ok(distinct(self.rows(collection)?.iter().filter_map(jsonld::id).filter(|id| id.starts_with(&self.id_prefix))))
    }
}

fn distinct<'a>(ids: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut seen = BTreeSet::new();
    ids.filter(|id| seen.insert(*id)).map(str::to_owned).collect()
}

/// Lists the ids of the provider's assets.
#[derive(Deserialize, JsonSchema)]
pub struct QueryAssets(Listing);

#[derive(Serialize, JsonSchema)]
pub struct Assets {
    /// The ids, newest first.
    asset_ids: Vec<String>,
}

impl Step for QueryAssets {
    const ID: &str = "labs/connector/provider/query_assets";
    type Output = Assets;

    fn contract(contract: Contract) -> Contract {
        management_contract(contract)
    }

    fn run(self) -> Result<Assets> {
        Ok(Assets { asset_ids: self.0.ids(Collection::Assets)? })
    }
}

/// Lists the ids of the provider's policies.
#[derive(Deserialize, JsonSchema)]
pub struct QueryPolicies(Listing);

#[derive(Serialize, JsonSchema)]
pub struct Policies {
    /// The ids, newest first.
    policy_ids: Vec<String>,
}

impl Step for QueryPolicies {
    const ID: &str = "labs/connector/provider/query_policies";
    type Output = Policies;

    fn contract(contract: Contract) -> Contract {
        management_contract(contract)
    }

    fn run(self) -> Result<Policies> {
        Ok(Policies { policy_ids: self.0.ids(Collection::Policies)? })
    }
}

/// Lists the provider's contract definitions, with the policies and assets that they name.
#[derive(Deserialize, JsonSchema)]
pub struct QueryContractDefinitions {
    #[serde(flatten)]
    listing: Listing,
    /// Keeps the definitions that name an asset whose id starts with this, besides those that `id_prefix` keeps.
    #[serde(default)]
    asset_id_prefix: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Definitions {
    /// The ids, newest first.
    contract_definition_ids: Vec<String>,
    /// Their access and contract policies, each once.
    policy_ids: Vec<String>,
    /// The assets that their selectors name, each once.
    asset_ids: Vec<String>,
}

impl Step for QueryContractDefinitions {
    const ID: &str = "labs/connector/provider/query_contract_definitions";
    type Output = Definitions;

    fn contract(contract: Contract) -> Contract {
        management_contract(contract)
    }

    fn run(self) -> Result<Definitions> {
        let mut kept = self.listing.rows(Collection::ContractDefinitions)?;
        kept.retain(|definition| self.keeps(definition));
        Ok(Definitions {
            contract_definition_ids: distinct(kept.iter().filter_map(jsonld::id)),
            policy_ids: distinct(kept.iter().flat_map(policies_of)),
            asset_ids: distinct(kept.iter().flat_map(assets_of)),
        })
    }
}

impl QueryContractDefinitions {
    fn keeps(&self, definition: &Value) -> bool {
        let (id_prefix, asset_id_prefix) = (self.listing.id_prefix.as_str(), self.asset_id_prefix.as_str());
        let has = |id: &str, prefix: &str| !prefix.is_empty() && id.starts_with(prefix);
        id_prefix.is_empty() && asset_id_prefix.is_empty()
            || jsonld::id(definition).is_some_and(|id| has(id, id_prefix))
            || assets_of(definition).any(|id| has(id, asset_id_prefix))
    }
}

fn policies_of(definition: &Value) -> impl Iterator<Item = &str> {
    ["accessPolicyId", "contractPolicyId"].into_iter().filter_map(|term| Vocabulary::EDC.text(definition, term))
}

/// The assets that a definition's selector names. Only `=` and `in` count: the operand of `like` is a pattern, and that
/// of `!=` is an asset that is not offered.
fn assets_of(definition: &Value) -> impl Iterator<Item = &str> {
    let edc = Vocabulary::EDC;
    let names_assets = move |criterion: &&Value| {
        let on_id = edc.text(criterion, "operandLeft").is_some_and(|left| matches!(edc.term(left), "id" | "@id"));
        on_id && edc.text(criterion, "operator").is_some_and(|name| name == "=" || name.eq_ignore_ascii_case("in"))
    };
    let criteria = edc.list(definition, "assetsSelector").iter().filter(names_assets);
    criteria.flat_map(move |criterion| edc.list(criterion, "operandRight")).filter_map(jsonld::iri)
}

#[cfg(test)]
mod tests {
    use testlab_sdk::http::Reply;
    use testlab_sdk::testing::TestHost;

    use super::*;

    fn host() -> TestHost {
        TestHost::new().variable("infrastructure.sut.connector.management_url", "http://sut.test/management")
    }

    fn page(ids: std::ops::Range<u64>) -> Reply {
        Reply::with_json(200, &ids.map(|n| json!({"@id": format!("item-{n}")})).collect::<Value>())
    }

    #[test]
    fn pages_are_read_until_one_is_short() {
        let host = host().reply(page(0..100)).reply(page(99..102));
        let output = host.run::<QueryAssets>(json!({"id_prefix": "item-10"})).unwrap();
        assert_eq!(output, json!({"asset_ids": ["item-10", "item-100", "item-101"]}));
        assert_eq!(host.requests()[1].json_body()["offset"], 100);
    }

    #[test]
    fn a_listing_that_never_ends_fails() {
        let host = host().on_request(|_| Ok(page(0..100)));
        assert_eq!(host.run::<QueryPolicies>(json!({})).unwrap_err().origin, Origin::Sut);
        assert_eq!(host.requests().len(), 2);

        let host = self::host().on_request(|request| {
            let offset = request.json_body()["offset"].as_u64().unwrap();
            Ok(page(offset..offset + 100))
        });
        assert_eq!(host.run::<QueryPolicies>(json!({})).unwrap_err().origin, Origin::Sut);
        assert_eq!(host.requests().len(), MOST_PAGES);
    }

    #[test]
    fn a_reply_that_is_no_list_of_objects_fails() {
        for reply in [Reply::with_text(200, "<html>"), Reply::with_json(200, &json!([1])), Reply::new(500)] {
            assert_eq!(host().reply(reply).run::<QueryAssets>(json!({})).unwrap_err().origin, Origin::Sut);
        }
    }

    #[test]
    fn a_pattern_is_no_asset_id() {
        let on_id = |operator, right| json!({"operandLeft": "edc:id", "operator": operator, "operandRight": right});
        let rows = json!([
            {"@id": "new", "accessPolicyId": "open", "contractPolicyId": "paid",
             "assetsSelector": [on_id("in", json!(["r:a", "r:b"])), on_id("like", json!("r:%"))]},
            {"@id": "old", "accessPolicyId": "other", "assetsSelector": on_id("=", json!("stock"))},
        ]);
        let host = host().reply(Reply::with_json(200, &rows));
        assert_eq!(
            host.run::<QueryContractDefinitions>(json!({"asset_id_prefix": "r:"})).unwrap(),
            json!({"contract_definition_ids": ["new"], "policy_ids": ["open", "paid"], "asset_ids": ["r:a", "r:b"]})
        );
    }
}
