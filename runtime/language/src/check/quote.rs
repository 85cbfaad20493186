//! Values as the message of a failed check shows them.

use serde_json::Value;
use testlab_mask::{MASK, Masker, truncate};

use crate::value::size_within;

const LONGEST_QUOTE: usize = 200;
const LARGEST_QUOTED_BYTES: u64 = 2048;

/// Masks first: once a value is text inside a message, the names of its members no longer protect them. The step
/// around a nested one is told the message.
pub(super) fn quote(value: &Value, secret: bool, masker: &Masker) -> String {
    let is_large = || size_within(value, LARGEST_QUOTED_BYTES).is_none();
    match value {
        Value::Null => "null".to_owned(),
        _ if secret => MASK.to_owned(),
        Value::String(text) => Value::from(truncate(&masker.for_tck().text(text), LONGEST_QUOTE)).to_string(),
        Value::Array(items) if is_large() => format!("a list of {} items", items.len()),
        Value::Object(members) if is_large() => format!("an object with {} members", members.len()),
        _ => truncate(&masker.for_tck().value(value).to_string(), LONGEST_QUOTE).into_owned(),
    }
}
