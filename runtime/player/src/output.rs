//! What becomes of a step's output: its secrets are learned, its checks evaluated and its returns published.

use std::borrow::Cow;
use std::sync::Arc;

use serde_json::Value;
use testlab_contract::{CheckMode, Failure, Need};
use testlab_events::Check;
use testlab_language::{OutputFields, Readings, Response, Subject};
use testlab_mask::Source;

use crate::calls::{Call, body_of};
use crate::checks;
use crate::frame::Frame;
use crate::invoke::{ActionResult, BoundStep};
use crate::off_runtime::{is_large, off_runtime_if};

/// Evaluates the checks that the test wrote on the step, publishes the step's returns, and gives the checks.
pub(crate) async fn check_and_publish(
    frame: &Arc<Frame>,
    bound: &BoundStep,
    result: &ActionResult,
) -> Result<Vec<Check>, Failure> {
    let (contract, built_in) = (bound.action.contract(), bound.action.extension.is_built_in());
    let readings = Arc::new(readings(frame, bound, result));
    // The secrets of a reply were learned when it came.
    if !result.call.as_ref().is_some_and(|call| Arc::ptr_eq(&result.output, &body_of(&call.reply, frame.check_mode())))
    {
        let (masker, output) = (Arc::clone(&frame.context().masker), Arc::clone(&result.output));
        off_runtime_if(is_large(&output), move || {
            masker.learn(&output);
            Ok(())
        })
        .await?;
    }
    learn_secrets(frame, bound, &readings);
    if built_in {
        frame.scope.store.lock().publish_output(&result.output, &OutputFields::of(&contract.output))?;
    }
    let checks =
        checks::evaluate(frame, &bound.action, &readings, result.call.as_ref().map(|call| call.number)).await?;
    frame.scope.strand.step_on().await;
    if !result.output.is_null() {
        publish_returns(frame, &readings, built_in)?;
    }
    Ok(checks)
}

fn readings(frame: &Frame, bound: &BoundStep, result: &ActionResult) -> Readings {
    let is_read = !(frame.step().checks.is_empty() && frame.step().returns.is_empty());
    let call = result.call.as_deref().filter(|_| is_read);
    let plain = subject(frame, bound, result, call, frame.check_mode());
    let parsed = call.filter(|_| frame.check_mode() != CheckMode::Exact).and_then(|call| {
        let json = call.reply.parsed()?;
        let output = if Arc::ptr_eq(&result.output, &call.reply.decoded()) { json } else { Arc::clone(&result.output) };
        Some(subject(frame, bound, &ActionResult { output, ..result.clone() }, Some(call), CheckMode::Exact))
    });
    Readings { plain, parsed }
}

fn subject(frame: &Frame, bound: &BoundStep, result: &ActionResult, call: Option<&Call>, mode: CheckMode) -> Subject {
    let mut response = call.map(|call| call.response(mode));
    let network = &frame.context().network;
    if let Some(response) = &mut response
        && bound.action.contract().needs.contains(&Need::Credentials)
        && network.is_strict()
        && let Cow::Owned(body) = network.vault().scrub(&response.body)
    {
        // The step's output has handles in place of tokens, but the raw reply still holds the tokens themselves.
        response.body = Arc::new(body);
    }
    if let Some(status_code) = result.status {
        let (headers, body) = (Arc::new(Value::Object(Default::default())), Arc::clone(&result.output));
        response.get_or_insert(Response { status_code, headers, body, duration_ms: 0.0 }).status_code = status_code;
    }
    Subject {
        output: Arc::clone(&result.output),
        request: call.map(|call| call.request(&bound.parameters.step)),
        response,
        output_is_reply_body: bound.action.contract().output_is_reply_body,
        untrusted_output: !bound.action.extension.is_built_in(),
    }
}

fn learn_secrets(frame: &Frame, bound: &BoundStep, readings: &Readings) {
    let (masker, contract, output) = (&frame.context().masker, bound.action.contract(), &*readings.plain.output);
    for secret in contract.secret_outputs.iter().filter_map(|name| output.get(name)) {
        masker.add_value(secret, Source::Revealable);
    }
    let mut encoded = contract.parameters.iter().filter(|(_, parameter)| parameter.encoded_in_output);
    if encoded.any(|(name, _)| masker.contains_secret(&bound.parameters.step[name])) {
        masker.add_value(output, Source::Hidden);
    }
    for entry in &frame.step().returns {
        match entry.hidden {
            Some(true) => masker.add_value(&readings.returned(&entry.name, frame.check_mode()), Source::Hidden),
            Some(false) => masker.reveal(&readings.returned(&entry.name, frame.check_mode())),
            None => {}
        }
    }
}

/// Masks the values of hidden returns in every kept reply, not only the last: an earlier attempt, or a step that then
/// failed, may have received such a value too.
pub(crate) fn hide_returns_in_every_reply(frame: &Frame) {
    for hidden in frame.step().returns.iter().filter(|entry| entry.hidden == Some(true)) {
        for call in frame.calls.lock().kept() {
            let subject = |mode| Subject {
                output: body_of(&call.reply, mode),
                response: Some(call.response(mode)),
                ..Subject::default()
            };
            let readings = Readings { plain: subject(frame.check_mode()), parsed: Some(subject(CheckMode::Exact)) };
            let is_whole_reply = ["value", "response_body"].contains(&hidden.name.as_str());
            if !is_whole_reply || frame.step().contract().is_some_and(|contract| contract.output_is_reply_body) {
                frame.context().masker.add_value(&readings.returned(&hidden.name, frame.check_mode()), Source::Hidden);
            }
        }
    }
}

fn publish_returns(frame: &Frame, readings: &Readings, bare: bool) -> Result<(), Failure> {
    let prefix = if frame.scope.answering { "*.process" } else { frame.about.phase.as_str() };
    let (mut store, step) = (frame.scope.store.lock(), frame.about.id.as_deref());
    frame.step().returns.iter().try_for_each(|entry| {
        let value = readings.returned(&entry.name, frame.check_mode());
        if frame.test().is_preconditions && !frame.scope.answering {
            store.publish_return("preconditions", step, &entry.name, value.clone(), false)?;
        }
        store.publish_return(prefix, step, &entry.name, value, bare)
    })
}
