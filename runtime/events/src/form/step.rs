//! The form of the events of a step.

use std::sync::Arc;

use serde_json::Value;
use testlab_contract::Failure;

use super::{Defer, Json, Kind, Object, calls, object};
use crate::{Activity, Check, Component, Location, Severity, StepContext, StepRef, StepResult, inherited_keys};

pub(super) fn context(at: &StepContext) -> Object<'_> {
    let step = &at.step;
    object![
        "test_id": &step.test.id,
        "test_index": step.test.index,
        "step_id": step.step_id(),
        "uses": &step.uses,
        "phase": step.phase.as_str(),
        "label": &step.label,
        "position": &step.position,
        "top_position": step.lineage().last().map(|top| &top.position),
        "attempt": at.attempt,
        "checkpoint": at.checkpoint.as_ref().map(Json::of),
        "pauses": at.pauses,
    ]
}

pub(super) fn started<'a>(step: &'a StepRef, inputs: Option<&'a Value>) -> Object<'a> {
    object![
        "index": step.index,
        "phase": step.phase.as_str(),
        "step_id": step.id.as_ref(),
        "label": &step.label,
        "name": step.name.as_ref(),
        "inputs": inputs,
        "written_at": location(&step.source),
    ]
}

pub(super) fn activity(activity: &Activity) -> (Kind, Object<'_>) {
    match activity {
        Activity::Call(call) => (Kind::Call, calls::exchange(call)),
        Activity::Denied { component, target, failure } => {
            (Kind::Denied, object!["component": maker(component), "target": target, "errors": errors(failure)])
        }
        Activity::Listening(listener) => (Kind::Listening, object!["listener": Json::of(listener)]),
        Activity::Waiting { listener, timeout_s } => {
            (Kind::Waiting, object!["listener": Json::of(listener), "timeout_s": *timeout_s])
        }
        Activity::Suspended { listener, remaining_s, waited_ms } => (
            Kind::Suspended,
            object!["listener": Json::of(listener), "remaining_s": *remaining_s, "waited_ms": *waited_ms],
        ),
        Activity::Received { listener, call, waited_ms } => (
            Kind::Received,
            object!["listener": Json::of(listener), "waited_ms": *waited_ms].followed_by(calls::inbound(call)),
        ),
        Activity::Selecting { selection, timeout_s } => {
            (Kind::Selecting, object!["selection": Json::of(selection), "timeout_s": *timeout_s])
        }
        Activity::Selected { option, waited_ms } => {
            (Kind::Selected, object!["value": &option.id, "option": Json::of(option), "waited_ms": *waited_ms])
        }
        Activity::Log { component, level, text } => {
            (Kind::Log, object!["component": maker(component), "level": Json::of(level), "text": text])
        }
        Activity::Custom { component, name, data } => {
            (Kind::Custom, object!["component": maker(component), "name": name, "payload": data])
        }
    }
}

pub(super) fn result(result: &StepResult) -> Object<'_> {
    let step = &result.step;
    let doubts = result.doubts.iter().map(|doubt| object!["reason": &doubt.reason, "source": location(&doubt.source)]);
    object![
        "duration_ms": result.span.milliseconds(),
        "validations": Json::Deferred(&result.checks),
        "errors": result.failure.as_ref().map(errors),
        "inputs": result.inputs.as_ref(),
        "outputs": result.output.as_ref(),
        "failed_at": location(&result.failed_at),
        "left_incomplete": (!result.left_incomplete.is_empty()).then(|| Json::list(&result.left_incomplete)),
        "doubts": (!result.doubts.is_empty()).then(|| Json::list(doubts)),
        "keys": keys(step),
        "call": result.call.as_ref().map(|call| Json::Deferred(call)),
        "exchanges": Json::Deferred(&result.exchanges),
        "status": result.verdict.as_str(),
        "label": &step.label,
        "uses": &step.uses,
        "phase": step.phase.as_str(),
        "started_at": result.span.started_at,
        "finished_at": result.span.finished_at,
        "duration_s": result.span.seconds(),
        "nested_declared": result.assertions.declared.saturating_sub(step.declared_checks),
    ]
}

impl Defer for Vec<Arc<StepResult>> {
    fn json(&self) -> Json<'_> {
        Json::list(self.iter().map(|step| result(step)))
    }
}

impl Defer for Vec<Check> {
    fn json(&self) -> Json<'_> {
        Json::list(self.iter().map(validation))
    }
}

fn validation(check: &Check) -> Object<'_> {
    let (path, step) = (check.step_path(), &check.step);
    let severity = match check.severity {
        Severity::Hard => "HARD",
        Severity::Soft => "SOFT",
    };
    let error =
        || object!["code": "ASSERTION_FAILED", "message": &check.message, "severity": severity, "retryable": false];
    object![
        "source": &check.uses,
        "name": check.name.as_ref(),
        "component": check.component.as_deref().map(maker),
        "field": &check.field,
        "inputs": object!["assertion": &check.assertion, "expected": &*check.expected],
        "outputs": object!["actual": &*check.actual, "passed": check.passed],
        "severity": severity,
        "step": (!path.is_empty()).then(|| Json::list(path)),
        "errors": (!check.passed).then(|| Json::list([error()])),
        "written_at": location(&check.source),
        "doubt": check.doubt.as_ref(),
        "loop_round": check.round.as_ref().map(|round| object!["index": round.index, "item": &*round.item]),
        "judged_call": check.call.map(|call| object!["position": &step.position, "attempt": call.attempt, "index": call.index]),
        "judged_reply": check.reply.as_ref().map(|reply| object!["status_code": reply.status_code, "body": &*reply.body]),
        "keys": Object::from_iter(inherited_keys([&check.keys, &step.keys, &step.test.keys])),
        "step_keys": keys(step),
        "message": &check.message,
    ]
}

pub(super) fn location(location: &Option<Location>) -> Option<Object<'_>> {
    location.as_ref().map(|location| object!["file": &*location.file, "line": location.line])
}

fn keys(step: &StepRef) -> Object<'_> {
    inherited_keys([&step.keys, &step.test.keys]).collect()
}

fn errors(failure: &Failure) -> Json<'_> {
    Json::list([object![
        "code": &failure.code,
        "message": &failure.message,
        "retryable": false,
        "origin": Json::of(&failure.origin),
        "context": failure.context.as_deref(),
    ]])
}

/// The component that did something.
pub(super) fn maker(component: &Component) -> Object<'_> {
    object!["name": &component.name, "source": Json::of(&component.source), "digest": &component.digest]
}
