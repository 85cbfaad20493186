//! The life of one step: its start, its deadline and its end are each reported once, however it ends.

use std::sync::Arc;

use futures::future::{self, BoxFuture};
use testlab_contract::{Failure, Origin, code};
use testlab_events::{Check, Event, StepOutcome, Verdict};

use crate::blame::End;
use crate::frame::Frame;
use crate::invoke::{ActionResult, BoundStep, run_layer};
use crate::output;
use crate::parameters::{Parameters, mask_secret_literals};

/// Reports the step as skipped if its condition is false.
pub(crate) fn skip_if_unwanted(frame: &Frame) -> bool {
    if frame.is_wanted() {
        return false;
    }
    mask_secret_literals(frame.step(), &frame.context().masker);
    let inputs = Parameters::recorded(frame.step(), Parameters::resolve(frame).ok().as_ref());
    frame.context().recorder.emit(Event::StepSkipped { step: Arc::clone(&frame.about), inputs });
    frame.note_end(End::Skipped);
    true
}

/// Runs the step, unless `interruption` gives a failure first.
pub(crate) fn run<'a>(
    frame: &'a Arc<Frame>,
    interruption: impl Future<Output = Failure> + Send + 'a,
) -> BoxFuture<'a, StepOutcome> {
    Box::pin(async move {
        let parameters = Parameters::resolve(frame);
        let inputs = Parameters::recorded(frame.step(), parameters.as_ref().ok());
        frame.context().recorder.emit(Event::StepStarted { step: Arc::clone(&frame.about), inputs });
        let mut ending = Ending { frame, outcome: None };
        let result = tokio::select! {
            biased;
            result = perform(frame, parameters) => result,
            failure = deadline(frame) => Err(failure),
            failure = interruption => Err(failure),
        };

        let mut checks: Vec<Check> = frame.gathered.lock().drain(..).map(|gathered| gathered.check).collect();
        let outcome = match result {
            Ok((result, own_checks)) => {
                checks.extend(own_checks);
                StepOutcome {
                    output: Some(result.output),
                    checks,
                    failure: None,
                    call: result.call.map(|call| call.number),
                }
            }
            Err(failure) => StepOutcome { checks, failure: Some(failure), ..StepOutcome::default() },
        };
        frame.note_end(if outcome.verdict() == Verdict::Failed { End::Failed(origin(&outcome)) } else { End::Passed });
        ending.outcome = Some(outcome.clone());
        outcome
    })
}

/// Whose fault a failed step is.
pub(crate) fn origin(outcome: &StepOutcome) -> Origin {
    outcome.failure.as_ref().map_or(Origin::Sut, |failure| failure.origin)
}

/// Reports the step's end when dropped, so that a nested step has one even if the step around it is cut short.
struct Ending<'a> {
    frame: &'a Frame,
    outcome: Option<StepOutcome>,
}

impl Drop for Ending<'_> {
    fn drop(&mut self) {
        let outcome = self.outcome.take().unwrap_or_else(|| StepOutcome {
            failure: Some(Failure::sut("the step around this one ended first")),
            ..StepOutcome::default()
        });
        output::hide_returns_in_every_reply(self.frame);
        self.frame.context().recorder.emit(Event::StepFinished { step: Arc::clone(&self.frame.about), outcome });
    }
}

async fn deadline(frame: &Frame) -> Failure {
    let Some(timeout) = frame.step().timeout else { return future::pending().await };
    frame.lane.sleep(timeout).await;
    let message = format!("the step did not end within its `timeout_s` of {} s", timeout.as_secs_f64());
    Failure::sut(message).with_code(code::STEP_TIMEOUT)
}

async fn perform(
    frame: &Arc<Frame>,
    parameters: Result<Parameters, Failure>,
) -> Result<(ActionResult, Vec<Check>), Failure> {
    let action = frame.step().action.clone()?;
    let bound = Arc::new(BoundStep { parameters: parameters?.bind(frame, &action)?, action });
    let result = run_layer(Arc::clone(frame), Arc::clone(&bound), 0).await?;
    let checks = output::check_and_publish(frame, &bound, &result).await?;
    Ok((result, checks))
}
