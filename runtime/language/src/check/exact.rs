//! What operators mean by exact rules, where that differs from the loose ones.

use serde_json::Value;

use super::operator::Verdict;
use crate::value::{Alike, first_repeat, kind, same_json, same_type};
use crate::{headers, lower, number, suggestion_or_list, text};

const TYPES: [&str; 7] = ["null", "boolean", "number", "integer", "string", "array", "object"];

pub(super) fn equals(a: &Value, b: &Value, alike: Alike<'_>) -> Verdict {
    match same_json(a, b, alike) {
        false if !same_type(a, b) && !a.is_null() && !b.is_null() => {
            Err(format!("{} never equals {}", kind(a), kind(b)))
        }
        same => Ok(same),
    }
}

pub(super) fn contains(subject: &Value, part: &Value, alike: Alike<'_>) -> Verdict {
    let (found, what) = match subject {
        Value::Array(items) => {
            (items.iter().any(|item| same_json(item, part, alike)), "a list contains only its items")
        }
        Value::Object(_) => {
            (is_scalar(part) && headers::member(subject, &lower(part)).is_some(), "an object contains only its keys")
        }
        Value::String(text) if is_scalar(part) => return Ok(text.contains(&*lower(part))),
        Value::String(_) => return Err(format!("{} is no part of a text", kind(part))),
        _ => return Err(format!("{} contains nothing", kind(subject))),
    };
    if found { Ok(true) } else { Err(what.to_owned()) }
}

pub(super) fn is_in(subject: &Value, whole: &Value, alike: Alike<'_>) -> Verdict {
    match whole {
        Value::Array(_) => Ok(one_of(subject, whole, alike)),
        Value::String(text) => Ok(is_scalar(subject) && subject != "" && text.contains(&*lower(subject))),
        _ => Err(format!("`value` must be a list or text, not {}", kind(whole))),
    }
}

pub(super) fn one_of(subject: &Value, choices: &Value, alike: Alike<'_>) -> bool {
    as_list(choices).iter().any(|choice| same_json(subject, choice, alike))
}

pub(super) fn as_list(choices: &Value) -> &[Value] {
    choices.as_array().map_or(std::slice::from_ref(choices), Vec::as_slice)
}

pub(super) fn unique(subject: &Value) -> Verdict {
    match first_repeat(subject.as_array().ok_or("only a list has items")?) {
        Some((earlier, later)) => Err(format!("the items {earlier} and {later} are equal")),
        None => Ok(true),
    }
}

pub(super) fn is_type(subject: &Value, wanted: &Value) -> Verdict {
    if let Some(fault) = type_fault(wanted) {
        return Err(fault);
    }
    Ok(as_list(wanted).iter().any(|name| match (name.as_str().unwrap_or("null"), subject) {
        ("integer", Value::Number(number)) => number::integer_digits(&number::canonical(number)).is_some(),
        ("null", Value::Null)
        | ("boolean", Value::Bool(_))
        | ("number", Value::Number(_))
        | ("string", Value::String(_))
        | ("array", Value::Array(_))
        | ("object", Value::Object(_)) => true,
        _ => false,
    }))
}

/// Why `wanted` names no type. YAML reads a bare `null` as the value, so that stands for the name.
pub(super) fn type_fault(wanted: &Value) -> Option<String> {
    let unknown = as_list(wanted).iter().find(|name| !name.is_null() && !TYPES.iter().any(|known| name == known))?;
    Some(format!("`{}` is not a JSON type{}", text(unknown), suggestion_or_list(&text(unknown), TYPES)))
}

/// Whether one is a number or a boolean, and the other is its text.
pub(super) fn is_spelling(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::String(text), other) | (other, Value::String(text)) => {
            (other.is_number() || other.is_boolean()) && text.eq_ignore_ascii_case(&lower(other))
        }
        _ => false,
    }
}

fn is_scalar(value: &Value) -> bool {
    value.is_string() || value.is_number() || value.is_boolean()
}
