//! From a step's `with`, as written, to what its guests receive.

use std::sync::Arc;

use serde_json::{Map, Value, json};
use testlab_compiler::plan::{Action, Step, Wrapping};
use testlab_contract::{self as contract, Failure, HandleUse};
use testlab_language::{bind, find_handles, has_references, join_faults};
use testlab_mask::{Masker, Source};

use crate::apis;
use crate::frame::Frame;

/// The parameters of a step and of each of its wrappers.
pub(crate) struct Parameters {
    pub step: Value,
    pub wrappers: Vec<Value>,
}

impl Parameters {
    /// Resolves references. The masker learns the secret literals first, so they are masked even if resolving fails.
    pub fn resolve(frame: &Frame) -> Result<Self, Failure> {
        let (step, masker) = (frame.step(), &frame.context().masker);
        mask_secret_literals(step, masker);
        let resolved = frame.resolve_into(&step.with, &frame.expanded)?;
        // A guest may put what it was given into a log line or a message, where no name marks it as secret.
        masker.learn(&resolved);
        for value in step.contract().into_iter().flat_map(|contract| secrets(contract, &resolved)) {
            masker.add_value(value, Source::Declared);
        }
        // A step may cut a URL before the host sees it.
        let texts = resolved.as_object().into_iter().flat_map(Map::values).filter_map(Value::as_str);
        texts.filter(|text| text.starts_with('/') || text.contains("://")).for_each(|url| masker.learn_url(url));
        let wrappers = step.wrappers.iter().map(|wrapping| frame.resolve_into(&wrapping.with, &frame.expanded));
        Ok(Self { step: resolved, wrappers: wrappers.collect::<Result<_, _>>()? })
    }

    /// The whole of `with` for the record: resolved if it could be, else as written.
    pub fn recorded(step: &Step, resolved: Option<&Self>) -> Option<Arc<Value>> {
        let written = || std::iter::once(&step.with).chain(step.wrappers.iter().map(|wrapping| &wrapping.with));
        let parts: Vec<&Value> = match resolved {
            Some(resolved) => std::iter::once(&resolved.step).chain(&resolved.wrappers).collect(),
            None => written().collect(),
        };
        let objects = parts.into_iter().filter_map(Value::as_object).chain([&step.late]);
        let mut all: Map<String, Value> =
            objects.flatten().map(|(name, value)| (name.clone(), value.clone())).collect();
        all.extend(step.nested.iter().map(|list| (list.parameter.clone(), list.written.to_value())));
        (!all.is_empty()).then(|| Arc::new(Value::Object(all)))
    }

    /// Fits the resolved values to the contracts.
    pub fn bind(self, frame: &Frame, action: &Action) -> Result<Self, Failure> {
        let (step, mut bound) = (frame.step(), bind_action(frame, action, self.step)?);
        if let Value::Object(bound) = &mut bound {
            for list in &step.nested {
                bound.insert(list.parameter.clone(), json!({"parameter": list.parameter, "count": list.steps.len()}));
            }
        }
        let wrappers =
            step.wrappers.iter().zip(self.wrappers).map(|(wrapping, with)| bind_wrapper(frame, wrapping, with));
        Ok(Self { step: bound, wrappers: wrappers.collect::<Result<_, _>>()? })
    }
}

/// Fits resolved values to the contract of a step, or of a check that an extension contributes.
pub(crate) fn bind_action(frame: &Frame, action: &Action, mut with: Value) -> Result<Value, Failure> {
    let (contract, context) = (action.contract(), frame.context());
    refuse_misplaced_handles(frame, &with, |name| contract.parameters.get(name)?.handle)?;
    apis::hand_over(&context.program.plan, contract, &mut with, &frame.expanded)?;
    let mut bound = bind(&action.params, with).map_err(|faults| {
        Failure::authoring(format!("the parameters of `{}` are wrong: {}", contract.id, join_faults(&faults)))
    })?;
    for (name, parameter) in contract.parameters.iter().filter(|(_, parameter)| !parameter.service.is_empty()) {
        if let Some(value) = bound.get_mut(name).filter(|value| !value.is_null()) {
            *value = context.services.named(name, value, &parameter.service)?;
        }
    }
    Ok(bound)
}

fn bind_wrapper(frame: &Frame, wrapping: &Wrapping, mut with: Value) -> Result<Value, Failure> {
    apis::expand(&frame.context().program.plan, &mut with, &frame.expanded)?;
    refuse_misplaced_handles(frame, &with, |_| None)?;
    bind(&wrapping.contract().params, with).map_err(|faults| {
        let (extension, step) = (&wrapping.extension.name, &frame.step().uses);
        let faults = join_faults(&faults);
        Failure::authoring(format!(
            "the parameters that the extension `{extension}` adds to `{step}` are wrong: {faults}"
        ))
    })
}

fn refuse_misplaced_handles(
    frame: &Frame,
    with: &Value,
    handle_use: impl Fn(&str) -> Option<HandleUse>,
) -> Result<(), Failure> {
    let vault = frame.context().network.vault();
    for (name, value) in with.as_object().into_iter().flatten() {
        for (text, place) in find_handles(value) {
            let credential = vault.handle_within(text);
            if let Some(misplaced) = credential.filter(|found| !place.permitted(handle_use(name), !found.is_token)) {
                return Err(misplaced.misuse());
            }
        }
    }
    Ok(())
}

/// Teaches the masker the secret parameters that are written as literals. The record shows `with` as written for nested
/// steps, and for a step that is skipped or does not resolve.
pub(crate) fn mask_secret_literals(step: &Step, masker: &Masker) {
    let written = step.contract().into_iter().flat_map(|contract| secrets(contract, &step.with));
    written.filter(|value| !has_references(value)).for_each(|value| masker.add_value(value, Source::Declared));
    step.nested.iter().flat_map(|list| &list.steps).for_each(|step| mask_secret_literals(step, masker));
}

fn secrets<'a>(contract: &'a contract::Step, with: &'a Value) -> impl Iterator<Item = &'a Value> {
    contract.parameters.iter().filter(|(_, parameter)| parameter.secret).filter_map(|(name, _)| with.get(name))
}
