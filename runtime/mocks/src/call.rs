use std::sync::Arc;

use axum::http::request::Parts;
use serde_json::Value;
use url::form_urlencoded;

use crate::route::RouteId;

/// A call to a mock.
#[derive(Clone, Debug, PartialEq)]
pub struct InboundCall {
    pub method: String,
    /// Decoded, and without the run's prefix.
    pub path: String,
    /// Names are in lower case. Nothing is masked yet.
    pub headers: Vec<(String, String)>,
    pub query: Vec<(String, String)>,
    /// The JSON that was sent, other text as a string, `{}` if empty, and null for a method that has no body.
    /// Of a refused call, only a small body is read.
    pub body: Arc<Value>,
}

impl InboundCall {
    /// The call, with its whole path and a null body so far.
    pub(crate) fn from_head(head: &Parts) -> Self {
        let RouteId { method, path } = RouteId::new(head.method.as_str(), head.uri.path());
        Self {
            method,
            path,
            headers: testlab_content::header_pairs(&head.headers),
            query: form_urlencoded::parse(head.uri.query().unwrap_or_default().as_bytes()).into_owned().collect(),
            body: Arc::default(),
        }
    }
}
