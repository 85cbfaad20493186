//! Fills the store with the TCK's own values and those that the operator supplied.

mod secret_uses;

use std::collections::HashSet;

use serde_json::{Value, json};
use testlab_compiler::plan::{Plan, Variable, VariableSource, VariableType};
use testlab_contract::{CheckMode, Limits};
use testlab_language::{Allowance, Declared, ResolveError, Store, has_references};
use testlab_mask::{Masker, Source, is_secret_name};
use testlab_settings::Inputs;

use self::secret_uses::SecretUses;
use crate::{InputFault, Refusal, RunOptions, overrides};

pub(crate) const REQUIRED: &str = "is required";
const LONGEST_URL: u64 = 64 << 10;
const TEMPLATE: Declared = Declared { template: true, boolean: false };

impl RunOptions {
    /// The inputs that `plan` declares secret or uses as credentials, even those too short to be masked by value.
    pub fn secret_inputs(&self, plan: &Plan) -> HashSet<String> {
        let SecretUses { declared, named, enclosed, stated } = SecretUses::find(plan, &self.inputs);
        [declared, named, enclosed, stated].into_iter().flatten().map(str::to_owned).collect()
    }

    /// The same, without those that only fill in a statement, which opens no door.
    pub fn credential_inputs(&self, plan: &Plan) -> HashSet<String> {
        let SecretUses { declared, named, enclosed, .. } = SecretUses::find(plan, &self.inputs);
        [declared, named, enclosed].into_iter().flatten().map(str::to_owned).collect()
    }
}

/// Teaches the masker every secret that is known as text, so that even a refusal cannot show one.
pub(crate) fn mask_secrets(plan: &Plan, inputs: &Inputs, masker: &Masker) {
    for (_, value) in inputs.iter().filter(|(name, _)| is_secret_name(name)) {
        // A binding's key is trimmed, and only the same text is then known as a credential.
        masker.add_value(&trimmed_if(true, value), Source::Operator);
    }
    let literals = plan.variables.iter().filter(|variable| variable.secret).filter_map(|it| it.value.as_ref());
    literals.filter(|value| !has_references(value)).for_each(|value| masker.add_value(value, Source::Declared));
    let uses = SecretUses::find(plan, inputs);
    uses.declared.into_iter().for_each(|name| masker.add_value(&inputs[name], Source::Declared));
    // A step will write these inputs under a secret name. Learning them under such a name now masks them by the same
    // rules that would apply at that step.
    uses.named.into_iter().for_each(|name| masker.learn(&json!({"secret": inputs[name]})));
}

pub(crate) fn initial_store(plan: &Plan, inputs: &Inputs, limits: &Limits, masker: &Masker) -> Result<Store, Refusal> {
    let mut store = Store::new(limits.run_store_bytes);
    for (field, value) in &plan.metadata.fields {
        store.declare(&format!("metadata.{field}"), value.clone(), Declared::default())?;
    }
    for (folder, assets) in [("schemas", &plan.schemas), ("testdata", &plan.testdata)] {
        for (id, json) in assets.iter().filter_map(|asset| Some((&asset.id, asset.json.clone()?))) {
            store.declare(&format!("{folder}.{id}"), json, TEMPLATE)?;
        }
    }
    for api in &plan.apis {
        store.declare(&format!("apis.{}", api.id), api.summary().clone(), Declared::default())?;
    }
    let is_declared = |name: &str| plan.variables.iter().any(|variable| variable.id == name);
    for (name, value) in inputs.iter().filter(|(name, _)| !is_declared(name) && !overrides::is_of_a_binding(name)) {
        store.declare(name, trimmed_if(is_secret_name(name), value), Declared::default())?;
    }
    let mut missing = Vec::new();
    for variable in &plan.variables {
        let supplied = inputs.get(&variable.id).filter(|value| !value.is_null());
        if is_missing(variable, supplied) {
            missing.push(variable);
        } else {
            declare(&mut store, variable, supplied, plan.checks, limits, masker)?;
        }
    }
    if missing.is_empty() { Ok(store) } else { Err(missing_inputs(&missing)) }
}

