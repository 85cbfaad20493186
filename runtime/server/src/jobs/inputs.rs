//! A job's `runtime_vars`, as clients and the store get them.

use std::collections::HashSet;
use std::sync::Arc;

use serde_json::value::RawValue;
use serde_json::{Map, Value};
use testlab::mask::{MASK, Masker};
use testlab::settings::Inputs;

use crate::json_text;

/// The inputs of a run, and what tells which of them are secret.
pub(super) struct RunInputs {
    pub values: Inputs,
    /// The names of the inputs that are always hidden. The masker alone would miss a very short value.
    pub secret: HashSet<String>,
    pub masker: Arc<Masker>,
}

impl RunInputs {
    /// Hides all that is known to be secret by now. Any later step may add to that.
    pub fn masked(&self) -> Box<RawValue> {
        let shown = |(name, value): (&String, &Value)| {
            let is_secret = self.secret.contains(name);
            (name.clone(), if is_secret { MASK.into() } else { self.masker.named(name, value).into_owned() })
        };
        json_text(&self.values.iter().map(shown).collect::<Map<_, _>>())
    }
}

/// The inputs with every value masked. This is what is stored until the job has run to its end.
pub(super) fn all_masked(inputs: &Inputs) -> Box<RawValue> {
    json_text(&inputs.keys().map(|name| (name.clone(), MASK.into())).collect::<Map<_, _>>())
}
