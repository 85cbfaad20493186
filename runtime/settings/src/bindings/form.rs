//! What can be seen to be wrong with a binding before anything is sent.

use url::Url;

use super::binding::{API_KEY, API_KEY_HEADER};
use super::{Binding, BindingId};

/// One field that keeps a binding from being used. It never quotes a URL or a key, as either may be secret.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BindingFault {
    pub binding: BindingId,
    pub field: &'static str,
    /// Goes on from the field's name, as in "has no host".
    pub problem: String,
    pub remedy: String,
}

impl BindingFault {
    pub(super) fn new(binding: BindingId, field: &'static str, problem: &str, remedy: &str) -> Self {
        Self { binding, field, problem: problem.to_owned(), remedy: remedy.to_owned() }
    }

    pub fn setting(&self) -> String {
        self.binding.variable(self.field)
    }
}

pub(super) fn malformed(binding: &Binding) -> Vec<BindingFault> {
    let urls = binding.urls().map(|(field, url)| (field, fault_of_url(url)));
    let is_token =
        |name: &str| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.!#$%&'*+^`|~".contains(&byte));
    let header = binding.field(API_KEY_HEADER).filter(|name| !is_token(name));
    let key = binding.api_key().filter(|key| key.expose().contains(|c: char| c.is_control() || !c.is_ascii()));
    let others = [
        (API_KEY_HEADER, header.map(|_| ("is no header name", "give the name alone, such as x-api-key"))),
        (API_KEY, key.map(|_| ("has a line break or a character beyond ASCII", "give the key alone, with no quotes"))),
    ];
    let fault =
        |(field, found): (_, Option<_>)| found.map(|(it, remedy)| BindingFault::new(binding.id(), field, it, remedy));
    urls.chain(others).filter_map(fault).collect()
}

pub(super) fn fault_of_url(text: &str) -> Option<(&'static str, &'static str)> {
    let scheme = text.split_once("://").map(|(scheme, _)| scheme.to_ascii_lowercase());
    if !matches!(scheme.as_deref(), Some("http" | "https")) {
        return Some(("does not start with http:// or https://", "write the whole URL"));
    }
    match Url::parse(text) {
        Err(url::ParseError::InvalidPort) => Some(("has a port that is no number up to 65535", "correct the port")),
        Err(_) => Some(("has no valid host", "correct the host's name")),
        Ok(_) if text.contains(char::is_whitespace) => Some(("has a space or a line break", "give one URL alone")),
        Ok(url) if url.query().or(url.fragment()).is_some() => {
            Some(("has a query or a fragment, which would swallow the paths that steps add", "remove it"))
        }
        Ok(_) => None,
    }
}
