//! A step's own checks, and the schemas that they fetch.

use std::sync::Arc;

use serde_json::Value;
use testlab_compiler::plan::{self, Action, VariableSource};
use testlab_contract::{CheckMode, Failure, code};
use testlab_events::{CallRef, Check, JudgedReply};
use testlab_language::{
    CheckError, Declared, Judgement, OutputFields, Readings, Scope, Subject, Trial, holds_only_text, is_schema_check,
    may_take_long, references_in, resolve,
};
use testlab_mask::MASK;
use testlab_network::{Caller, Request, decode_body};

use crate::frame::Frame;
use crate::off_runtime::{is_large, off_runtime_if};
use crate::{WrittenCheck, added_checks, apis};

/// `call` is the number of the call that `readings` show.
pub(crate) async fn evaluate(
    frame: &Arc<Frame>,
    action: &Arc<Action>,
    readings: &Arc<Readings>,
    call: Option<u32>,
) -> Result<Vec<Check>, Failure> {
    let (written, expanded) = (&frame.step().checks, frame.context().expansions.share());
    let resolved = written.iter().map(|check| frame.resolve_into(&check.with, &expanded));
    let resolved: Vec<_> = resolved.collect::<Result<_, _>>()?;
    let Subject { output, request, response, .. } = &readings.plain;
    let mut values =
        [Some(output), request.as_ref().map(|it| &it.body), response.as_ref().map(|it| &it.body)].into_iter();
    let has_large_subject = !written.is_empty() && values.any(|value| value.is_some_and(|value| is_large(value)));

    let mut checks = Vec::with_capacity(written.len());
    for (index, mut with) in resolved.into_iter().enumerate() {
        if let Some(added) = frame.step().added_checks.get(&index) {
            let judgement = added_checks::judge(frame, added, readings, &with).await?;
            checks.push(placed(frame, readings, call, index, judgement));
            continue;
        }
        if is_schema_check(&written[index].uses) {
            apis::fill_in_schema(&frame.context().program.plan, &mut with)?;
        }
        apis::expand(&frame.context().program.plan, &mut with, &expanded)?;
        let with = Arc::new(with);
        let is_long = has_large_subject || is_large(&with) || may_take_long(&written[index].uses, &with);
        let judgement = loop {
            let inputs = (Arc::clone(frame), Arc::clone(action), Arc::clone(readings), Arc::clone(&with));
            let work = move || Ok(judge(&inputs.0, &inputs.1, &inputs.2, index, &inputs.3));
            match off_runtime_if(is_long, work).await? {
                Ok(judgement) => break judgement,
                Err(CheckError::Failed(failure)) => return Err(failure),
                Err(CheckError::NeedsSchema(uri)) => {
                    frame.context().checker.provide_schema(&uri, fetch(frame, action, &uri).await?);
                }
            }
        };
        checks.push(placed(frame, readings, call, index, judgement));
    }
    Ok(checks)
}

/// The step's checks, for whoever has to meet them.
pub(crate) fn as_written(frame: &Frame) -> Vec<WrittenCheck> {
    let (plan, masker) = (&frame.context().program.plan, &frame.context().masker);
    let written = |check: &plan::Check| {
        let mut with = frame.resolve(&check.with).unwrap_or_else(|_| check.with.clone());
        if is_schema_check(&check.uses) && apis::fill_in_schema(plan, &mut with).is_err() {
            with["schema"].take();
        }
        // What is expected at a place with a secret name is a secret, though the masker may not know it yet.
        let place = [&with["input"], &with["path"]].map(|part| part.as_str().unwrap_or_default());
        if place
            .iter()
            .flat_map(|part| part.split('.'))
            .any(|name| masker.is_secret_header(name) || masker.is_secret_name(name))
            && !with["value"].is_null()
        {
            with["value"] = MASK.into();
        }
        masker.in_place(&mut with);
        WrittenCheck {
            uses: check.uses.clone(),
            name: check.name.as_deref().map(|name| masker.text(name).into_owned()),
            with,
        }
    };
    frame.step().checks.iter().map(written).collect()
}

fn judge(
    frame: &Frame,
    action: &Action,
    readings: &Readings,
    index: usize,
    with: &Value,
) -> Result<Judgement, CheckError> {
    let (check, mode, fields) =
        (&frame.step().checks[index], frame.check_mode(), OutputFields::of(&action.contract().output));
    let loose_with = (mode == CheckMode::Both).then(|| with_inputs_as_given(frame, &check.with)).flatten();
    let (uses, came_as_text) = (&check.uses, &|value: &Value| came_as_text(frame, check, value));
    let trial = Trial { uses, with, loose_with: loose_with.as_ref(), readings, fields: &fields, came_as_text };
    frame.context().checker.judge(&trial, mode)
}

