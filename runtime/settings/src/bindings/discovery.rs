//! `engine.discovery`: the dataspace's Discovery Finder, and the engine's technical user for it.

use std::collections::BTreeMap;

use super::form::fault_of_url;
use crate::Secret;

const PREFIX: &str = "infrastructure.engine.discovery.";
const CLIENT_SECRET: &str = "client_secret";

/// It is no [`Binding`](super::Binding), as it has no release or standard and no component can be granted it.
#[derive(Clone, Debug, Default)]
pub struct Discovery {
    fields: BTreeMap<&'static str, String>,
    client_secret: Option<Secret>,
}

impl Discovery {
    pub const NAME: &str = "engine.discovery";
    pub const FIELDS: [&str; 5] = ["finder_url", "auth_url", "realm", "client_id", CLIENT_SECRET];

    /// The field that `infrastructure.engine.discovery.FIELD` names.
    pub fn field_of(variable: &str) -> Option<&'static str> {
        Self::FIELDS.into_iter().find(|field| variable.strip_prefix(PREFIX) == Some(field))
    }

    /// Whether a TCK may refer to `variable`. Only the host sends the secret.
    pub fn is_readable(variable: &str) -> bool {
        Self::field_of(variable).is_some_and(|field| field != CLIENT_SECRET)
    }

    pub fn variable(field: &str) -> String {
        format!("{PREFIX}{field}")
    }

    /// Any field but `client_secret`.
    pub fn field(&self, name: &str) -> Option<&str> {
        self.fields.get(name).map(String::as_str)
    }

    /// Those that are set, but for `client_secret`.
    pub fn fields(&self) -> impl Iterator<Item = (&'static str, &str)> {
        Self::FIELDS.into_iter().filter_map(|field| Some((field, self.field(field)?)))
    }

    pub fn client_secret(&self) -> Option<&Secret> {
        self.client_secret.as_ref()
    }

    /// Where a Keycloak at `auth_url` issues the tokens of `realm`.
    pub fn token_url(&self) -> Option<String> {
        let (server, realm) = (self.field("auth_url")?.trim_end_matches('/'), self.field("realm")?);
        Some(format!("{server}/realms/{realm}/protocol/openid-connect/token"))
    }

    /// Each setting that keeps it from being used, with the problem and the remedy.
    pub fn faults(&self) -> Vec<(String, &'static str, &'static str)> {
        let is_unset =
            |field: &&str| self.field(field).is_none() && (*field != CLIENT_SECRET || self.client_secret.is_none());
        let unset = Self::FIELDS.into_iter().filter(is_unset).filter(|_| self.field("auth_url").is_some());
        let unset = unset.map(|field| (field, ("is not set, and `auth_url` is", "set both, or neither")));
        let urls = self.fields().filter(|(field, _)| field.ends_with("_url"));
        let malformed = urls.filter_map(|(field, url)| Some((field, fault_of_url(url)?)));
        malformed.chain(unset).map(|(field, (problem, remedy))| (Self::variable(field), problem, remedy)).collect()
    }

    pub(super) fn set(&mut self, field: &'static str, value: &str) {
        match Some(value.trim().to_owned()).filter(|value| !value.is_empty()) {
            value if field == CLIENT_SECRET => self.client_secret = value.map(Secret::from),
            Some(value) => drop(self.fields.insert(field, value)),
            None => drop(self.fields.remove(field)),
        }
    }

    /// Applies a run's inputs. The configured secret does not follow an address that they change.
    pub(super) fn apply(&mut self, inputs: &[(&'static str, String)]) {
        let moves =
            |(field, value): &(&str, String)| field.ends_with("_url") && self.field(field) != Some(value.trim());
        if inputs.iter().any(moves) {
            self.client_secret = None;
        }
        inputs.iter().for_each(|(field, value)| self.set(field, value));
    }
}
