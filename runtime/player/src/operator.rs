//! Whoever answers a run's questions.

use futures::future::{self, BoxFuture};
use testlab_events::{Selection, StepRef};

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
}

/// Cancels the run at its first question.
pub struct NoOperator;

impl Operator for NoOperator {
    fn ask(&self, step: &StepRef, _: &Selection) -> BoxFuture<'static, Answer> {
        let reason = format!("the step `{}` offers a choice, and this run has no operator to ask", step.step_id());
        Box::pin(future::ready(Answer::Cancel(reason)))
    }
}
