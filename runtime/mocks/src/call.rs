use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::http::request::Parts;
use axum::http::{Method, StatusCode};
use serde_json::{Value, json};
use url::form_urlencoded;

use crate::route::RouteId;

/// How long a client may take to send its body.
const BODY_TIMEOUT: Duration = Duration::from_secs(30);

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
    pub body: Arc<Value>,
}

impl InboundCall {
    /// The call, with its whole path and a null body so far.
    pub(crate) fn from_head(head: &Parts) -> Self {
        let RouteId { method, path } = RouteId::new(head.method.as_str(), head.uri.path());
        let headers = head.headers.iter();
        Self {
            method,
            path,
            headers: headers
                .map(|(name, value)| (name.to_string(), String::from_utf8_lossy(value.as_bytes()).into_owned()))
                .collect(),
            query: form_urlencoded::parse(head.uri.query().unwrap_or_default().as_bytes()).into_owned().collect(),
            body: Arc::default(),
        }
    }

    /// Fails with the status and the reason for a body that is too large or does not arrive.
    pub(crate) async fn read_body(&mut self, body: Body, limit: usize) -> Result<(), (StatusCode, String)> {
        let bytes = tokio::time::timeout(BODY_TIMEOUT, axum::body::to_bytes(body, limit))
            .await
            .map_err(|_| (StatusCode::REQUEST_TIMEOUT, format!("its body did not arrive within {BODY_TIMEOUT:?}")))?
            .map_err(|_| {
                (StatusCode::PAYLOAD_TOO_LARGE, format!("its body broke off or has more than {limit} bytes"))
            })?;
        let has_no_body =
            [Method::GET, Method::HEAD, Method::DELETE, Method::OPTIONS].iter().any(|method| *method == *self.method);
        self.body = Arc::new(match bytes.is_empty() {
            true if has_no_body => Value::Null,
            true => json!({}),
            false => serde_json::from_slice(&bytes).unwrap_or_else(|_| String::from_utf8_lossy(&bytes).into()),
        });
        Ok(())
    }
}
