//! The language's paths and operators, so that a step agrees with the checks.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::json::{decode, encode};
use crate::{Result, host};

/// Applies `path`, if any, to `subject`, then `operator`. `between` takes `[min, max]` as its operand.
pub fn holds(subject: &impl Serialize, path: Option<&str>, operator: &str, operand: &impl Serialize) -> Result<bool> {
    host::holds(&encode(subject), path, operator, &encode(operand))
}

/// The value at `path`. It fails, naming the segment, where a check's path would give null.
pub fn extract<T: DeserializeOwned>(subject: &impl Serialize, path: &str) -> Result<T> {
    decode(&host::extract(&encode(subject), path)?, format_args!("The value at '{path}'"))
}

/// The text that a value becomes when a reference to it stands inside longer text.
pub fn text(value: &(impl Serialize + ?Sized)) -> String {
    host::text(&encode(value))
}