/// The judged check, with where it is written and, if it needs attention, what it saw.
fn placed(frame: &Frame, readings: &Readings, call: Option<u32>, index: usize, judgement: Judgement) -> Check {
    let (written, source_map, Judgement { result, doubt }) =
        (&frame.step().checks[index], &frame.test().source_map, judgement);
    let source = source_map.check(&frame.about.position, index).map(|span| source_map.location(span));
    let (name, keys, round) = (written.name.clone(), written.keys.clone(), frame.round());
    let mut check = Check { name, keys, source, doubt, round, ..Check::new(&frame.about, &written.uses, result) };
    if check.needs_attention() {
        check.source = check.source.map(|source| if check.secret { source } else { source_map.quoted(source) });
        let response = readings.parsed.as_ref().unwrap_or(&readings.plain).response.as_ref().filter(|_| call.is_some());
        check.reply =
            response.map(|reply| JudgedReply { status_code: reply.status_code, body: Arc::clone(&reply.body).into() });
    }
    if check.needs_attention() || frame.about.parent.is_some() {
        check.call = call.map(|index| CallRef { attempt: frame.context().recorder.attempt(&frame.about), index });
    }
    // A loop keeps the checks of all its rounds, and each would keep a whole operand or reply.
    if frame.about.parent.is_some() {
        check.shorten(&frame.context().masker);
    }
    check
}

/// Whether `value` is that of a run variable, or of an earlier header, to which the check or its step refers.
fn came_as_text(frame: &Frame, check: &plan::Check, value: &Value) -> bool {
    let (context, store) = (frame.context(), frame.scope.store.lock());
    let is_input = |name: &str| {
        context.program.plan.variables.iter().any(|it| it.id == name && it.source == VariableSource::Input)
    };
    let is_textual = |name: &str| context.options.inputs.contains_key(name) || is_input(name) || holds_only_text(name);
    let mut referred = [&check.with, &frame.step().with].into_iter().flat_map(references_in).map(|it| it.name());
    referred.any(|name| is_textual(name) && store.find(name).is_some_and(|found| found.value == value))
}

/// A check's `with` as it would be had exact rules converted no input; `None` if it refers to none that they converted.
fn with_inputs_as_given(frame: &Frame, with: &Value) -> Option<Value> {
    let (context, mut store) = (frame.context(), frame.scope.store.lock().clone());
    let mut differs = false;
    for name in references_in(with).iter().map(|reference| reference.name()) {
        let Some(given) = context.options.inputs.get(name).filter(|given| given.is_string()) else { continue };
        let variable = context.program.plan.variables.iter().find(|variable| variable.id == name);
        let converted = variable.and_then(|variable| variable.value_type.convert_exactly(given.clone()).ok());
        if converted
            .is_some_and(|converted| converted != *given && store.get(name).is_some_and(|now| **now == converted))
        {
            differs |= store.declare(name, given.clone(), Declared::default()).is_ok();
        }
    }
    differs.then(|| resolve(with, &frame.scope.overlay.over(&store)).ok()).flatten()
}

async fn fetch(frame: &Frame, action: &Action, uri: &str) -> Result<Value, Failure> {
    let unresolved =
        |cause: String| Failure::authoring(format!("the schema's `$ref` to {uri} does not resolve: {cause}"));
    let component = &frame.context().guests[&action.extension.index].about;
    let sent = frame.send(component, Caller::Host, Request::get(uri), &frame.scope.strand.shared(), &|| Ok(())).await;
    let stands = |failure: &Failure| failure.is_denial() || failure.code == code::NOT_RECORDED;
    let (_, reply) = sent.map_err(|failure| if stands(&failure) { failure } else { unresolved(failure.message) })?;
    // Schemas are served under many content types.
    match (reply.status, decode_body(Some("application/json"), &reply.body)) {
        (200..300, schema @ (Value::Object(_) | Value::Bool(_))) => Ok(schema),
        (200..300, _) => Err(unresolved("the reply is no JSON schema".to_owned())),
        (status, _) => Err(unresolved(format!("the reply has status {status}"))),
    }
}
