use std::sync::Arc;
use std::time::Duration;

use serde_json::json;
use testlab_contract::{Failure, code};
use tokio::time::Instant;

use crate::Arrival;
use crate::listener::Listener;
use crate::route::RouteId;

/// A wait for one call. It is open until it is dropped.
pub struct Wait {
    listener: Arc<Listener>,
    expected: RouteId,
    timeout: Duration,
    waited: Duration,
}

impl Wait {
    pub(crate) fn begin(listener: Arc<Listener>, expected: RouteId, timeout: Duration) -> Self {
        listener.begin_wait();
        Self { listener, expected, timeout, waited: Duration::ZERO }
    }

    /// The call that ends the wait, refused or not, or the failure for a timeout.
    ///
    /// The clock runs only while this future lives: drop it to suspend the wait, and call this again to go on.
    pub async fn arrival(&mut self) -> Result<Arrival, Failure> {
        let remaining = self.remaining();
        let clock = RunningClock { since: Instant::now(), total: &mut self.waited };
        let arrival = tokio::time::timeout(remaining, self.listener.collect()).await;
        drop(clock);
        arrival.map_err(|_| self.timed_out())
    }

    pub fn waited(&self) -> Duration {
        self.waited
    }

    pub fn remaining(&self) -> Duration {
        self.timeout.saturating_sub(self.waited)
    }

    /// The failure that `arrival` amounts to, if it was refused.
    pub fn refusal(&self, arrival: &Arrival) -> Option<Failure> {
        let reason = arrival.refused.as_ref()?;
        let RouteId { method, path } = &self.expected;
        let waited_ms = u64::try_from(self.waited.as_millis()).unwrap_or(u64::MAX);
        let context = json!({"reason": reason, "expected": {"method": method, "path": path}, "waited_ms": waited_ms});
        let failure = Failure::sut(format!("the call that came for the mock {} was refused: {reason}", self.expected));
        Some(failure.with_code(code::MOCK_CALL_REFUSED).with_context(context))
    }

    fn timed_out(&self) -> Failure {
        let hint = match self.listener.take_unseen_refusals() {
            Some((count, reason)) => format!("Calls that were refused: {count}, the last because {reason}"),
            None => "Check that the caller can reach the mock's URL, or raise `timeout_s`".to_owned(),
        };
        Failure::sut(format!("timed out: no call reached the mock {} within {:?}. {hint}", self.expected, self.timeout))
    }
}

impl Drop for Wait {
    fn drop(&mut self) {
        self.listener.end_wait();
    }
}

/// Adds the time that it lived to `total`.
struct RunningClock<'a> {
    since: Instant,
    total: &'a mut Duration,
}

impl Drop for RunningClock<'_> {
    fn drop(&mut self) {
        *self.total += self.since.elapsed();
    }
}
