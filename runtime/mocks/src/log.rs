//! The calls that each mock of a run got.

use std::collections::HashMap;

use testlab_contract::{Failure, code};

use crate::InboundCall;
use crate::route::RouteId;

/// What the logs of one run may take together.
const MOST_BYTES: usize = 32 << 20;
/// What a call counts for, besides its texts.
const CALL_BYTES: usize = 512;

#[derive(Clone, Debug, PartialEq)]
pub struct LoggedCall {
    pub call: InboundCall,
    /// Why the call was turned away, if it was.
    pub refused: Option<String>,
}

#[derive(Default)]
pub(crate) struct Logs {
    by_mock: HashMap<RouteId, Log>,
    bytes: usize,
}

#[derive(Default)]
struct Log {
    calls: Vec<LoggedCall>,
    bytes: usize,
    has_lost_a_call: bool,
}

impl Logs {
    /// A mock that is registered again starts afresh, so that a call meant for an earlier test is not counted.
    pub fn restart(&mut self, mock: RouteId) {
        self.bytes -= self.by_mock.insert(mock, Log::default()).map_or(0, |earlier| earlier.bytes);
    }

    /// `body_bytes` is about what the call's body takes in memory.
    pub fn add(&mut self, mock: &RouteId, call: &InboundCall, body_bytes: usize, refused: Option<&str>) {
        let Some(log) = self.by_mock.get_mut(mock).filter(|log| !log.has_lost_a_call) else { return };
        let pairs = call.headers.iter().chain(&call.query);
        let bytes = CALL_BYTES + body_bytes + pairs.map(|(name, value)| 64 + name.len() + value.len()).sum::<usize>();
        if self.bytes + bytes > MOST_BYTES {
            self.bytes -= std::mem::replace(log, Log { has_lost_a_call: true, ..Log::default() }).bytes;
            return;
        }
        (self.bytes, log.bytes) = (self.bytes + bytes, log.bytes + bytes);
        log.calls.push(LoggedCall { call: call.clone(), refused: refused.map(str::to_owned) });
    }

    /// The mocks that have this path.
    pub fn at(&self, path: &str) -> Vec<RouteId> {
        self.by_mock.keys().filter(|mock| mock.path == path).cloned().collect()
    }

    /// `None` if there is no such mock. A log that lacks a call is a failure, so that no count is ever too low.
    pub fn of(&self, mock: &RouteId) -> Option<Result<Vec<LoggedCall>, Failure>> {
        let log = self.by_mock.get(mock)?;
        let message = format!("the calls to the mock {mock} cannot be listed: a run keeps {MOST_BYTES} bytes of calls");
        Some(if log.has_lost_a_call {
            Err(Failure::sut(message).with_code(code::LIMIT_EXCEEDED))
        } else {
            Ok(log.calls.clone())
        })
    }
}
