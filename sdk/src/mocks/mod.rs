//! The run's mock server. A shipped component needs `allow.mocks: true`.

mod endpoint;

pub use endpoint::{Endpoint, Mock, Registered};
use serde_json::Value;

use crate::operator::Action;
use crate::{Result, Seconds, host};

#[derive(Clone, Debug, PartialEq)]
pub struct MockReply {
    pub status: u16,
    pub headers: Vec<(String, String)>,
    /// Sent as JSON, unless it is text and `headers` names a content type that is not JSON.
    pub body: Value,
}

impl MockReply {
    pub fn new(status: u16, body: Value) -> Self {
        Self { status, headers: Vec::new(), body }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Responder {
    Fixed(MockReply),
    /// Each call goes to the extension's [`Answers`](crate::Answers), with `tag`.
    Computed {
        tag: String,
        timeout: Seconds,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Route {
    pub method: String,
    /// An exact path that starts with `/`.
    pub path: String,
    /// The header that must carry the run's mock key; `None` makes the mock public.
    pub key_header: Option<String>,
    /// Announces the mock, and keeps a call for [`wait`].
    pub listen: bool,
    pub responder: Responder,
}

/// How a mock is reached.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address {
    pub base_url: String,
    pub url: String,
    pub key_header: Option<String>,
    /// The run's mock key; empty for a public mock.
    pub key: String,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct InboundCall {
    pub method: String,
    /// Without the run's prefix.
    pub path: String,
    /// Names are in lower case.
    pub headers: Vec<(String, String)>,
    pub query: Vec<(String, String)>,
    /// The JSON that was sent, other text as text, `{}` if empty, null for a method with no body.
    pub body: Value,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ExpectedCall {
    pub method: String,
    pub path: String,
    pub timeout: Seconds,
    /// For a call that comes through a data plane: the offer that the caller must negotiate.
    pub offer: Option<Value>,
    pub action: Option<Action>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Arrival {
    pub call: InboundCall,
    pub waited_ms: u64,
}

/// A call from the log of a mock.
#[derive(Clone, Debug, PartialEq)]
pub struct LoggedCall {
    pub call: InboundCall,
    /// Why it was turned away.
    pub refused: Option<String>,
}

/// Every call since the mock was last registered, oldest first.
pub fn calls(method: &str, path: &str) -> Result<Vec<LoggedCall>> {
    host::mock_calls(method, path)
}

/// Registering a method and path again replaces the reply.
pub fn register(route: &Route) -> Result<Address> {
    host::register(route)
}

pub fn find(method: &str, path: &str) -> Result<Option<Address>> {
    host::find(method, path)
}

/// Fails on a timeout, and with `MOCK_CALL_REFUSED` if the call that came was refused.
pub fn wait(expected: &ExpectedCall) -> Result<Arrival> {
    host::wait(expected)
}

/// As [`register`], where `{NAME}` in the path stands for a part of one segment, and a last `{*}` for the rest.
pub fn register_template(route: &Route) -> Result<Address> {
    host::register_template(route)
}
