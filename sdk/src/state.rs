//! A small map that only this component sees. It lasts for the run; the component's memory lasts for one call.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Result, host, json};

pub fn get<T: DeserializeOwned>(key: &str) -> Result<Option<T>> {
    host::state(key).map(|value| json::decode(&value, format_args!("The state '{key}'"))).transpose()
}

pub fn set(key: &str, value: &(impl Serialize + ?Sized)) -> Result<()> {
    host::set_state(key, Some(&json::encode(value)))
}

pub fn remove(key: &str) -> Result<()> {
    host::set_state(key, None)
}
