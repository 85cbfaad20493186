//! A job's `runtime_vars`, as clients and the store get them.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use serde_json::value::RawValue;
use serde_json::{Map, Value};
use testlab::RunOptions;
use testlab::compiler::plan::{Plan, VariableType};
use testlab::contract::Limits;
use testlab::mask::{MASK, Masker};
use testlab::settings::Inputs;

use crate::json_text;

/// The inputs of a run, and what tells which of them are secret.
pub(super) struct RunInputs {
    values: Inputs,
    /// The objects and lists that were given as text.
    parsed: HashMap<String, Value>,
    /// The names of the inputs that are always hidden. The masker alone would miss a very short value.
    secret: HashSet<String>,
    masker: Arc<Masker>,
}

impl RunInputs {
    pub fn new(options: RunOptions, plan: &Plan, limits: &Limits, masker: Arc<Masker>) -> Self {
        let parsed = options.inputs.iter().filter(|(_, given)| given.is_string()).filter_map(|(name, text)| {
            let value = match plan.variables.iter().find(|variable| variable.id == *name) {
                Some(variable) => variable.value_type.convert(text.clone(), limits).unwrap_or_else(|_| MASK.into()),
                // It may be a declared object under a misspelt name.
                None => {
                    VariableType::Object.convert(text.clone(), limits).ok().filter(|it| *masker.value(it) != *it)?
                }
            };
            (value != *text).then(|| (name.clone(), value))
        });
        Self { parsed: parsed.collect(), secret: options.secret_inputs(plan), values: options.inputs, masker }
    }

    /// Hides all that is known to be secret by now. Any later step may add to that.
    pub fn masked(&self) -> Box<RawValue> {
        json_text(
            &self.values.iter().map(|(name, given)| (name.clone(), self.shown(name, given))).collect::<Map<_, _>>(),
        )
    }

    fn shown(&self, name: &str, given: &Value) -> Value {
        match self.parsed.get(name).map(|parsed| self.masker.named(name, parsed)) {
            _ if self.secret.contains(name) => MASK.into(),
            Some(masked) if masked.is_string() => MASK.into(),
            Some(Cow::Owned(masked)) => masked.to_string().into(),
            // YAML may hold more than it gives, as in a comment.
            Some(parsed) if given.as_str().is_some_and(|text| serde_json::from_str::<&RawValue>(text).is_err()) => {
                parsed.to_string().into()
            }
            _ => self.masker.named(name, given).into_owned(),
        }
    }
}

/// The inputs with every value masked. This is what is stored until the job has run to its end.
pub(super) fn all_masked(inputs: &Inputs) -> Box<RawValue> {
    json_text(&inputs.keys().map(|name| (name.clone(), MASK.into())).collect::<Map<_, _>>())
}
