//! Whoever answers a run's questions.

use futures::future::{self, BoxFuture};
use serde_json::Value;
use testlab_events::{Endpoint, Selection, StepRef};

pub enum Answer {
    /// The position of an option.
    Chosen(usize),
    /// No answer will come, for this reason. The step fails and the run is cancelled.
    Cancel(String),
}

pub trait Operator: Send + Sync {
    /// Opens a question. It is called before the question is announced, and the future is polled after. The future
    /// is dropped if the step's time runs out. `selection` is not masked.
    fn ask(&self, step: &StepRef, selection: &Selection) -> BoxFuture<'static, Answer>;

    /// Hears of a wait before it is announced. `call` describes it, and the result is dropped when the wait ends.
    fn expect(&self, step: &StepRef, call: &dyn Fn() -> AwaitedCall) -> Box<dyn Send> {
        let _ = (step, call);
        Box::new(())
    }
}

/// What it takes to make the call that a step waits for.
#[non_exhaustive]
pub struct AwaitedCall {
    pub endpoint: Endpoint,
    /// The header that the mock asks for, and the run's key, which is not masked. `None` if the mock is public, or if
    /// the call must come through a data plane.
    pub key: Option<(String, String)>,
    /// Those of the waiting step.
    pub checks: Vec<WrittenCheck>,
}

#[non_exhaustive]
pub struct WrittenCheck {
    pub uses: String,
    pub name: Option<String>,
    /// Resolved as far as it can be, and masked.
    pub with: Value,
}

/// Cancels the run at its first question.
pub struct NoOperator;

impl Operator for NoOperator {
    fn ask(&self, step: &StepRef, _: &Selection) -> BoxFuture<'static, Answer> {
        let reason = format!("the step `{}` offers a choice, and this run has no operator to ask", step.step_id());
        Box::pin(future::ready(Answer::Cancel(reason)))
    }
}
