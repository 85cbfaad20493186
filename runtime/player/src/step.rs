//! The life of one step: its start, its deadline and its end are each reported once, however it ends.

use std::sync::Arc;

use futures::future::{self, BoxFuture};
use testlab_contract::{Failure, Nesting, Origin, code};
use testlab_events::{CaveatKind, Check, Doubt, Event, Location, Remark, StepOutcome, Verdict};

use crate::blame::{End, blame_binding};
use crate::control::Stop;
use crate::coverage::{Gap, Naming};
use crate::frame::Frame;
use crate::gathered::Findings;
use crate::invoke::{ActionResult, BoundStep, run_layer};
use crate::off_runtime::{is_large, off_runtime_if};
use crate::output;
use crate::parameters::{Parameters, mask_secret_literals};

/// Reports the step as skipped if its condition is false.
pub(crate) fn skip_if_unwanted(frame: &Frame) -> bool {
    if frame.is_wanted() {
        return false;
    }
    mask_secret_literals(frame.step(), &frame.context().masker);
    let (context, step, label) = (frame.context(), frame.step(), &frame.about.label);
    let inputs = Parameters::recorded(step, Parameters::resolve(frame).ok().as_ref());
    context.recorder.emit(Event::StepSkipped { step: Arc::clone(&frame.about), inputs });
    frame.note_end(End::Skipped);
    let naming = Naming { every_step_counts: false, ..frame.naming() };
    context
        .tally
        .add_gaps(frame.about.test.index, naming.gap_of_steps([step], || format!("the `if` of `{label}` skipped it")));
    if step.check_count() > 0 || step.may_add_checks() {
        context.recorder.remark(Remark::Caveat(CaveatKind::Incomplete, label.clone()));
    }
    true
}

pub(crate) struct Ended {
    pub outcome: StepOutcome,
    pub doubts: Vec<Doubt>,
    pub gaps: Vec<Gap>,
    /// Where its error arose.
    pub failed_at: Option<Location>,
}

/// Runs the step, unless `interruption` gives a failure first.
pub(crate) fn run<'a>(
    frame: &'a Arc<Frame>,
    interruption: impl Future<Output = Failure> + Send + 'a,
) -> BoxFuture<'a, Ended> {
    Box::pin(async move {
        let strand = &frame.scope.strand;
        // A replay waits for nothing, and must still let signals and its deadline through.
        tokio::task::coop::consume_budget().await;
        strand.step_on().await;
        let turned_away = frame.context().masker.turned_away();
        let parameters = Parameters::resolve(frame);
        let shows_values = !frame.context().plays_a_mutant();
        let inputs = shows_values.then(|| Parameters::recorded(frame.step(), parameters.as_ref().ok())).flatten();
        let recorder = &frame.context().recorder;
        recorder.emit(Event::StepStarted { step: Arc::clone(&frame.about), inputs });
        let mut ending = Ending { frame: Arc::clone(frame), outcome: None };
        let execution = strand.begin();
        let cut = |failure| {
            execution.was_cut(&failure);
            Err(failure)
        };
        let result = tokio::select! {
            biased;
            result = execution.of(perform(frame, parameters)) => result,
            failure = strand.countdown(deadline(frame)) => cut(failure),
            failure = interruption => cut(failure),
        };
        strand.step_on().await;

        let has_masked_all = frame.context().masker.turned_away() == turned_away;
        let mut ended = conclude(frame, if has_masked_all { result } else { Err(too_many_secrets()) });
        if let Some(misbinding) = frame.calls.lock().misbinding.take() {
            blame_binding(&mut ended.outcome, misbinding);
        }
        let Ended { outcome, doubts, gaps, failed_at } = &ended;
        frame.note_end(if outcome.verdict() == Verdict::Failed { End::Failed(origin(outcome)) } else { End::Passed });
        if frame.about.parent.is_none() && (failed_at.is_some() || !doubts.is_empty()) {
            let (step, doubts, failed_at) = (Arc::clone(&frame.about), doubts.clone(), failed_at.clone());
            let left_incomplete = if failed_at.is_some() { Gap::ids(gaps) } else { Vec::new() };
            recorder.remark(Remark::Step { step, doubts, failed_at, left_incomplete });
        }
        let output = outcome.output.clone().filter(|_| shows_values);
        ending.outcome = Some(StepOutcome { output, ..outcome.clone() });
        // The record of a top-level step masks and writes its whole output.
        let is_long = frame.about.parent.is_none() && outcome.output.as_deref().is_some_and(is_large);
        let recorded = off_runtime_if(is_long, move || {
            drop(ending);
            Ok(())
        });
        if let Err(crash) = recorded.await {
            frame.context().controller().stop(Stop::Unrecorded(crash.message));
        }
        ended
    })
}

