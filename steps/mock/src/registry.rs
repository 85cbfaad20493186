use std::collections::BTreeSet;

use base64::prelude::{BASE64_URL_SAFE, BASE64_URL_SAFE_NO_PAD, Engine};
use testlab_sdk::contract::MockRole;
use testlab_sdk::mocks::{InboundCall, MockReply};
use testlab_sdk::prelude::*;

use crate::stand_in::{self, bad_request};

/// The tag of the routes, and the key of the shells in the component's state.
pub const TAG: &str = "registry";
const SHELLS: &str = "/shell-descriptors";
const LOOKUP: &str = "/lookup/shells";
const LOOKUP_BY_LINK: &str = "/lookup/shellsByAssetLink";

/// Stands in for a twin registry, which lists, registers, reads and looks up shell descriptors.
#[derive(Deserialize, JsonSchema)]
pub struct Registry {
    /// A name for the mock.
    #[schemars(length(min = 1))]
    #[expect(dead_code, reason = "tests must write it, though nothing refers to it")]
    id: String,
    /// The descriptors that it starts with. Lookups go by their `specificAssetIds` and `globalAssetId`.
    #[serde(default)]
    shells: Vec<Map<String, Value>>,
}

impl Step for Registry {
    const ID: &str = "mock/dtr";
    type Output = ();

    fn contract(contract: Contract) -> Contract {
        contract.mock_role(MockRole::StandIn).opens_public_mock()
    }

    fn run(self) -> Result<()> {
        let shells: Vec<_> = self.shells.into_iter().map(Value::Object).collect();
        state::set(TAG, &shells)?;
        for (method, path) in [("GET", SHELLS), ("POST", SHELLS), ("GET", LOOKUP), ("POST", LOOKUP_BY_LINK)] {
            stand_in::open(TAG, method, path)?;
        }
        shells.iter().try_for_each(publish)
    }
}

/// The paths of a shell, since the padding of its id is optional.
fn paths_of(shell: &Value) -> BTreeSet<String> {
    let id = shell["id"].as_str().into_iter();
    id.flat_map(|id| [BASE64_URL_SAFE_NO_PAD, BASE64_URL_SAFE].map(|it| format!("{SHELLS}/{}", it.encode(id))))
        .collect()
}

/// A mock has an exact path, so each shell gets routes of its own.
fn publish(shell: &Value) -> Result<()> {
    paths_of(shell).iter().try_for_each(|path| stand_in::open(TAG, "GET", path))
}

pub fn answer(call: InboundCall) -> Result<MockReply> {
    let mut shells: Vec<Value> = state::get(TAG)?.unwrap_or_default();
    Ok(match (call.method.as_str(), call.path.as_str()) {
        ("GET", SHELLS) => MockReply::new(200, json!({"result": shells, "paging_metadata": {}})),
        ("POST", SHELLS) => {
            shells.push(call.body.clone());
            state::set(TAG, &shells)?;
            publish(&call.body)?;
            MockReply::new(201, call.body)
        }
        ("GET", LOOKUP) => match encoded_links(&call.query) {
            Some(links) => MockReply::new(200, json!({"result": ids_with(&shells, &links)})),
            None => bad_request("each `assetIds` value must be one JSON object in base64url. Repeat it for several"),
        },
        ("POST", LOOKUP_BY_LINK) => match call.body.as_array() {
            Some(links) => MockReply::new(200, json!({"result": ids_with(&shells, links), "paging_metadata": {}})),
            None => bad_request("the body must be a list of objects with `name` and `value`"),
        },
        (_, path) => match shells.into_iter().find(|shell| paths_of(shell).contains(path)) {
            Some(shell) => MockReply::new(200, shell),
            None => MockReply::new(404, json!({"detail": format!("no shell is at {path}")})),
        },
    })
}

fn encoded_links(query: &[(String, String)]) -> Option<Vec<Value>> {
    let decode = |encoded: &str| {
        let bytes = BASE64_URL_SAFE_NO_PAD.decode(encoded.trim_end_matches('=')).ok()?;
        serde_json::from_slice(&bytes).ok().filter(Value::is_object)
    };
    query.iter().filter(|(name, _)| name == "assetIds").map(|(_, encoded)| decode(encoded)).collect()
}

