//! Where the token of the binding `engine.discovery` may go: to the bound finder, and to what that finder names.

use std::collections::HashSet;

use parking_lot::RwLock;
use testlab_settings::Discovery;

use crate::origin::Origin;
use crate::{Auth, Service};

pub(crate) struct Finder {
    url: Option<url::Url>,
    named: RwLock<HashSet<Origin>>,
}

impl Finder {
    pub fn new(discovery: &Discovery) -> Self {
        Self { url: discovery.field("finder_url").and_then(|url| url.parse().ok()), named: RwLock::default() }
    }

    /// The binding as a service, which no TCK can name.
    pub fn service(discovery: &Discovery) -> Option<Service> {
        let client = || {
            let (client_id, secret) = (discovery.field("client_id")?.to_owned(), discovery.client_secret()?);
            Some(Auth::OAuth2 {
                token_url: discovery.token_url()?,
                client_id,
                client_secret: secret.expose().to_owned(),
            })
        };
        let (name, base_url) = (Discovery::NAME.to_owned(), discovery.field("finder_url")?.to_owned());
        Some(Service { name, base_url, management_url: None, auth: client().unwrap_or(Auth::None) })
    }

    /// Says whether it was the bound finder that gave `url`.
    pub fn note(&self, url: &str, answered_by: &str) -> bool {
        let is_its_answer = self.url.as_ref().is_some_and(|own| own.as_str() == answered_by);
        if is_its_answer {
            self.named.write().extend(Origin::parse(url));
        }
        is_its_answer
    }

    pub fn has_named(&self, origin: &Origin) -> bool {
        self.named.read().contains(origin)
    }
}
