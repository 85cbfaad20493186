//! Says what a run is: which TCK, which player and which system.

use serde_json::{Map, Value};
use testlab_compiler::plan::Plan;
use testlab_contract::Limits;
use testlab_events::Identity;
use testlab_language::references_in;
use testlab_mask::{MASK, Masker};
use testlab_settings::{Binding, Bindings, Discovery};

use crate::{RunOptions, overrides};

/// Every input is masked; [`inputs`] gives them as they may be shown.
pub(crate) fn of(plan: &Plan, options: &RunOptions, bindings: Option<&Bindings>, masker: &Masker) -> Identity {
    let mut identity = Identity::default();
    (identity.tck, identity.checks) = (plan.provenance.clone(), plan.checks);
    identity.replay = options.world.replay().is_some();
    env!("CARGO_PKG_VERSION").clone_into(&mut identity.player_version);
    identity.inputs =
        options.inputs.keys().map(|name| (masker.operator_text(name).into_owned(), MASK.into())).collect();
    let bound = bindings.into_iter().flat_map(Bindings::iter);
    identity.bindings = bound.map(|binding| (binding.id().to_string(), fields(binding, masker))).collect();
    let discovery = bindings.into_iter().flat_map(|bindings| bindings.discovery().fields());
    let discovery: Map<_, _> = discovery.map(|(field, value)| (field.to_owned(), masker.url(value).into())).collect();
    identity.bindings.extend((!discovery.is_empty()).then(|| (Discovery::NAME.to_owned(), discovery.into())));
    identity
}

/// The inputs, with all that is known to be secret by now masked. So is one that the TCK never names, which may be a
/// secret under a misspelt name.
pub(crate) fn inputs(plan: &Plan, options: &RunOptions, limits: &Limits, masker: &Masker) -> Map<String, Value> {
    let secret = options.secret_inputs(plan);
    let shown = |(name, given): (&String, &Value)| {
        let variable = plan.variables.iter().find(|variable| variable.id == *name);
        let is_known = variable.is_some() || overrides::is_operators(plan, name) || is_referred_to(plan, name);
        let value = variable.map_or(Ok(given.clone()), |variable| variable.value_type.convert(given.clone(), limits));
        let value = match value.ok().filter(|_| is_known && !secret.contains(name)) {
            None => MASK.into(),
            Some(Value::String(text)) if !masker.is_secret_name(name) => masker.url(&text).into(),
            Some(value) => masker.named(name, &value).into_owned(),
        };
        (masker.operator_text(name).into_owned(), value)
    };
    options.inputs.iter().map(shown).collect()
}

fn is_referred_to(plan: &Plan, name: &str) -> bool {
    let of_steps = plan.all_steps().flat_map(|step| step.checks.iter().map(|check| &check.with).chain([&step.with]));
    let of_assets = plan.schemas.iter().chain(&plan.testdata).filter_map(|asset| asset.json.as_deref());
    let of_variables = plan.variables.iter().filter_map(|variable| variable.value.as_ref());
    of_steps.chain(of_assets).chain(of_variables).flat_map(references_in).any(|reference| reference.name() == name)
}

/// Only the operator's own secrets are masked here, so that a TCK cannot hide which system it tested.
fn fields(binding: &Binding, masker: &Masker) -> Value {
    let set = binding.id().fields().iter().filter_map(|field| Some((*field, binding.field(field)?)));
    let mut fields: Map<_, _> = set.map(|(field, value)| (field.to_owned(), masker.url(value).into())).collect();
    fields.extend(binding.api_key().map(|_| ("api_key".to_owned(), MASK.into())));
    fields.into()
}
