use std::sync::Arc;

use serde_json::Value;
use testlab_mask::Masker;
use testlab_settings::{Bindings, Settings};

use crate::{Mode, Transport};

/// What a run's [`Network`](crate::Network) is built from.
pub struct Config<'a> {
    pub transport: Arc<Transport>,
    pub mode: Mode,
    pub settings: &'a Settings,
    pub bindings: &'a Bindings,
    pub services: Vec<Service>,
    /// The variables as the run starts.
    pub variables: Vec<Variable<'a>>,
    /// What the ids of the run's resources start with.
    pub resource_prefix: String,
    pub mocks: Option<OwnMocks>,
    /// Learns every credential.
    pub masker: Arc<Masker>,
}

/// Where the run's mocks are. Both URLs end in the run's own path.
pub struct OwnMocks {
    /// The URL that callers are given.
    pub base_url: String,
    /// The URL of the same mocks on `localhost`.
    pub local_url: String,
}

pub struct Variable<'a> {
    /// Without `env.`.
    pub id: &'a str,
    pub value: &'a Value,
    /// False for what the TCK wrote, fallbacks included.
    pub from_operator: bool,
}

/// An entry of `env.services`, with its references resolved.
pub struct Service {
    pub name: String,
    pub base_url: String,
    /// Set for a connector.
    pub management_url: Option<String>,
    pub auth: Auth,
}

/// What the host adds to a request for a service.
pub enum Auth {
    None,
    ApiKey { header: String, key: String },
    OAuth2 { token_url: String, client_id: String, client_secret: String },
}
