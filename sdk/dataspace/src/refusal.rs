use testlab_sdk::http::{Reply, Request};
use testlab_sdk::prelude::*;

use crate::jsonld::listed;

const LONGEST_QUOTE: usize = 500;

/// The result of a call. The caller may retry after the inner error, or blame it on someone. The outer error is the
/// host's, such as a denial, and ends the step.
pub type Answer<T> = Result<Result<T, Refusal>>;

/// A call that got no usable reply.
#[derive(Clone, Debug)]
pub struct Refusal {
    /// The reply's status; 0 if there was no reply, or one that succeeded and could not be read.
    pub status: u16,
    /// What was asked and what came of it.
    pub message: String,
}

impl Refusal {
    /// Sends `request`. A reply of any status is `Ok`; getting no reply is a `Refusal`.
    pub fn send(request: &Request) -> Answer<Reply> {
        match request.send() {
            Ok(reply) => Ok(Ok(reply)),
            Err(failure) if failure.code == code::TRANSPORT_FAILED => {
                Ok(Err(Self { status: 0, message: failure.message }))
            }
            Err(failure) => Err(failure),
        }
    }

    /// For a reply whose status is not the one wanted. It quotes a connector's or a registry's own reason.
    pub fn of_status(reply: &Reply) -> Self {
        let body = reply.json::<Value>().unwrap_or_default();
        let errors = listed(body.get("messages").unwrap_or(&body));
        let reason = errors.iter().find_map(|error| error.get("message").or_else(|| error.get("text"))?.as_str());
        let quote = reason.filter(|text| text.len() <= LONGEST_QUOTE).map(|text| format!(": {text}"));
        let message = format!("{} answered {}{}", reply.url, reply.status, quote.unwrap_or_default());
        Self { status: reply.status, message }
    }

    /// For a reply whose body is not `wanted`, such as "a JSON object".
    pub fn of_body(reply: &Reply, wanted: &str) -> Self {
        Self { status: 0, message: format!("{} answered {}, but not with {wanted}", reply.url, reply.status) }
    }

    /// The failure to do `task`, such as "read the catalog", as the fault of `origin`.
    pub fn blame(self, origin: Origin, task: &str) -> Failure {
        Failure::new(origin, format!("could not {task}: {}", self.message))
    }

    /// The failure to do `task`, as a connector's fault. Status 401 or 403 is the engine's fault instead, since it
    /// means that the player's key for its connector is wrong.
    pub fn blame_connector(self, task: &str) -> Failure {
        if matches!(self.status, 401 | 403) {
            let remedy = "check the connector's `api_key` and `api_key_header`";
            return Failure::engine(format!("could not {task}: {}; {remedy}", self.message));
        }
        self.blame(Origin::Connector, task)
    }
}

/// A reply's body as JSON if it is that, whatever its content type, and else as text.
pub fn json_or_text(reply: &Reply) -> Value {
    reply.json().unwrap_or_else(|_| reply.text().into())
}
