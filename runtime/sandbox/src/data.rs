//! The types that pass between guests and their host, independent of any WIT version. The WIT package documents the
//! fields.

use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use testlab_contract::{KeyPlace, Phase};

/// Names and values in wire order. A name may repeat.
pub type Pairs = Vec<(String, String)>;

/// Where an invocation is.
#[derive(Clone, Debug)]
pub struct Context {
    pub run_id: String,
    pub test_id: String,
    pub step_id: String,
    pub phase: Phase,
    pub default_timeout_s: f64,
}

/// An HTTP request as the guest wrote it: nothing in it has been checked.
#[derive(Clone, Debug, Default)]
pub struct Request {
    pub method: String,
    pub url: String,
    pub headers: Pairs,
    pub body: Option<Vec<u8>>,
    pub service: Option<String>,
    pub follow_redirects: bool,
    pub timeout: Option<Duration>,
    pub discard_body: bool,
}

/// The answer to a [`Request`].
#[derive(Clone, Debug, Default)]
pub struct Reply {
    pub call: u32,
    pub status: u16,
    pub headers: Pairs,
    pub body: Vec<u8>,
    pub url: String,
}

/// How much a log line matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Debug,
    Info,
    Warning,
    Error,
}

/// The kinds of file that a TCK declares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AssetKind {
    Schema,
    Testdata,
}

/// A check that a component made itself.
#[derive(Clone, Debug)]
pub struct Finding {
    pub name: String,
    pub passed: bool,
    pub soft: bool,
    pub message: String,
    pub expected: Option<Value>,
    pub actual: Option<Value>,
}

/// One turn of a loop.
#[derive(Clone, Debug)]
pub struct Each {
    pub item: Value,
    pub index: u32,
}

/// What a wrapper learns of its step.
#[derive(Clone, Debug)]
pub struct StepResult {
    pub output: Arc<Value>,
    pub status: Option<u16>,
    pub duration_ms: f64,
}

/// What a mock answers.
#[derive(Clone, Debug)]
pub struct MockReply {
    pub status: u16,
    pub headers: Pairs,
    pub body: Value,
}

/// Where a mock's reply comes from.
#[derive(Clone, Debug)]
pub enum Responder {
    Fixed(MockReply),
    /// From the component's `answer` export.
    Computed {
        tag: String,
        timeout: Duration,
    },
}

/// A mock to register.
#[derive(Clone, Debug)]
pub struct Route {
    pub method: String,
    pub path: String,
    pub key_header: Option<String>,
    pub listen: bool,
    pub responder: Responder,
}

/// How to reach a mock.
#[derive(Clone, Debug)]
pub struct MockAddress {
    pub base_url: String,
    pub url: String,
    pub key_header: Option<String>,
    pub key: String,
}

/// A call that a mock received.
#[derive(Clone, Debug, Default)]
pub struct InboundCall {
    pub method: String,
    pub path: String,
    pub headers: Pairs,
    pub query: Pairs,
    pub body: Value,
}

/// A call from the log of a mock.
#[derive(Clone, Debug)]
pub struct LoggedCall {
    pub call: InboundCall,
    /// Why it was turned away.
    pub refused: Option<String>,
}

/// A call that a step waits for.
#[derive(Clone, Debug)]
pub struct ExpectedCall {
    pub method: String,
    pub path: String,
    pub timeout: Duration,
    pub offer: Option<Value>,
    pub action: Option<Value>,
}

/// The call that ended a wait.
#[derive(Clone, Debug)]
pub struct Arrival {
    pub call: InboundCall,
    pub waited_ms: u64,
}

/// How a [`Question`] is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presentation {
    Dropdown,
    CatalogOffers,
}

/// One answer to a [`Question`].
#[derive(Clone, Debug)]
pub struct Choice {
    pub id: String,
    pub label: String,
    pub description: Option<String>,
    pub details: Value,
}

/// A choice put to the operator.
#[derive(Clone, Debug)]
pub struct Question {
    pub presentation: Presentation,
    pub choices: Vec<Choice>,
    pub timeout: Duration,
    pub action: Option<Value>,
}

/// A step's output.
#[derive(Clone, Debug, PartialEq)]
pub enum Output {
    Value(Value),
    /// The body of the outcome's call, which the host decodes.
    ReplyBody,
}

/// What a step that did not fail returned.
#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    pub output: Output,
    /// The number of the call that checks should see. It is unchecked: the step may have made no such call.
    pub call: Option<u32>,
    /// Only ever set by a built-in component.
    pub status: Option<u16>,
}

/// One use of an extension's key in a TCK.
#[derive(Clone, Debug)]
pub struct WrittenKey {
    pub place: KeyPlace,
    pub name: String,
    pub value: Value,
}

/// A fault in a [`WrittenKey`].
#[derive(Clone, Debug, PartialEq)]
pub struct KeyFinding {
    /// A valid position among the keys that were checked.
    pub key: usize,
    pub warning: bool,
    pub message: String,
}

/// What a pause withdrew, or a resume restored.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Changes {
    pub done: Vec<String>,
    /// Ids, each with the reason.
    pub failed: Vec<(String, String)>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum SchemaSource {
    Inline(Value),
    OfApi { api: String, pointer: String },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    pub pointer: String,
    pub keyword: String,
    pub schema_location: String,
    pub message: String,
    pub received: String,
}
