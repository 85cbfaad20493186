//! One mock: what it is registered with, and how it comes by its reply.

use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use axum::http::{Method, StatusCode};
use percent_encoding::percent_decode_str;
use testlab_contract::Failure;
use tokio::sync::Semaphore;

use crate::reply::{Encoded, header_name};
use crate::{InboundCall, MockReply};

/// Each computed answer has a sandbox of its own, so callers must not be able to start any number of them.
const CONCURRENT_ANSWERS: usize = 16;

/// Computes the reply to one call.
pub type Answer =
    Arc<dyn Fn(InboundCall) -> Pin<Box<dyn Future<Output = Result<MockReply, Failure>> + Send>> + Send + Sync>;

pub struct Route {
    pub method: String,
    /// An exact path that starts with `/`.
    pub path: String,
    /// The header that must carry the run's key. `None` makes the mock public.
    pub key_header: Option<String>,
    /// Keeps a call for [`RunMocks::wait`](crate::RunMocks::wait). A computed mock that does not listen stands in for a
    /// service with state, and answers one call at a time.
    pub listen: bool,
    pub responder: Responder,
}

pub enum Responder {
    Fixed(MockReply),
    /// A failure or a timeout is answered with status 500 and its message.
    Computed {
        answer: Answer,
        timeout_s: f64,
    },
}

/// How a mock is called.
#[derive(Clone, Debug, PartialEq)]
pub struct Address {
    pub base_url: String,
    pub url: String,
    pub key_header: Option<String>,
    /// Empty for a public mock.
    pub key: String,
}

/// The method in upper case and the decoded path, by which a run finds a mock.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct RouteId {
    pub method: String,
    pub path: String,
}

impl RouteId {
    pub fn new(method: &str, path: &str) -> Self {
        Self { method: method.to_ascii_uppercase(), path: percent_decode_str(path).decode_utf8_lossy().into_owned() }
    }

    pub fn of(call: &InboundCall) -> Self {
        Self { method: call.method.clone(), path: call.path.clone() }
    }
}

impl std::fmt::Display for RouteId {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{} {}", self.method, self.path)
    }
}

/// A route that passed validation.
pub(crate) struct Mock {
    pub key_header: Option<String>,
    /// Roughly what it keeps in memory.
    pub size: usize,
    replier: Replier,
}

enum Replier {
    Fixed(Encoded),
    Computed { answer: Answer, timeout: Duration, turns: Semaphore },
}

impl Mock {
    pub fn new(route: Route) -> Result<Self, Failure> {
        let Route { method, path, key_header, listen, responder } = route;
        if Method::from_bytes(method.as_bytes()).is_err() {
            return Err(Failure::authoring(format!("`{method}` is not an HTTP method. Write one such as GET or POST")));
        }
        if !path.starts_with('/') || path.contains(['?', '#']) {
            return Err(Failure::authoring(format!(
                "a mock's path must start with `/` and have no `?` or `#`, unlike `{path}`"
            )));
        }
        key_header.as_deref().map(header_name).transpose()?;
        let replier = match responder {
            Responder::Fixed(reply) => Replier::Fixed(Encoded::new(reply)?),
            Responder::Computed { answer, timeout_s } => {
                let turns = Semaphore::new(if listen { CONCURRENT_ANSWERS } else { 1 });
                Replier::Computed { answer, timeout: positive_duration(timeout_s)?, turns }
            }
        };
        let reply_size = if let Replier::Fixed(reply) = &replier { reply.size() } else { 0 };
        let size =
            size_of::<Self>() + method.len() + path.len() + key_header.as_ref().map_or(0, String::len) + reply_size;
        Ok(Self { key_header, size, replier })
    }

    pub async fn reply_to(&self, call: &InboundCall) -> Encoded {
        let (answer, timeout, turns) = match &self.replier {
            Replier::Fixed(reply) => return reply.clone(),
            Replier::Computed { answer, timeout, turns } => (answer, *timeout, turns),
        };
        let computing = async {
            let _turn = turns.acquire().await;
            Encoded::new(answer(call.clone()).await?)
        };
        let detail = match tokio::time::timeout(timeout, computing).await {
            Ok(Ok(reply)) => return reply,
            Ok(Err(failure)) => format!("the mock could not compute its reply: {failure}"),
            Err(_) => format!("the mock did not compute its reply within {timeout:?}"),
        };
        Encoded::error(StatusCode::INTERNAL_SERVER_ERROR, detail)
    }
}

pub(crate) fn positive_duration(seconds: f64) -> Result<Duration, Failure> {
    if seconds > 0.0 {
        Ok(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
    } else {
        Err(Failure::authoring(format!("a timeout must be above 0 seconds, not {seconds}")))
    }
}
