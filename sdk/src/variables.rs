//! Reads of the run's variables. A shipped component needs the name under `allow.variables`.

use serde::de::DeserializeOwned;

use crate::{Result, host, json};

/// The value of a variable, named as in a reference, such as `env.part_id`; `None` if it is unset or null.
/// A credential is a handle.
pub fn get<T: DeserializeOwned>(name: &str) -> Result<Option<T>> {
    host::variable(name)?.map_or(Ok(None), |value| json::decode(&value, format_args!("The variable '{name}'")))
}
