//! The trace's form of the events of a step.

use serde_json::Value;
use testlab_contract::{Failure, code};
use testlab_events::{
    Activity, Check, Component, Exchange, InboundCall, Keys, Request, Response, Severity, StepContext, StepResult,
    Verdict, inherited_keys,
};

use super::events::CloudEvent;
use super::json::{Json, Members, members};

/// The members that the host may write beside an extension's keys.
pub const HOST_MEMBERS: [&str; 24] = [
    "attempt",
    "checkpoint",
    "component",
    "covers",
    "duration_ms",
    "errors",
    "exchanges",
    "field",
    "index",
    "inputs",
    CLASHING_KEYS,
    "name",
    "occurrence",
    "outputs",
    "pauses",
    "phase",
    "request",
    "response",
    "severity",
    "source",
    "status",
    "step",
    "test_id",
    "validations",
];

/// Holds the keys that are named like a member of the host's, so that an extension cannot forge one.
pub const CLASHING_KEYS: &str = "keys";

/// Adds the keys of `owners`, the nearest first.
pub fn add_keys<'a, const N: usize>(data: &mut Members<'a>, owners: [&'a Keys; N]) {
    let keys = inherited_keys(owners).map(|(name, value)| (name.as_str(), Json::from(value)));
    let (clashing, free): (Members, Members) = keys.partition(|(name, _)| HOST_MEMBERS.contains(name));
    data.extend(free);
    data.extend((!clashing.is_empty()).then(|| (CLASHING_KEYS, clashing.into())));
}

fn event<'a>(kind: &'static str, at: &'a StepContext, own: Members<'a>) -> CloudEvent<'a> {
    let step = &at.step;
    let mut data = members![
        "attempt": at.attempt,
        "checkpoint": at.checkpoint.as_ref().map(Json::of),
        "pauses": (at.pauses > 0).then_some(at.pauses),
    ];
    data.extend(own);
    let scope = [&step.test.id, step.phase.as_str(), step.step_id()].join("/");
    CloudEvent { kind, source: &step.uses, scope, data: data.into() }
}

pub fn started<'a>(at: &'a StepContext, inputs: Option<&'a Value>) -> CloudEvent<'a> {
    let step = &at.step;
    let data = members![
        "index": step.index,
        "phase": step.phase.as_str(),
        "step_id": step.id.as_ref(),
        "label": &step.label,
        "name": step.name.as_ref(),
        "inputs": inputs,
    ];
    event("tck.test.step.start", at, data)
}

pub fn finished<'a>(at: &'a StepContext, result: &'a StepResult) -> CloudEvent<'a> {
    let outputs = result.output.as_deref().filter(|output| !output.is_null()).map(|output| match output {
        Value::Object(_) => Json::from(output),
        _ => members!["value": output].into(),
    });
    let mut data = members![
        "duration_ms": result.span.milliseconds(),
        "validations": Json::list(result.checks.iter().map(validation)),
        "errors": result.failure.as_ref().map(errors),
        "inputs": result.inputs.as_ref(),
        "outputs": outputs,
    ];
    add_keys(&mut data, [&at.step.keys, &at.step.test.keys]);
    let kind = match result.verdict {
        Verdict::Passed => "tck.test.step.passed",
        Verdict::Skipped => "tck.test.step.skipped",
        Verdict::Failed | Verdict::Cancelled => {
            let call = result.call.as_ref().or(result.exchanges.last());
            data.extend(members![
                "request": call.map(|call| request(&call.request)),
                "response": call.and_then(|call| call.response.as_ref().ok()).map(response),
                "exchanges": (result.exchanges.len() > 1).then(|| Json::list(result.exchanges.iter().map(|call| exchange(call)))),
            ]);
            "tck.test.step.failed"
        }
    };
    event(kind, at, data)
}

pub fn activity<'a>(at: &'a StepContext, activity: &'a Activity) -> CloudEvent<'a> {
    let (kind, mut data) = activity_data(activity);
    // A mock's calls can come long after its step, so order alone does not say whose they are.
    data.extend(members!["test_index": at.step.test.index, "position": &at.step.position, "label": &at.step.label]);
    let mut event = event(kind, at, data);
    if let Activity::Call(call) = activity {
        event.scope = format!("{}/calls/{}", event.scope, call.index);
    }
    event
}

