//! What happens during a step.

use std::sync::Arc;

use indexmap::IndexMap;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use testlab_contract::{Failure, Via};

use crate::Component;

/// Headers or query parameters. Collect pairs with [`fields`] to keep repeated names.
pub type Fields = IndexMap<String, String>;

/// Gathers pairs, joining the values of a repeated name with a comma.
pub fn fields<N: Into<String>, V: AsRef<str>>(pairs: impl IntoIterator<Item = (N, V)>) -> Fields {
    let mut fields = Fields::new();
    for (name, value) in pairs {
        let joined = fields.entry(name.into()).and_modify(|joined| joined.push_str(", ")).or_default();
        joined.push_str(value.as_ref());
    }
    fields
}

#[derive(Clone, Debug, PartialEq)]
pub enum Activity {
    Call(Arc<Exchange>),
    /// The host refused something that a component asked for.
    Denied {
        component: Arc<Component>,
        /// What was asked for, such as `METHOD URL` or a variable's name.
        target: String,
        failure: Failure,
    },
    Listening(Endpoint),
    /// Comes again after a pause, with the time that is left.
    Waiting {
        listener: Endpoint,
        timeout_s: f64,
    },
    Suspended {
        listener: Endpoint,
        remaining_s: f64,
        waited_ms: u64,
    },
    Received {
        listener: Endpoint,
        call: Box<InboundCall>,
        waited_ms: u64,
    },
    /// Comes again after a pause, with the time that is left.
    Selecting {
        selection: Selection,
        timeout_s: f64,
    },
    Selected {
        option: Choice,
        waited_ms: u64,
    },
    /// A message that a component logged.
    Log {
        component: Arc<Component>,
        level: Level,
        text: String,
    },
    /// An event that a component defined and emitted.
    Custom {
        component: Arc<Component>,
        name: String,
        data: Arc<Value>,
    },
}

impl Activity {
    /// Whether someone may have to act on it before the step can end.
    pub(crate) fn concerns_operator(&self) -> bool {
        matches!(self, Self::Listening(_) | Self::Waiting { .. } | Self::Suspended { .. } | Self::Selecting { .. })
    }
}

/// One request that left the player, and its reply.
#[derive(Clone, Debug, PartialEq)]
pub struct Exchange {
    /// The number of the call within its step, from 1.
    pub index: u32,
    /// Who made it. `None` is the host, as when it fetches a token or a schema.
    pub component: Option<Arc<Component>>,
    pub started_at: Timestamp,
    pub request: Request,
    /// The reply, or why there was none.
    pub response: Result<Response, String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Request {
    pub method: String,
    /// With its query.
    pub url: String,
    pub headers: Fields,
    /// JSON as its value, anything else as text. The recorder cuts a long one.
    pub body: Option<Arc<Value>>,
}

impl Request {
    /// The parameters in the URL's query.
    pub fn params(&self) -> Fields {
        let query = self.url.split_once('?').map_or("", |(_, query)| query);
        fields(url::form_urlencoded::parse(query.as_bytes()))
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Response {
    pub status_code: u16,
    pub headers: Fields,
    /// As [`Request::body`].
    pub body: Option<Arc<Value>>,
    pub duration_ms: f64,
}

/// A mock at which the run expects a call.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Endpoint {
    pub method: String,
    pub url: String,
    pub path: String,
    pub via: Via,
    /// For a call through a data plane, the offer that the caller must negotiate.
    pub offer: Option<Arc<Value>>,
    /// What to tell the operator: `{label, description, recommendation, fields}`.
    pub action: Option<Arc<Value>>,
}

/// A call that reached a mock.
#[derive(Clone, Debug, PartialEq)]
pub struct InboundCall {
    pub method: String,
    pub path: String,
    pub headers: Fields,
    pub query_params: Fields,
    pub body: Option<Arc<Value>>,
    pub received_at: Timestamp,
    /// The status and body that the mock answered.
    pub response: Option<(u16, Arc<Value>)>,
    /// Why it was turned away.
    pub refused: Option<String>,
}

/// A question to the operator.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Selection {
    pub presentation: Presentation,
    pub options: Vec<Choice>,
    /// As [`Endpoint::action`].
    pub action: Option<Arc<Value>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Presentation {
    Dropdown,
    CatalogOffers,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Choice {
    pub id: String,
    pub label: String,
    pub description: Option<String>,
    pub details: Arc<Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    Debug,
    Info,
    Warning,
    Error,
}
