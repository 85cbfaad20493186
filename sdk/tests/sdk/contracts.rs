//! What is derived from an author's types.
#![expect(dead_code, reason = "most fields are here only for their schemas")]

use testlab_sdk::contract::{self, Nesting, Parameter, ServiceClass};
use testlab_sdk::prelude::*;

/// Does
/// everything.
///
/// And more.
#[derive(Deserialize, JsonSchema)]
struct Everything {
    /// Where to go.
    url: String,
    #[schemars(extend("default" = 3))]
    attempts: u32,
    mode: Option<Mode>,
    tree: Option<Tree>,
    anything: Value,
    #[schemars(transform = mark::fallback("edr_token"))]
    token: Option<Token>,
    registry: Option<Service<class::Dtr>>,
    steps: Steps<nested::Loop>,
    #[serde(default)]
    later: Late<u16>,
    #[serde(flatten)]
    shared: Shared,
}

#[derive(Deserialize, JsonSchema)]
struct Shared {
    #[serde(default)]
    headers: Headers,
    #[serde(default)]
    store_in_variable: store::StoreIn,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Mode {
    /// With a comment.
    Quick,
    Slow,
}

#[derive(Deserialize, JsonSchema)]
struct Tree {
    title: String,
    children: Vec<Tree>,
}

#[derive(Serialize, JsonSchema)]
struct Found {
    id: String,
    key: Option<Secret>,
}

impl Step for Everything {
    const ID: &str = "acme/everything";
    type Output = Outcome<Found>;

    fn contract(contract: Contract) -> Contract {
        contract.needs(&[Need::Http, Need::Store]).phases(&[Phase::Setup])
    }

    fn run(self) -> Result<Self::Output> {
        Ok(Outcome::new(Found { id: self.url, key: None }))
    }
}

/// Slows down.
#[derive(Deserialize, JsonSchema)]
struct Pause {
    pause_s: Seconds,
}

impl Wrapper for Pause {
    const STEPS: &[&str] = &["util/log", "flow/if"];

    fn around(self) -> Result<()> {
        wrapped::proceed().map(drop)
    }
}

/// A ticket's number.
#[derive(Deserialize, JsonSchema)]
struct Ticket(String);

impl Key for Ticket {
    const NAME: &str = "ticket";
    const PLACES: &[KeyPlace] = &[KeyPlace::Check];
}

testlab_sdk::export! { name: "acme", summary: "All of it.", steps: [Everything], wrappers: [Pause], keys: [Ticket] }

fn step() -> contract::Step {
    Component::describe().steps.remove(0)
}

#[test]
fn doc_comments_become_the_summary_and_descriptions() {
    assert_eq!(step().summary, "Does everything.\n\nAnd more.");
    assert_eq!(step().params["properties"]["url"], json!({"type": "string", "description": "Where to go."}));
}

#[test]
fn a_parameter_with_a_default_is_not_required() {
    assert_eq!(step().params["required"], json!(["url", "anything", "steps"]));
}

#[test]
fn parameters_and_struct_outputs_are_closed() {
    assert_eq!(step().params["additionalProperties"], false);
    assert_eq!(step().output["additionalProperties"], false);
}

#[test]
fn a_schema_stands_alone_even_for_a_recursive_type() {
    let params = step().params;
    for keyword in ["$ref", "$defs", "$schema", "x-testlab", "format"] {
        assert!(!params.to_string().contains(keyword), "{keyword} in {params}");
    }
    assert_eq!(params["properties"]["tree"]["properties"]["title"], json!({"type": "string"}));
    assert_eq!(params["properties"]["anything"], json!({}));
}

#[test]
fn an_enum_is_a_list_of_names() {
    assert_eq!(step().params["properties"]["mode"]["anyOf"][0], json!({"type": "string", "enum": ["slow", "quick"]}));
}

#[test]
fn types_and_marks_fill_in_the_contract_through_options_and_flattening() {
    let none = Parameter::default;
    let token =
        Parameter { secret: true, handle: Some(HandleUse::Token), fallback: Some("edr_token".into()), ..none() };
    let expected = [
        ("token", token),
        ("registry", Parameter { service: vec![ServiceClass::Dtr], ..none() }),
        ("steps", Parameter { nested: Some(Nesting::Loop), ..none() }),
        ("later", Parameter { late: true, ..none() }),
        ("headers", Parameter { handle: Some(HandleUse::Headers), ..none() }),
        ("store_in_variable", Parameter { variable: Some(VariableUse::Write), ..none() }),
    ];
    let step = step();
    assert_eq!(step.parameters, IndexMap::from(expected.map(|(name, parameter)| (name.to_owned(), parameter))));
    assert_eq!(step.secret_outputs, ["key"]);
    assert_eq!((step.needs, step.phases), (vec![Need::Store, Need::Http], vec![Phase::Setup]));
}

#[test]
fn wrappers_and_keys_are_described() {
    let extension = Component::describe();
    let wrapped: Vec<_> = extension.wrappers.iter().map(|wrapper| (&*wrapper.step, &*wrapper.summary)).collect();
    assert_eq!(wrapped, [("util/log", "Slows down."), ("flow/if", "Slows down.")]);
    assert_eq!(extension.wrappers[0].params["properties"], json!({"pause_s": {"type": "number"}}));
    let key = &extension.keys[0];
    assert_eq!((&*key.summary, &key.schema, key.checked), ("A ticket's number.", &json!({"type": "string"}), true));
}
