//! Building replies and reading requests in tests.

use serde::Serialize;
use serde_json::Value;

use crate::http::{Reply, Request};
use crate::json;

impl Reply {
    /// A reply with no body.
    pub fn new(status: u16) -> Self {
        Self { status, ..Self::default() }
    }

    pub fn with_json(status: u16, body: &(impl Serialize + ?Sized)) -> Self {
        Self { body: json::encode(body).into(), ..Self::new(status) }.with_header("Content-Type", "application/json")
    }

    pub fn with_text(status: u16, body: impl Into<String>) -> Self {
        Self { body: body.into().into(), ..Self::new(status) }.with_header("Content-Type", "text/plain")
    }

    pub fn with_header(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }
}

impl Request {
    /// The body as text; empty if there is none.
    pub fn text_body(&self) -> String {
        String::from_utf8_lossy(self.body.as_deref().unwrap_or_default()).into_owned()
    }

    /// The body as JSON; null if there is none. Panics if it is something else.
    pub fn json_body(&self) -> Value {
        self.body.as_ref().map_or(Value::Null, |body| serde_json::from_slice(body).expect("the body is JSON"))
    }
}
