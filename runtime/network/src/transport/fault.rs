//! Why there is no reply, and how that is told.

use std::error::Error;
use std::fmt::Display;
use std::io::{self, ErrorKind};
use std::iter::successors;

use serde_json::json;
use testlab_content::Undecodable;
use testlab_contract::{Failure, code};

use super::{Bounds, tls};

pub(super) enum Fault {
    Client(reqwest::Error),
    Scripted(io::Error),
    Silent,
    Endless,
    TooLarge,
    TooLargeOnceParsed,
    Undecodable(Undecodable),
    Other(Failure),
}

impl Fault {
    /// Whether no connection came about, though none was denied.
    pub fn is_absence(&self) -> bool {
        matches!(self, Self::Client(error) if (error.is_connect() || error.is_dns()) && cause::<Failure>(error).is_none())
    }

    /// `call` names the request.
    pub fn explain(self, bounds: Bounds, call: impl Display) -> Failure {
        let reason = match self {
            Self::Client(error) => match cause::<Failure>(&error) {
                Some(denial) => return denial.clone(),
                None => client_reason(&error),
            },
            Self::Other(failure) => return failure,
            Self::Scripted(error) => format!("no connection ({error})"),
            Self::Silent => format!("it timed out after {:?} of silence", bounds.silence),
            Self::Endless => format!("it timed out, as the reply had not ended after {:?}", bounds.body_time),
            Self::TooLarge | Self::Undecodable(Undecodable::TooLarge) => {
                return too_large(call, format!("has more than {} bytes", bounds.body_bytes), bounds);
            }
            Self::TooLargeOnceParsed => {
                let size = format!("would take more than {} bytes once parsed", bounds.parsed_bytes());
                return too_large(call, size, bounds);
            }
            Self::Undecodable(why) => format!("the reply {why}"),
        };
        transport_failure(call, reason)
    }
}

fn client_reason(error: &reqwest::Error) -> String {
    let root = root_cause(error);
    let is_tls = error.url().is_some_and(|url| url.scheme() == "https");
    // Some servers hang up instead of saying that they share no suite with the client.
    let hung_up = (is_tls && error.is_connect() && is_closed(error)).then_some(tls::OLD_SUITES);
    let remedy = cause(error).and_then(tls::remedy).or(hung_up).map(|remedy| format!(". {remedy}")).unwrap_or_default();
    match error {
        _ if error.is_dns() => format!("its host is not known ({root})"),
        _ if error.is_connect() => format!("no connection ({root}){remedy}"),
        _ => format!("{root}{remedy}"),
    }
}

fn too_large(call: impl Display, size: String, bounds: Bounds) -> Failure {
    Failure::sut(format!("the reply to {call} {size}. Raise the setting `limits.reply_bytes`"))
        .with_code(code::LIMIT_EXCEEDED)
        .with_context(json!({"limit": "limits.reply_bytes", "value": bounds.body_bytes}))
}

pub(crate) fn transport_failure(call: impl Display, reason: impl Display) -> Failure {
    Failure::sut(format!("{call} failed: {reason}")).with_code(code::TRANSPORT_FAILED)
}

/// Whether the other side closed the connection.
pub(super) fn is_closed(error: &reqwest::Error) -> bool {
    use ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof};
    [BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof].into_iter().any(|kind| has_kind(error, kind))
        || cause::<hyper::Error>(error)
            .is_some_and(|it| it.is_incomplete_message() || it.is_canceled() || it.is_closed())
}

pub(super) fn has_kind(error: &reqwest::Error, kind: ErrorKind) -> bool {
    causes(error).any(|cause| cause.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == kind))
}

fn cause<E: Error + 'static>(error: &reqwest::Error) -> Option<&E> {
    causes(error).find_map(|cause| cause.downcast_ref())
}

/// An I/O error's `source` would pass over the error that it wraps.
fn causes(error: &reqwest::Error) -> impl Iterator<Item = &(dyn Error + 'static)> {
    successors(error.source(), |&cause| match cause.downcast_ref::<io::Error>() {
        Some(error) => error.get_ref().map(|inner| inner as _),
        None => cause.source(),
    })
}

/// The innermost error's text. The outer errors only repeat the URL, whose query may be secret.
pub(super) fn root_cause(error: &reqwest::Error) -> String {
    causes(error).last().map_or_else(|| "the client gave no reason".to_owned(), ToString::to_string)
}
