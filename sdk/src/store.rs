//! Writes to the run's variables. Built-in components only.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use testlab_contract::VariableUse;

use crate::{Result, host, json, mark};

pub fn set(name: &str, value: &(impl Serialize + ?Sized)) -> Result<()> {
    host::store(name, &json::encode(value))
}

/// A variable that also gets the output, for the rest of the run.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[schemars(transform = mark::variable(VariableUse::Write))]
pub struct StoreIn(pub String);

impl StoreIn {
    /// Stores the value, unless the name is empty.
    pub fn keep(&self, value: &(impl Serialize + ?Sized)) -> Result<()> {
        if self.0.is_empty() { Ok(()) } else { set(&self.0, value) }
    }
}
