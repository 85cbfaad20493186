//! Says what a run is: which TCK, which player and which system.

use serde_json::{Map, Value};
use testlab_compiler::plan::Plan;
use testlab_events::Identity;
use testlab_mask::{MASK, Masker};
use testlab_settings::{Binding, Bindings};

use crate::RunOptions;

/// Every input is masked; [`inputs`] gives them as they may be shown.
pub(crate) fn of(plan: &Plan, options: &RunOptions, bindings: Option<&Bindings>, masker: &Masker) -> Identity {
    let mut identity = Identity::default();
    (identity.tck, identity.checks) = (plan.provenance.clone(), plan.checks);
    env!("CARGO_PKG_VERSION").clone_into(&mut identity.player_version);
    identity.inputs =
        options.inputs.keys().map(|name| (masker.operator_text(name).into_owned(), MASK.into())).collect();
    let bound = bindings.into_iter().flat_map(Bindings::iter);
    identity.bindings = bound.map(|binding| (binding.id().to_string(), fields(binding, masker))).collect();
    identity
}

/// The inputs, with all that is known to be secret by now masked.
pub(crate) fn inputs(plan: &Plan, options: &RunOptions, masker: &Masker) -> Map<String, Value> {
    let secret = options.secret_inputs(plan);
    let shown = |(name, value): (&String, &Value)| {
        let value = match value.as_str() {
            _ if secret.contains(name) => MASK.into(),
            Some(text) if !masker.is_secret_name(name) => masker.url(text).into(),
            _ => masker.named(name, value).into_owned(),
        };
        (masker.operator_text(name).into_owned(), value)
    };
    options.inputs.iter().map(shown).collect()
}

/// Only the operator's own secrets are masked here, so that a TCK cannot hide which system it tested.
fn fields(binding: &Binding, masker: &Masker) -> Value {
    let set = binding.id().fields().iter().filter_map(|field| Some((*field, binding.field(field)?)));
    let mut fields: Map<_, _> = set.map(|(field, value)| (field.to_owned(), masker.url(value).into())).collect();
    fields.extend(binding.api_key().map(|_| ("api_key".to_owned(), MASK.into())));
    fields.into()
}
