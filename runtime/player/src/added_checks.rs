//! Runs a check that an extension contributes: a step that is given what it is to judge.

use std::sync::Arc;

use serde_json::Value;
use testlab_compiler::plan::Action;
use testlab_contract::Failure;
use testlab_events as events;
use testlab_language::{CheckResult, Judgement, Readings, Severity, Shared};

use crate::frame::Frame;
use crate::gathered::Findings;
use crate::invoke::{BoundStep, run_layer};
use crate::off_runtime::off_runtime_if;
use crate::parameters::{Parameters, bind_action};

/// `with` is resolved. An error of the check fails the check and not its step, unless the host has refused something.
pub(crate) async fn judge(
    frame: &Arc<Frame>,
    action: &Arc<Action>,
    readings: &Readings,
    with: &Value,
) -> Result<Judgement, Failure> {
    let (mut parameters, severity) = (with.clone(), Severity::parse(&with["severity"]));
    parameters.as_object_mut().map(|members| members.shift_remove("severity"));
    match &with["input"] {
        Value::Null => parameters["input"] = Value::clone(&readings.plain.output),
        Value::String(name) => parameters["input"] = Value::clone(&readings.returned(name, frame.check_mode())),
        _ => {}
    }
    let of_the_step = std::mem::take(&mut *frame.gathered.lock());
    // To the check, null would be no `input` at all, and it might judge something else.
    let ran = match parameters["input"] {
        Value::Null => Err(Failure::authoring(format!("`{}` finds nothing in the step's result", field(with)))),
        _ => run(frame, action, parameters).await,
    };
    let Findings { checks, doubts, .. } = std::mem::replace(&mut *frame.gathered.lock(), of_the_step).into_findings();

    let failed = checks.into_iter().filter(|check| !check.passed && check.severity == events::Severity::Hard);
    let mut objections: Vec<String> = failed.map(|check| check.message).collect();
    match ran {
        Err(failure) if failure.is_sticky() => return Err(failure),
        ran => objections.extend(ran.err().map(|failure| failure.message)),
    }
    objections.extend(severity.is_none().then(|| "its `severity` must be `hard` or `soft`".to_owned()));
    let result = CheckResult {
        field: field(with).to_owned(),
        assertion: action.contract().id.rsplit('/').next().unwrap_or_default().to_owned(),
        expected: Shared::default(),
        actual: Shared::default(),
        passed: objections.is_empty(),
        severity: severity.unwrap_or_default(),
        message: objections.join("; "),
        secret: false,
    };
    let doubt = doubts.into_iter().map(|doubt| doubt.reason).next().filter(|_| result.passed);
    Ok(Judgement { result, doubt })
}

fn field(with: &Value) -> &str {
    with["input"].as_str().unwrap_or("value")
}

async fn run(frame: &Arc<Frame>, action: &Arc<Action>, with: Value) -> Result<(), Failure> {
    let (binding, bound_to) = (Arc::clone(frame), Arc::clone(action));
    let step = off_runtime_if(!action.extension.is_built_in(), move || bind_action(&binding, &bound_to, with)).await?;
    // It takes the innermost place, so that none of the step's wrappers runs around it.
    let layer = frame.step().wrappers.len();
    let bound =
        BoundStep { action: Arc::clone(action), parameters: Parameters { step, wrappers: vec![Value::Null; layer] } };
    run_layer(Arc::clone(frame), Arc::new(bound), layer).await.map(drop)
}
