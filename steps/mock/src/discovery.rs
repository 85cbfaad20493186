use testlab_sdk::contract::MockRole;
use testlab_sdk::mocks::MockReply;
use testlab_sdk::prelude::*;

use crate::stand_in::{self, bad_request};

/// The tag of the route, and the key of the endpoints in the component's state.
pub const TAG: &str = "discovery";
const PATH: &str = "/api/administration/connectors/discovery";
pub const FINDER_TAG: &str = "finder";
const FINDER_PATH: &str = "/api/v1.0/administration/connectors/discovery/search";

/// Stands in for a connector discovery service, which maps business partner numbers to connector endpoints, and for the
/// Discovery Finder that leads to it.
#[derive(Deserialize, JsonSchema)]
pub struct Discovery {
    /// A name for the mock.
    #[schemars(length(min = 1))]
    #[expect(dead_code, reason = "tests must write it, though nothing refers to it")]
    id: String,
    /// The endpoint of each number, as an object or as a list of `{bpn, endpoint}`.
    mappings: Mappings,
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged)]
enum Mappings {
    Object(IndexMap<String, String>),
    List(Vec<Mapping>),
}

#[derive(Deserialize, JsonSchema)]
struct Mapping {
    bpn: String,
    endpoint: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Addresses {
    /// Where it answers as the connector discovery.
    edc_discovery_url: String,
    /// Where it answers as the Discovery Finder.
    discovery_finder_url: String,
}

impl Step for Discovery {
    const ID: &str = "mock/discovery";
    type Output = Addresses;

    fn contract(contract: Contract) -> Contract {
        contract.mock_role(MockRole::StandIn).opens_public_mock()
    }

    fn run(self) -> Result<Addresses> {
        let endpoints = match self.mappings {
            Mappings::Object(endpoints) => endpoints,
            Mappings::List(mappings) => mappings.into_iter().map(|mapping| (mapping.bpn, mapping.endpoint)).collect(),
        };
        if endpoints.is_empty() {
            return Err(Failure::authoring("`mappings` is empty. Give at least one number and its endpoint"));
        }
        state::set(TAG, &endpoints)?;
        stand_in::open(TAG, "POST", PATH)?;
        stand_in::open(FINDER_TAG, "POST", FINDER_PATH)?;
        Ok(Addresses { edc_discovery_url: url_of(PATH)?, discovery_finder_url: url_of(FINDER_PATH)? })
    }
}

fn url_of(path: &str) -> Result<String> {
    Ok(mocks::find("POST", path)?.map(|address| address.url).unwrap_or_default())
}

/// As a Discovery Finder, it knows one service: itself.
pub fn search(body: &Value) -> Result<MockReply> {
    let Some(types) = body["types"].as_array() else { return Ok(bad_request("the body must have a list `types`")) };
    let itself = json!({"type": "bpn", "description": "Connector discovery", "endpointAddress": url_of(PATH)?});
    Ok(MockReply::new(200, json!({"endpoints": Vec::from_iter(types.contains(&json!("bpn")).then_some(itself))})))
}

pub fn answer(body: &Value) -> Result<MockReply> {
    let endpoints: IndexMap<String, String> = state::get(TAG)?.unwrap_or_default();
    let asked = if body.is_object() { &body["bpns"] } else { body };
    let Ok(asked) = Option::<Vec<String>>::deserialize(asked) else {
        return Ok(bad_request(
            "the body must be a list of business partner numbers, or an object with one under `bpns`",
        ));
    };
    let asked = asked.filter(|asked| !asked.is_empty()).unwrap_or_else(|| endpoints.keys().cloned().collect());
    let found = asked.iter().filter_map(|bpn| Some(json!({"bpn": bpn, "connectorEndpoint": [endpoints.get(bpn)?]})));
    Ok(MockReply::new(200, found.collect::<Value>()))
}

#[cfg(test)]
mod tests {
    use testlab_sdk::testing::TestHost;

    use super::*;

    fn numbers(body: Value) -> Value {
        answer(&body).unwrap().body.as_array().unwrap().iter().map(|entry| entry["bpn"].clone()).collect()
    }

    #[test]
    fn it_answers_in_the_order_asked_and_for_all_if_none_is() {
        let host = TestHost::new();
        host.run::<Discovery>(json!({"id": "d", "mappings": {"A": "http://a", "B": "http://b"}})).unwrap();
        assert_eq!(numbers(json!(["B", "unknown", "A"])), json!(["B", "A"]));
        assert_eq!(numbers(json!({"bpns": ["B"]})), json!(["B"]));
        assert_eq!((numbers(json!({})), numbers(json!([]))), (json!(["A", "B"]), json!(["A", "B"])));
        assert_eq!(answer(&json!("A")).unwrap().status, 400);
    }

    #[test]
    fn mappings_may_be_a_list_but_not_empty() {
        let host = TestHost::new();
        assert_eq!(host.run::<Discovery>(json!({"id": "d", "mappings": []})).unwrap_err().origin, Origin::Authoring);
        host.run::<Discovery>(json!({"id": "d", "mappings": [{"bpn": "A", "endpoint": "http://a"}]})).unwrap();
        assert_eq!(answer(&json!(["A"])).unwrap().body, json!([{"bpn": "A", "connectorEndpoint": ["http://a"]}]));
    }
}
