//! Checks parameters and outputs against the JSON Schemas of a contract.
//!
//! This runs for every step, so it reads the schema as it goes and builds no validator. Contracts have no `$ref`.

mod constraints;
mod place;
mod types;
mod walk;

use std::fmt;

use serde_json::{Value, json};

use self::walk::{Mode, Walk};
use crate::Hop;

const MOST_JOINED: usize = 5;

/// One way in which a value breaks its schema. The message never quotes the value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SchemaFault {
    /// Where it is. An unknown key is the last hop; a missing one is reported at its object.
    pub at: Vec<Hop>,
    pub message: String,
}

impl fmt::Display for SchemaFault {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

/// The parameters as a step receives them: checked, converted to their declared types, and with defaults filled in.
pub fn bind(schema: &Value, with: Value) -> Result<Value, Vec<SchemaFault>> {
    let mut with = if with.is_null() { json!({}) } else { with };
    for (route, replacement) in Walk::run(Mode::Bind, schema, &with)? {
        edit(&mut with, &route, replacement);
    }
    Ok(with)
}

/// What [`bind`] is sure to refuse, whatever the references in `with` turn out to be.
pub fn binding_faults(schema: &Value, with: &Value) -> Vec<SchemaFault> {
    let nothing = json!({});
    Walk::run(Mode::Unresolved, schema, if with.is_null() { &nothing } else { with }).err().unwrap_or_default()
}

/// Checks `value` as it is, converting nothing.
pub fn conforms(schema: &Value, value: &Value) -> Result<(), Vec<SchemaFault>> {
    Walk::run(Mode::Strict, schema, value).map(drop)
}

/// The first few faults, as one message.
pub fn join_faults(faults: &[SchemaFault]) -> String {
    let shown = faults.iter().take(MOST_JOINED).map(SchemaFault::to_string);
    shown.chain((faults.len() > MOST_JOINED).then(|| "and more".to_owned())).collect::<Vec<_>>().join("; ")
}

/// Puts `replacement` at the end of `route`, or removes the member there.
fn edit(value: &mut Value, route: &[Hop], replacement: Option<Value>) -> Option<Value> {
    match (route, replacement) {
        ([], replacement) => Some(std::mem::replace(value, replacement?)),
        ([Hop::Key(key)], Some(member)) => value.as_object_mut()?.insert(key.clone(), member),
        ([Hop::Key(key)], None) => value.as_object_mut()?.shift_remove(key),
        ([Hop::Key(key), rest @ ..], replacement) => edit(value.get_mut(key)?, rest, replacement),
        ([Hop::Index(index), rest @ ..], replacement) => edit(value.get_mut(index)?, rest, replacement),
    }
}
