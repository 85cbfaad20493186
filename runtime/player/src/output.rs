//! What becomes of a step's output: its secrets are learned, its checks evaluated and its returns published.

use std::borrow::Cow;
use std::sync::Arc;

use serde_json::Value;
use testlab_contract::{Failure, Need};
use testlab_events::Check;
use testlab_language::{OutputFields, Response, Subject};
use testlab_mask::Source;

use crate::checks;
use crate::frame::Frame;
use crate::invoke::{ActionResult, BoundStep};

/// Evaluates the checks that the test wrote on the step, publishes the step's returns, and gives the checks.
pub(crate) async fn check_and_publish(
    frame: &Frame,
    bound: &BoundStep,
    result: &ActionResult,
) -> Result<Vec<Check>, Failure> {
    let (contract, built_in) = (bound.action.contract(), bound.action.extension.is_built_in());
    let subject = subject(frame, bound, built_in, result);
    learn_secrets(frame, bound, &subject);
    if built_in {
        frame.scope.store.lock().publish_output(&result.output, &OutputFields::of(&contract.output))?;
    }
    let checks = checks::evaluate(frame, &bound.action, &subject).await?;
    if !result.output.is_null() {
        publish_returns(frame, &subject, built_in)?;
    }
    Ok(checks)
}

fn subject(frame: &Frame, bound: &BoundStep, built_in: bool, result: &ActionResult) -> Subject {
    let is_read = !(frame.step().checks.is_empty() && frame.step().returns.is_empty());
    let call = result.call.as_ref().filter(|_| is_read);
    let mut response = call.map(|call| call.response());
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
        untrusted_output: !built_in,
    }
}

fn learn_secrets(frame: &Frame, bound: &BoundStep, subject: &Subject) {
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

/// Masks the values of hidden returns in every kept reply, not only the last: an earlier attempt, or a step that then
/// failed, may have received such a value too.
pub(crate) fn hide_returns_in_every_reply(frame: &Frame) {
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