/// The declared variables that lack a value, or are given one of another type.
pub(crate) fn faults(plan: &Plan, inputs: &Inputs, limits: &Limits) -> Vec<InputFault> {
    let fault = |variable: &Variable| {
        let supplied = inputs.get(&variable.id).filter(|value| !value.is_null());
        let problem = match is_missing(variable, supplied) {
            true => REQUIRED.to_owned(),
            false => converted(variable, supplied?, plan.checks, limits).err()?,
        };
        Some(InputFault::at(&variable.id, problem))
    };
    plan.variables.iter().filter_map(fault).collect()
}

fn is_missing(variable: &Variable, supplied: Option<&Value>) -> bool {
    variable.source == VariableSource::Input && supplied.or(variable.value.as_ref()).is_none_or(is_blank)
}

fn converted(variable: &Variable, supplied: &Value, mode: CheckMode, limits: &Limits) -> Result<Value, String> {
    let value = trimmed_if(variable.secret || is_secret_name(&variable.id), supplied);
    let value = variable.value_type.convert(value, limits)?;
    if mode.enforces_exact() { variable.value_type.convert_exactly(value) } else { Ok(value) }
}

fn declare(
    store: &mut Store,
    variable: &Variable,
    supplied: Option<&Value>,
    mode: CheckMode,
    limits: &Limits,
    masker: &Masker,
) -> Result<(), Refusal> {
    let (id, boolean) = (&variable.id, variable.value_type == VariableType::Boolean);
    match (supplied, &variable.value) {
        (Some(supplied), _) => {
            let value = converted(variable, supplied, mode, limits).map_err(|why| Refusal(format!("`{id}` {why}")))?;
            if is_secret_name(id) {
                masker.add_value(&value, Source::Operator);
            }
            masker.learn(&value);
            store.declare(id, value, Declared { template: false, boolean })?;
        }
        (None, Some(literal)) => store.declare(id, literal.clone(), Declared { template: true, boolean })?,
        (None, None) => store.reserve(id),
    }
    Ok(())
}

/// The value of each supplied name, and of each manifest variable that is secret or may be a URL, as the run starts.
/// One that refers to something that has no value yet is left out.
pub(crate) fn starting_values<'a>(
    plan: &'a Plan,
    inputs: &'a Inputs,
    store: &Store,
    allowance: &mut Allowance,
) -> Result<Vec<(&'a str, Value)>, Refusal> {
    let mut values = Vec::new();
    for variable in plan.variables.iter().filter(|variable| !inputs.contains_key(&variable.id)) {
        let Some(written) = store.get(&variable.id).filter(|written| variable.secret || written.is_string()) else {
            continue;
        };
        let offered = if variable.secret { allowance.bytes_left } else { allowance.bytes_left.min(LONGEST_URL) };
        let mut own = Allowance { bytes_left: offered };
        match own.resolve(written, store) {
            Ok(value) => values.push((variable.id.as_str(), value)),
            Err(error @ ResolveError::TooLarge) if offered == allowance.bytes_left => {
                return Err(Refusal(format!("the variables up to `{}`: {error}", variable.id)));
            }
            Err(_) => {}
        }
        allowance.bytes_left -= offered - own.bytes_left;
    }
    values.extend(inputs.keys().filter_map(|name| Some((name.as_str(), Value::clone(store.get(name)?)))));
    Ok(values)
}

fn trimmed_if(secret: bool, value: &Value) -> Value {
    match value {
        Value::String(text) if secret => text.trim().into(),
        other => other.clone(),
    }
}

fn is_blank(value: &Value) -> bool {
    value.as_str().is_some_and(|text| text.trim().is_empty())
}

fn missing_inputs(missing: &[&Variable]) -> Refusal {
    let lines = missing.iter().map(|variable| {
        let example = variable.placeholder.as_deref().unwrap_or("VALUE");
        let purpose = variable.description.as_ref().map(|text| format!("    ({})", text.trim())).unwrap_or_default();
        format!("\n  --var {}={example}{purpose}", variable.id)
    });
    Refusal(format!(
        "the TCK needs inputs that were not supplied; give each as a run variable:{}",
        lines.collect::<String>()
    ))
}
