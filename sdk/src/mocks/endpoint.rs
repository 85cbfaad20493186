//! The parameters and output that the built-in steps which open one mock have in common.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use testlab_contract::MockRole;

use super::{Responder, Route, register};
use crate::store::StoreIn;
use crate::{Result, Secret, mark};

/// Where a mock listens, as parameters to `#[serde(flatten)]`. Built-in components only, since it stores a variable.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[schemars(description = "")]
pub struct Endpoint {
    /// A variable that gets the mock's full URL.
    #[serde(default)]
    pub id: StoreIn,
    /// The exact path to serve.
    pub path: String,
    /// The method to serve.
    #[schemars(extend("default" = "POST"))]
    pub method: String,
    /// The header in which callers must send the run's mock key.
    #[schemars(length(min = 1), extend("default" = "x-api-key"))]
    pub api_key_header: String,
    /// Serves callers that have no key.
    #[serde(default)]
    #[schemars(transform = mark::makes_mock_public())]
    pub public: bool,
}

/// A mock that is open.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Mock {
    #[serde(default)]
    pub endpoint_id: String,
    pub path: String,
    pub method: String,
    pub base_mock_url: String,
    pub full_mock_url: String,
}

/// The output of a step that opened a mock.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Registered {
    /// The mock, for a step that waits for a call to it.
    pub mock: Mock,
    /// The address of the run's mocks.
    pub base_mock_url: String,
    /// The address of this mock.
    pub full_mock_url: String,
    /// The key that callers must send; empty for a public mock.
    pub api_key: Secret,
}

impl Endpoint {
    /// The role of a step that takes these parameters and outputs [`Registered`].
    pub fn role() -> MockRole {
        MockRole::Endpoint {
            path_parameter: "path".to_owned(),
            url_parameter: Some("id".to_owned()),
            url_outputs: vec!["base_mock_url".to_owned(), "full_mock_url".to_owned()],
        }
    }

    /// Opens and announces the mock.
    pub fn register(self, responder: Responder) -> Result<Registered> {
        let route = Route {
            method: self.method.to_ascii_uppercase(),
            path: if self.path.starts_with('/') { self.path } else { format!("/{}", self.path) },
            key_header: (!self.public).then_some(self.api_key_header),
            listen: true,
            responder,
        };
        let address = register(&route)?;
        self.id.keep(&address.url)?;
        let mock = Mock {
            endpoint_id: self.id.0,
            path: route.path,
            method: route.method,
            base_mock_url: address.base_url.clone(),
            full_mock_url: address.url.clone(),
        };
        Ok(Registered {
            mock,
            base_mock_url: address.base_url,
            full_mock_url: address.url,
            api_key: Secret(address.key),
        })
    }
}
