use std::fmt::Display;
use std::sync::Arc;

use axum::body::{Body, Bytes};
use axum::http::header::{CONNECTION, CONTENT_LENGTH, CONTENT_SECURITY_POLICY, CONTENT_TYPE, TRANSFER_ENCODING};
use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};
use testlab_contract::Failure;

/// Far more than any client accepts, and far less than a `HeaderMap` holds.
const MAX_HEADERS: usize = 1000;

/// What a mock answers.
#[derive(Clone, Debug, PartialEq)]
pub struct MockReply {
    pub status: u16,
    pub headers: Vec<(String, String)>,
    /// Sent as JSON, unless it is text and `headers` names a content type that is not JSON.
    pub body: Value,
}

/// A reply that is known to be valid HTTP. Clones share its body.
#[derive(Clone)]
pub(crate) struct Encoded {
    pub source: Arc<MockReply>,
    status: StatusCode,
    headers: HeaderMap,
    body: Bytes,
}

impl Encoded {
    pub fn new(reply: MockReply) -> Result<Self, Failure> {
        let status = StatusCode::from_u16(reply.status).ok().filter(|status| (200..600).contains(&status.as_u16()));
        let status = status.ok_or_else(|| {
            Failure::authoring(format!("a mock's status must be from 200 to 599, not {}", reply.status))
        })?;
        Ok(Self::assemble(status, header_map(&reply.headers)?, reply))
    }

    /// The server's own `{"detail": …}`.
    pub fn error(status: StatusCode, detail: impl Display) -> Self {
        let body = json!({"detail": detail.to_string()});
        Self::assemble(status, HeaderMap::new(), MockReply { status: status.as_u16(), headers: Vec::new(), body })
    }

    pub fn size(&self) -> usize {
        self.body.len() + self.source.headers.iter().map(|(name, value)| name.len() + value.len()).sum::<usize>()
    }

    fn assemble(status: StatusCode, mut headers: HeaderMap, reply: MockReply) -> Self {
        let content_type = headers.entry(CONTENT_TYPE).or_insert(HeaderValue::from_static("application/json"));
        let is_json = content_type.to_str().is_ok_and(|text| text.to_ascii_lowercase().contains("json"));
        let body = match &reply.body {
            _ if status == StatusCode::NO_CONTENT || status == StatusCode::NOT_MODIFIED => String::new(),
            Value::String(text) if !is_json => text.clone(),
            body => body.to_string(),
        };
        // Mocks share their origin with the server's API, so a page that a TCK serves must not run with that origin.
        headers.append(CONTENT_SECURITY_POLICY, HeaderValue::from_static("sandbox"));
        Self { source: Arc::new(reply), status, headers, body: body.into() }
    }
}

impl IntoResponse for Encoded {
    fn into_response(self) -> Response {
        (self.status, self.headers, Body::from(self.body)).into_response()
    }
}

/// Leaves out the framing headers, which follow from the body.
fn header_map(headers: &[(String, String)]) -> Result<HeaderMap, Failure> {
    if headers.len() > MAX_HEADERS {
        return Err(Failure::authoring(format!("a mock's reply may have at most {MAX_HEADERS} headers")));
    }
    let mut map = HeaderMap::new();
    for (written, value) in headers {
        let name = header_name(written)?;
        let value = HeaderValue::from_str(value).map_err(|_| {
            Failure::authoring(format!("the value of the mock's header `{written}` must be text on one line"))
        })?;
        if ![CONTENT_LENGTH, TRANSFER_ENCODING, CONNECTION].contains(&name) {
            map.append(name, value);
        }
    }
    Ok(map)
}

pub(crate) fn header_name(name: &str) -> Result<HeaderName, Failure> {
    name.parse().map_err(|_| Failure::authoring(format!("`{name}` is not a header name. Use letters, digits and `-`")))
}