fn conclude(frame: &Frame, result: Result<(ActionResult, Vec<Check>), Failure>) -> Ended {
    let (step, label) = (frame.step(), &frame.about.label);
    let mut gathered = std::mem::take(&mut *frame.gathered.lock());
    let nested_failure = gathered.nested_failure.take();
    let answering = step.nested.iter().filter(|list| list.nesting == Nesting::Answer).flat_map(|list| &list.steps);
    let naming = Naming { every_step_counts: false, ..frame.naming() };
    frame
        .context()
        .tally
        .await_call(&frame.about, naming.gap_of_steps(answering, || format!("the mock of `{label}` was never called")));
    let Findings { mut checks, doubts, mut gaps } = gathered.finish(step, result.is_err(), frame.naming(), label);
    match result {
        Ok((result, own_checks)) => {
            checks.extend(own_checks);
            let call = result.call.map(|call| call.number);
            let outcome = StepOutcome { output: Some(result.output), checks, failure: None, call };
            Ended { outcome, doubts, gaps, failed_at: None }
        }
        Err(failure) => {
            gaps.extend(frame.naming().gap_of_checks(step, || format!("`{label}` ended in an error")));
            let passed_on = nested_failure.filter(|(message, _)| failure.message.contains(message));
            let failed_at = passed_on.and_then(|(_, source)| source).or_else(|| frame.quoted_source());
            Ended {
                outcome: StepOutcome { checks, failure: Some(failure), ..StepOutcome::default() },
                doubts,
                gaps,
                failed_at,
            }
        }
    }
}

fn too_many_secrets() -> Failure {
    let message = "the run has met more secret text than can be masked; hide smaller values, or split the TCK";
    Failure::authoring(message).with_code(code::LIMIT_EXCEEDED)
}

/// Whose fault a failed step is.
pub(crate) fn origin(outcome: &StepOutcome) -> Origin {
    outcome.failure.as_ref().map_or(Origin::Sut, |failure| failure.origin)
}

/// Reports the step's end when dropped, so that a nested step has one even if the step around it is cut short.
struct Ending {
    frame: Arc<Frame>,
    outcome: Option<StepOutcome>,
}

impl Drop for Ending {
    fn drop(&mut self) {
        let outcome = self.outcome.take().unwrap_or_else(|| StepOutcome {
            failure: Some(Failure::sut("the step around this one ended first")),
            ..StepOutcome::default()
        });
        output::hide_returns_in_every_reply(&self.frame);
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
    // A stranger's contract may hold any pattern.
    let is_built_in =
        action.extension.is_built_in() && frame.step().wrappers.iter().all(|it| it.extension.is_built_in());
    let binding = Arc::clone(frame);
    let bind = move || Ok(Arc::new(BoundStep { parameters: parameters?.bind(&binding, &action)?, action }));
    let bound = off_runtime_if(!is_built_in, bind).await?;
    let result = run_layer(Arc::clone(frame), Arc::clone(&bound), 0).await?;
    frame.scope.strand.step_on().await;
    let checks = output::check_and_publish(frame, &bound, &result).await?;
    Ok((result, checks))
}
