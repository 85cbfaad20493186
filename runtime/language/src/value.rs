//! What the language means by true, equal and large.

use std::collections::{BTreeMap, HashMap};

use serde_json::Value;

use crate::number;

pub(crate) static NULL: Value = Value::Null;

/// What one value costs besides its text, roughly.
pub(crate) const NODE_BYTES: u64 = 32;

/// Everything but null, false, zero and what is empty.
pub fn truthy(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::Bool(flag) => *flag,
        Value::Number(number) => number::float(number) != 0.0,
        Value::String(text) => !text.is_empty(),
        Value::Array(items) => !items.is_empty(),
        Value::Object(members) => !members.is_empty(),
    }
}

/// Deep equality in which `1`, `1.0` and `true` are equal, and key order is ignored.
pub fn same_value(a: &Value, b: &Value) -> bool {
    same_json(a, b, &|a, b| match (a, b) {
        (Value::Bool(flag), Value::Number(number)) | (Value::Number(number), Value::Bool(flag)) => {
            number::float(number) == f64::from(*flag)
        }
        _ => false,
    })
}

/// Says which values of different types count as equal.
pub(crate) type Alike<'a> = &'a dyn Fn(&Value, &Value) -> bool;

/// Deep equality by JSON type, in which `1` equals `1.0` and key order is ignored.
pub(crate) fn same_json(a: &Value, b: &Value, alike: Alike<'_>) -> bool {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) => number::equal(a, b),
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same_json(a, b, alike))
        }
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| same_json(a, b, alike)))
        }
        _ if same_type(a, b) => a == b,
        _ => alike(a, b),
    }
}

pub(crate) fn same_type(a: &Value, b: &Value) -> bool {
    std::mem::discriminant(a) == std::mem::discriminant(b)
}

/// The positions of the first two items that are equal by [`same_json`].
pub(crate) fn first_repeat(items: &[Value]) -> Option<(usize, usize)> {
    let mut seen = HashMap::new();
    items.iter().enumerate().find_map(|(index, item)| Some((seen.insert(canonical(item).to_string(), index)?, index)))
}

/// A value that is spelt the same for all that are equal to it by [`same_json`].
fn canonical(value: &Value) -> Value {
    match value {
        Value::Number(number) => number::canonical(number).into(),
        Value::Array(items) => items.iter().map(canonical).collect(),
        Value::Object(members) => {
            let sorted: BTreeMap<_, _> = members.iter().collect();
            sorted.into_iter().map(|(key, member)| (key.clone(), canonical(member))).collect()
        }
        scalar => scalar.clone(),
    }
}

/// The type of a value as a message names it, such as "a list".
pub fn kind(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "a boolean",
        Value::Number(_) => "a number",
        Value::String(_) => "text",
        Value::Array(_) => "a list",
        Value::Object(_) => "an object",
    }
}

/// The code points of text, the items of a list or the members of an object.
pub(crate) fn length(value: &Value) -> Option<usize> {
    match value {
        Value::String(text) => Some(text.chars().count()),
        Value::Array(items) => Some(items.len()),
        Value::Object(members) => Some(members.len()),
        _ => None,
    }
}

/// The items of a list, or the members of an object.
pub(crate) fn children(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten().chain(value.as_object().into_iter().flat_map(|members| members.values()))
}

pub(crate) fn depth(value: &Value) -> usize {
    1 + children(value).map(depth).max().unwrap_or(0)
}

/// About how many bytes `value` takes; `None` as soon as that is known to be above `limit`.
pub fn size_within(value: &Value, limit: u64) -> Option<u64> {
    fn spend(value: &Value, left: u64) -> Option<u64> {
        let left = left.checked_sub(NODE_BYTES)?;
        match value {
            Value::Null | Value::Bool(_) => Some(left),
            Value::Number(number) => left.checked_sub(number.as_str().len() as u64),
            Value::String(text) => left.checked_sub(text.len() as u64),
            Value::Array(items) => items.iter().try_fold(left, |left, item| spend(item, left)),
            Value::Object(members) => {
                members.iter().try_fold(left, |left, (key, member)| spend(member, left.checked_sub(key.len() as u64)?))
            }
        }
    }
    spend(value, limit).map(|left| limit - left)
}