fn activity_data(activity: &Activity) -> (&'static str, Members<'_>) {
    match activity {
        Activity::Call(call) => ("tck.test.step.call", exchange(call)),
        Activity::Denied { component, target, failure } => (
            "tck.test.step.denied",
            members!["component": maker(component), "target": target, "errors": errors(failure)],
        ),
        Activity::Listening(listener) => ("tck.test.step.listening", members!["listener": Json::of(listener)]),
        Activity::Waiting { listener, timeout_s } => {
            ("tck.test.step.waiting", members!["listener": Json::of(listener), "timeout_s": *timeout_s])
        }
        Activity::Suspended { listener, remaining_s, waited_ms } => (
            "tck.test.step.suspended",
            members!["listener": Json::of(listener), "remaining_s": *remaining_s, "waited_ms": *waited_ms],
        ),
        Activity::Received { listener, call, waited_ms } => {
            let mut data = members!["listener": Json::of(listener), "waited_ms": *waited_ms];
            data.extend(inbound(call));
            ("tck.test.step.received", data)
        }
        Activity::Selecting { selection, timeout_s } => {
            ("tck.test.step.selecting", members!["selection": Json::of(selection), "timeout_s": *timeout_s])
        }
        Activity::Selected { option, waited_ms } => (
            "tck.test.step.selected",
            members!["value": &option.id, "option": Json::of(option), "waited_ms": *waited_ms],
        ),
        Activity::Log { component, level, text } => {
            ("tck.component.log", members!["component": maker(component), "level": Json::of(level), "text": text])
        }
        Activity::Custom { component, name, data } => {
            ("tck.component.event", members!["component": maker(component), "name": name, "payload": data])
        }
    }
}

fn exchange(call: &Exchange) -> Members<'_> {
    let transport_error = |message| members!["code": code::TRANSPORT_FAILED, "message": message, "retryable": true];
    members![
        "index": call.index,
        "context": "testlab/http_client",
        "component": call.component.as_deref().map(maker),
        "started_at": call.started_at,
        "request": request(&call.request),
        "response": call.response.as_ref().ok().map(response),
        "errors": call.response.as_ref().err().map(|message| Json::list([transport_error(message)])),
    ]
}

fn request(request: &Request) -> Members<'_> {
    let params = request.params();
    members![
        "method": &request.method,
        "url": &request.url,
        "headers": &request.headers,
        "params": (!params.is_empty()).then(|| Json::of(&params)),
        "body": request.body.as_ref(),
    ]
}

fn response(response: &Response) -> Members<'_> {
    members![
        "status_code": response.status_code,
        "headers": &response.headers,
        "body": response.body.as_ref(),
        "duration_ms": response.duration_ms,
    ]
}

fn inbound(call: &InboundCall) -> Members<'_> {
    members![
        "request": members![
            "method": &call.method,
            "path": &call.path,
            "headers": &call.headers,
            "query_params": &call.query_params,
            "body": call.body.as_ref(),
        ],
        "received_at": call.received_at,
        "response": call.response.as_ref().map(|(status, body)| members!["status_code": *status, "body": body]),
        "refused": call.refused.as_ref(),
    ]
}

fn validation(check: &Check) -> Members<'_> {
    let path = check.step_path();
    let severity = || Json::of(&check.severity);
    let error =
        || members!["code": "ASSERTION_FAILED", "message": &check.message, "severity": severity(), "retryable": false];
    let mut data = members![
        "source": &check.uses,
        "name": check.name.as_ref(),
        "component": check.component.as_deref().map(maker),
        "field": &check.field,
        "inputs": members!["assertion": &check.assertion, "expected": &*check.expected],
        "outputs": members!["actual": &*check.actual, "passed": check.passed],
        "severity": (check.severity == Severity::Soft).then(severity),
        "step": (!path.is_empty()).then(|| Json::list(path)),
        "errors": (!check.passed).then(|| Json::list([error()])),
    ];
    add_keys(&mut data, [&check.keys, &check.step.keys, &check.step.test.keys]);
    data
}

fn errors(failure: &Failure) -> Json<'_> {
    Json::list([members![
        "code": &failure.code,
        "message": &failure.message,
        "retryable": false,
        "origin": Json::of(&failure.origin),
        "context": failure.context.as_deref(),
    ]])
}

fn maker(component: &Component) -> Members<'_> {
    members!["name": &component.name, "source": Json::of(&component.source), "digest": &component.digest]
}
