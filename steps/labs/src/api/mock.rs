use testlab_sdk::apis::{Api, Operation};
use testlab_sdk::contract::MockRole;
use testlab_sdk::mocks::{InboundCall, Mock, MockReply, Responder, Route};
use testlab_sdk::prelude::*;

use super::{calls, media};

/// Starts the tag of each of its routes. The id of the API follows, and the route's own name.
pub const MOCK_TAG: &str = "api mock ";
pub const METHODS: [&str; 7] = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"];
const ANSWER_TIMEOUT: Seconds = Seconds(30.0);

/// Stands in for an API: it answers each operation with the file's example, else with one made from the schema. A call
/// that departs from the file gets 400 and the reasons, and fails a later `labs/validate/api_calls`.
#[derive(Deserialize, JsonSchema)]
pub struct ApiMock {
    /// The API file, as `${{ env.apis.ID }}`.
    api: Api,
    /// The operations that a later step will wait for, which the operator is told of.
    #[serde(default)]
    #[schemars(transform = mark::operation())]
    awaited: Vec<String>,
    /// For some operations, by their ids: the `status` to answer with in place of the first 2xx, and a `body` in place of
    /// the example.
    #[serde(default)]
    responses: IndexMap<String, Chosen>,
    /// The header in which callers must send the run's mock key.
    #[schemars(length(min = 1), extend("default" = "x-api-key"))]
    api_key_header: String,
    /// Serves callers that have no key.
    #[serde(default)]
    #[schemars(transform = mark::makes_mock_public())]
    public: bool,
}

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Chosen {
    #[schemars(range(min = 200, max = 599))]
    status: Option<u16>,
    body: Option<Value>,
}

#[derive(Serialize, JsonSchema)]
pub struct Opened {
    /// Where the API is: the operations' paths follow it.
    base_url: String,
    /// The key that callers must send; empty for a public mock.
    api_key: Secret,
    /// The mock of each `awaited` operation, for a step that waits for a call to it.
    mocks: IndexMap<String, Mock>,
}

/// Below the run's mocks, each API has a place of its own.
pub fn root(api: &Api) -> String {
    format!("/apis/{}", api.id())
}

fn memory(api: &Api) -> String {
    format!("{MOCK_TAG}{}", api.id())
}

impl Step for ApiMock {
    const ID: &str = "labs/mock/api_from_spec";
    type Output = Opened;

    fn contract(contract: Contract) -> Contract {
        contract.mock_role(MockRole::StandIn)
    }

    fn run(self) -> Result<Opened> {
        let chosen = self.responses.iter().map(|(name, it)| Ok((self.api.operation(name)?.route(), it)));
        state::set(&memory(&self.api), &chosen.collect::<Result<IndexMap<_, _>>>()?)?;
        self.awaited.iter().try_for_each(|name| self.api.operation(name).map(drop))?;
        let open = |method: &str, path: &str, listen| {
            let responder = Responder::Computed {
                tag: format!("{MOCK_TAG}{} {method} {path}", self.api.id()),
                timeout: ANSWER_TIMEOUT,
            };
            let key_header = (!self.public).then(|| self.api_key_header.clone());
            mocks::register_template(&Route {
                method: method.to_owned(),
                path: root(&self.api) + path,
                key_header,
                listen,
                responder,
            })
        };
        let mut mocks = IndexMap::new();
        for operation in self.api.operations()?.into_iter().filter(is_served) {
            let name = self.awaited.iter().find(|name| operation.is_named(name));
            let address = open(&operation.method, &operation.path, name.is_some())?;
            let (path, method) = (root(&self.api) + &operation.path, operation.method);
            let mock = Mock {
                endpoint_id: String::new(),
                path,
                method,
                base_mock_url: address.base_url,
                full_mock_url: address.url,
            };
            mocks.extend(name.map(|name| (name.clone(), mock)));
        }
        let mut opened = Opened { base_url: String::new(), api_key: Secret::default(), mocks };
        for method in METHODS {
            let address = open(method, calls::ELSEWHERE, false)?;
            (opened.base_url, opened.api_key) = (address.base_url + &root(&self.api), Secret(address.key));
        }
        Ok(opened)
    }
}

/// A path that no request can have cannot be a mock's.
pub fn is_served(operation: &Operation) -> bool {
    operation.path.starts_with('/') && !operation.path.contains(['?', '#'])
}

impl Answers for ApiMock {
    fn answer(tag: &str, call: InboundCall) -> Result<MockReply> {
        let (api, route) =
            tag.split_once(' ').map(|(id, route)| (Api::named(id), route)).unwrap_or((Api::named(""), ""));
        if route.ends_with(calls::ELSEWHERE) {
            return Ok(MockReply::new(
                404,
                json!({"title": "Not Found", "status": 404, "detail": calls::stray(&api, &call)}),
            ));
        }
        let operation = api.operation(route)?;
        let problems = calls::problems(&api, &operation, &call)?;
        if !problems.is_empty() {
            return Ok(MockReply::new(
                400,
                json!({"title": "The call departs from the API file", "status": 400, "problems": problems}),
            ));
        }
        let (status, body) = chosen(&api, &operation)?;
        let response = operation.response_to(status).map(|(_, response)| response.clone()).unwrap_or_default();
        let media_type = media::preferred(&response.content);
        let example =
            || media::documented(&response.content, media_type).map(|content| api.example(content)).transpose();
        let (body, media_type) = match body.map_or_else(example, |body| Ok(Some(body)))? {
            Some(body) => (body, if media_type.contains('*') { "text/plain" } else { media_type }),
            None => (json!(""), "text/plain"),
        };
        let required = response.required_headers.iter().map(|name| (name.clone(), "example".to_owned()));
        Ok(MockReply {
            status,
            headers: required.chain([("Content-Type".to_owned(), media_type.to_owned())]).collect(),
            body,
        })
    }
}

/// The status with which the mock answers a sound call, and the test's own body for it.
pub fn chosen(api: &Api, operation: &Operation) -> Result<(u16, Option<Value>)> {
    let all: IndexMap<String, Chosen> = state::get(&memory(api))?.unwrap_or_default();
    let Chosen { status, body } = all.get(&operation.route()).cloned().unwrap_or_default();
    let first = || operation.responses.keys().filter_map(|it| it.parse().ok()).find(|it| (200..400).contains(it));
    Ok((status.or_else(first).unwrap_or(200), body))
}
