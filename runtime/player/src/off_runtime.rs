//! Keeps patterns, schemas and large values from holding up mocks, timers, signals and other runs.

use serde_json::Value;
use testlab_contract::Failure;
use testlab_language::{Interest, size_within};

/// Plain work on a smaller value takes about as long as handing it to another thread.
const SMALL_BYTES: u64 = 64 << 10;

pub(crate) fn is_large(value: &Value) -> bool {
    size_within(value, SMALL_BYTES).is_none()
}

/// Does `work` on a thread of its own if it `may_take_long`. That work ends soon after this future is dropped.
pub(crate) async fn off_runtime_if<T: Send + 'static>(
    may_take_long: bool,
    work: impl FnOnce() -> Result<T, Failure> + Send + 'static,
) -> Result<T, Failure> {
    if !may_take_long {
        return work();
    }
    let waiting = Waiting(Interest::default());
    let interest = waiting.0.clone();
    let done = tokio::task::spawn_blocking(move || interest.during(work)).await;
    done.unwrap_or_else(|crash| Err(Failure::engine(format!("evaluating the step crashed: {crash}"))))
}

struct Waiting(Interest);

impl Drop for Waiting {
    fn drop(&mut self) {
        self.0.lose();
    }
}
