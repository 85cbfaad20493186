//! Says what a run is: which TCK, which player and which system.

use serde_json::{Map, Value};
use testlab_compiler::plan::Plan;
use testlab_events::Identity;
use testlab_mask::{MASK, Masker};
use testlab_settings::{Binding, Bindings};

use crate::RunOptions;

/// A run that will be refused has no `bindings`. It shows no value, since one under a misspelt name may be a secret.
pub(crate) fn of(plan: &Plan, options: &RunOptions, bindings: Option<&Bindings>, masker: &Masker) -> Identity {
    let secret = options.secret_inputs(plan);
    let shown = |(name, value): (&String, &Value)| {
        let value = match value.as_str() {
            _ if bindings.is_none() || secret.contains(name) => MASK.into(),
            Some(text) if !masker.is_secret_name(name) => masker.url(text).into(),
            _ => masker.named(name, value).into_owned(),
        };
        (masker.operator_text(name).into_owned(), value)
    };
    let mut identity = Identity::default();
    (identity.tck, identity.checks) = (plan.provenance.clone(), plan.checks);
    env!("CARGO_PKG_VERSION").clone_into(&mut identity.player_version);
    identity.inputs = options.inputs.iter().map(shown).collect();
    let bound = bindings.into_iter().flat_map(Bindings::iter);
    identity.bindings = bound.map(|binding| (binding.id().to_string(), fields(binding, masker))).collect();
    identity
}

/// Only the operator's own secrets are masked here, so that a TCK cannot hide which system it tested.
fn fields(binding: &Binding, masker: &Masker) -> Value {
    let set = binding.id().fields().iter().filter_map(|field| Some((*field, binding.field(field)?)));
    let mut fields: Map<_, _> = set.map(|(field, value)| (field.to_owned(), masker.url(value).into())).collect();
    fields.extend(binding.api_key().map(|_| ("api_key".to_owned(), MASK.into())));
    fields.into()
}
