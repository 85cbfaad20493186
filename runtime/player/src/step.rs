//! One step, from resolving its parameters to publishing its returns.

use std::borrow::Cow;
use std::sync::Arc;

use futures::future::{self, BoxFuture};
use serde_json::Value;
use testlab_contract::{Failure, Need, Origin, code};
use testlab_events::{Check, Event, StepOutcome, Verdict};
use testlab_language::{OutputFields, Response, Subject};
use testlab_mask::Source;

use crate::blame::End;
use crate::checks;
use crate::frame::Frame;
use crate::invoke::{Acted, Bound, act};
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
            Ok((acted, own_checks)) => {
                checks.extend(own_checks);
                StepOutcome {
                    output: Some(acted.output),
                    checks,
                    failure: None,
                    call: acted.call.map(|call| call.number),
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
        hide_returns_in_every_reply(self.frame);
        self.frame.context().recorder.emit(Event::StepFinished { step: Arc::clone(&self.frame.about), outcome });
    }
}

async fn deadline(frame: &Frame) -> Failure {
    let Some(timeout) = frame.step().timeout else { return future::pending().await };
    frame.lane.sleep(timeout).await;
    let message = format!("the step did not end within its `timeout_s` of {} s", timeout.as_secs_f64());
    Failure::sut(message).with_code(code::STEP_TIMEOUT)
}

async fn perform(frame: &Arc<Frame>, parameters: Result<Parameters, Failure>) -> Result<(Acted, Vec<Check>), Failure> {
    let action = frame.step().action.clone()?;
    let bound = Arc::new(Bound { parameters: parameters?.bind(frame, &action)?, action });
    let acted = act(Arc::clone(frame), Arc::clone(&bound), 0).await?;

    let (contract, built_in) = (bound.action.contract(), bound.action.extension.is_built_in());
    let subject = subject(frame, &bound, built_in, &acted);
    learn_secrets(frame, &bound, &subject);
    if built_in {
        frame.scope.store.lock().publish_output(&acted.output, &OutputFields::of(&contract.output))?;
    }
    let checks = checks::evaluate(frame, &bound.action, &subject).await?;
    if !acted.output.is_null() {
        publish_returns(frame, &subject, built_in)?;
    }
    Ok((acted, checks))
}

fn subject(frame: &Frame, bound: &Bound, built_in: bool, acted: &Acted) -> Subject {
    let is_read = !(frame.step().checks.is_empty() && frame.step().returns.is_empty());
    let call = acted.call.as_ref().filter(|_| is_read);
    let mut response = call.map(|call| call.response());
    let network = &frame.context().network;
    if let Some(response) = &mut response
        && bound.action.contract().needs.contains(&Need::Credentials)
        && network.is_strict()
        && let Cow::Owned(body) = network.vault().scrub(&response.body)
    {
        // The reply holds the tokens that the step's output has only as handles.
        response.body = Arc::new(body);
    }
    if let Some(status_code) = acted.status {
        let (headers, body) = (Arc::new(Value::Object(Default::default())), Arc::clone(&acted.output));
        response.get_or_insert(Response { status_code, headers, body, duration_ms: 0.0 }).status_code = status_code;
    }
    Subject {
        output: Arc::clone(&acted.output),
        request: call.map(|call| call.request(&bound.parameters.step)),
        response,
        output_is_reply_body: bound.action.contract().output_is_reply_body,
        untrusted_output: !built_in,
    }
}

fn learn_secrets(frame: &Frame, bound: &Bound, subject: &Subject) {
    let (masker, contract, output) = (&frame.context().masker, bound.action.contract(), &*subject.output);
    masker.learn(output);
    for secret in contract.secret_outputs.iter().filter_map(|name| output.get(name)) {
        masker.add_value(secret, Source::Revealable);
    }
    let mut encoded = contract.parameters.iter().filter(|(_, parameter)| parameter.encoded_in_output);
    if encoded.any(|(name, _)| masker.contains_secret(&bound.parameters.step[name])) {
        masker.add_value(output, Source::Hidden);
    }
    for entry in &frame.step().returns {
        match entry.hidden {
            Some(true) => masker.add_value(&subject.lookup(&entry.name), Source::Hidden),
            Some(false) => masker.reveal(&subject.lookup(&entry.name)),
            None => {}
        }
    }
}

/// An earlier attempt, or a step that then failed, may have received what a hidden return names.
fn hide_returns_in_every_reply(frame: &Frame) {
    for hidden in frame.step().returns.iter().filter(|entry| entry.hidden == Some(true)) {
        for call in frame.calls.lock().kept() {
            let subject =
                Subject { output: call.reply.decoded(), response: Some(call.response()), ..Subject::default() };
            let is_whole_reply = ["value", "response_body"].contains(&hidden.name.as_str());
            if !is_whole_reply || frame.step().contract().is_some_and(|contract| contract.output_is_reply_body) {
                frame.context().masker.add_value(&subject.lookup(&hidden.name), Source::Hidden);
            }
        }
    }
}

fn publish_returns(frame: &Frame, subject: &Subject, bare: bool) -> Result<(), Failure> {
    let prefix = if frame.scope.answering { "*.process" } else { frame.about.phase.as_str() };
    let mut store = frame.scope.store.lock();
    frame.step().returns.iter().try_for_each(|entry| {
        store.publish_return(prefix, frame.about.id.as_deref(), &entry.name, subject.lookup(&entry.name), bare)
    })
}
