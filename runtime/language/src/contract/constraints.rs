//! The keywords that judge one value without looking into its children.

use std::collections::HashSet;

use serde_json::Value;

use super::types;
use crate::value::length;
use crate::{number, regex, same_value};

/// What `keyword` asks of `value`, if it is broken. The text completes "it must …".
pub(super) fn broken(schema: &Value, keyword: &str, limit: &Value, value: &Value) -> Option<String> {
    let bound = |holds: fn(f64, f64) -> bool, wish: &str| {
        let (value, bound) = (number::float(value.as_number()?), limit.as_f64()?);
        (!holds(value, bound)).then(|| format!("be {wish} {limit}"))
    };
    match (keyword, value) {
        ("const", _) => (!is_same(limit, value)).then(|| format!("be {limit}")),
        ("enum", _) => (!limit.as_array()?.iter().any(|choice| is_same(choice, value)))
            .then(|| format!("be {}", types::describe([schema]))),
        ("minimum", _) => bound(|value, bound| value >= bound, "at least"),
        ("maximum", _) => bound(|value, bound| value <= bound, "at most"),
        ("exclusiveMinimum", _) => bound(|value, bound| value > bound, "above"),
        ("exclusiveMaximum", _) => bound(|value, bound| value < bound, "below"),
        ("multipleOf", _) => bound(|value, step| (value / step - (value / step).round()).abs() < 1e-9, "a multiple of"),
        ("minLength" | "maxLength", Value::String(_)) => broken_length(keyword, limit, value, "character"),
        ("minItems" | "maxItems", Value::Array(_)) => broken_length(keyword, limit, value, "item"),
        ("minProperties" | "maxProperties", Value::Object(_)) => broken_length(keyword, limit, value, "key"),
        ("pattern", Value::String(text)) => {
            let pattern = limit.as_str()?;
            (regex::search(pattern, text) != Ok(true)).then(|| format!("match `{pattern}`"))
        }
        ("uniqueItems", Value::Array(items)) if *limit == true => {
            (items.iter().collect::<HashSet<_>>().len() < items.len()).then(|| "not repeat an item".to_owned())
        }
        _ => None,
    }
}

/// JSON Schema, unlike the language, tells `true` from `1`.
fn is_same(a: &Value, b: &Value) -> bool {
    a.is_boolean() == b.is_boolean() && same_value(a, b)
}

fn broken_length(keyword: &str, limit: &Value, value: &Value, unit: &str) -> Option<String> {
    let (length, limit) = (length(value)? as u64, limit.as_u64()?);
    let (holds, wish) =
        if keyword.starts_with("min") { (length >= limit, "at least") } else { (length <= limit, "at most") };
    (!holds).then(|| format!("have {wish} {limit} {unit}{}", if limit == 1 { "" } else { "s" }))
}