/// The ids of the shells that have every one of `links`.
fn ids_with<'s>(shells: &'s [Value], links: &[Value]) -> Vec<&'s Value> {
    let has = |shell: &Value, link: &Value| {
        let mut own_links = shell["specificAssetIds"].as_array().into_iter().flatten();
        let is_global = link["name"] == "globalAssetId" && shell.get("globalAssetId") == Some(&link["value"]);
        is_global || own_links.any(|own| own["name"] == link["name"] && own["value"] == link["value"])
    };
    shells
        .iter()
        .filter(|shell| links.iter().all(|link| has(shell, link)))
        .filter_map(|shell| shell.get("id"))
        .collect()
}

#[cfg(test)]
mod tests {
    use testlab_sdk::testing::TestHost;

    use super::*;

    fn link(name: &str, value: &str) -> Value {
        json!({"name": name, "value": value})
    }

    fn registry() -> TestHost {
        let host = TestHost::new();
        let shell = |id, part| json!({"id": id, "specificAssetIds": [link("part", part), link("site", "s")]});
        host.run::<Registry>(json!({"id": "r", "shells": [shell("urn:a", "1"), shell("urn:b", "2")]})).unwrap();
        host
    }

    fn call(method: &str, path: &str, body: Value) -> MockReply {
        answer(InboundCall { method: method.to_owned(), path: path.to_owned(), body, ..InboundCall::default() })
            .unwrap()
    }

    fn look_up(criteria: &[Value]) -> MockReply {
        let query =
            criteria.iter().map(|link| ("assetIds".to_owned(), BASE64_URL_SAFE_NO_PAD.encode(link.to_string())));
        let (method, path) = ("GET".to_owned(), LOOKUP.to_owned());
        answer(InboundCall { method, path, query: query.collect(), ..InboundCall::default() }).unwrap()
    }

    #[test]
    fn a_posted_shell_is_listed_and_gets_a_route() {
        let host = registry();
        assert_eq!(call("POST", SHELLS, json!({"id": "urn:c"})).status, 201);
        assert_eq!(call("GET", SHELLS, Value::Null).body["result"][2], json!({"id": "urn:c"}));
        assert_eq!(call("GET", "/shell-descriptors/dXJuOmM", Value::Null).body, json!({"id": "urn:c"}));
        assert!(host.routes().iter().any(|route| route.path == "/shell-descriptors/dXJuOmM"));
        assert!(host.routes().iter().all(|route| route.key_header.is_none() && !route.listen));
    }

    #[test]
    fn a_lookup_needs_every_link() {
        let _host = registry();
        assert_eq!(look_up(&[]).body, json!({"result": ["urn:a", "urn:b"]}));
        assert_eq!(look_up(&[link("site", "s"), link("part", "2")]).body, json!({"result": ["urn:b"]}));
        let by_link = call("POST", LOOKUP_BY_LINK, json!([link("part", "1")]));
        assert_eq!(by_link.body, json!({"result": ["urn:a"], "paging_metadata": {}}));
    }

    #[test]
    fn a_shell_is_found_by_its_padded_id_and_its_global_asset_id() {
        let host = registry();
        call("POST", SHELLS, json!({"id": "urn:c", "globalAssetId": "urn:part"}));
        assert!(host.routes().iter().any(|route| route.path == "/shell-descriptors/dXJuOmM="));
        assert_eq!(call("GET", "/shell-descriptors/dXJuOmM=", Value::Null).status, 200);
        assert_eq!(look_up(&[link("globalAssetId", "urn:part")]).body, json!({"result": ["urn:c"]}));
    }

    #[test]
    fn criteria_of_the_wrong_shape_are_a_400() {
        let _host = registry();
        assert_eq!(look_up(&[json!([link("site", "s")])]).status, 400);
        assert_eq!(call("POST", LOOKUP_BY_LINK, link("site", "s")).status, 400);
    }

    #[test]
    fn a_second_registry_replaces_the_first() {
        let host = registry();
        host.run::<Registry>(json!({"id": "r"})).unwrap();
        assert_eq!(call("GET", "/shell-descriptors/dXJuOmE", Value::Null).status, 404);
    }
}
