//! What each operator means.

use std::cmp::Ordering;

use serde_json::Value;

use super::exact;
use crate::value::{Alike, kind, length, same_json};
use crate::{headers, lower, number, regex, same_value, suggestion_or_list, text, truthy};

/// Whether the subject passes. An error is a failure too, and says more of why.
pub(super) type Verdict = Result<bool, String>;

type Test = fn(subject: &Value, operand: &Value) -> Verdict;
type ExactTest = fn(subject: &Value, operand: &Value, alike: Alike<'_>) -> Verdict;

pub(super) struct Operator {
    pub name: &'static str,
    /// The keys of `with` that it reads. Several are passed to `test` as a list.
    pub operands: &'static [&'static str],
    /// Completes "expected it to …".
    pub wish: &'static str,
    pub test: Test,
    /// Its meaning by exact rules, if that is another.
    pub exact: Option<ExactTest>,
    /// The loose rules never had it, so it finds its subject by exact rules in every mode.
    pub is_exact_only: bool,
}

const VALUE: &[&str] = &["value"];
pub(super) const IS_ABSENT: &str = "is_absent";

const fn operator(name: &'static str, operands: &'static [&'static str], wish: &'static str, test: Test) -> Operator {
    Operator { name, operands, wish, test, exact: None, is_exact_only: false }
}

static OPERATORS: [Operator; 24] = [
    operator("not_null", &[], "have a value", |a, _| Ok(!a.is_null())),
    operator("is_null", &[], "be null", |a, _| Ok(a.is_null())),
    operator("not_empty", &[], "be non-empty", |a, _| Ok(truthy(a))),
    operator("equals", VALUE, "equal", |a, v| Ok(equals(a, v))).exactly(exact::equals),
    operator("not_equals", VALUE, "differ from", |a, v| Ok(!equals(a, v)))
        .exactly(|a, v, _| Ok(!same_json(a, v, &|_, _| false))),
    operator("contains", VALUE, "contain", |a, v| Ok(contains(a, v))).exactly(exact::contains),
    operator("not_contains", VALUE, "be free of", |a, v| Ok(!contains(a, v)))
        .exactly(|a, v, _| Ok(exact::contains(a, v, &|_, _| false) != Ok(true))),
    operator("is_in", VALUE, "occur in", |a, v| Ok(!a.is_null() && a != "" && lower(v).contains(&*lower(a))))
        .exactly(exact::is_in),
    operator("one_of", VALUE, "be one of", |a, v| Ok(one_of(a, v)))
        .exactly(|a, v, alike| Ok(exact::one_of(a, v, alike))),
    operator("none_of", VALUE, "be none of", |a, v| Ok(!one_of(a, v)))
        .exactly(|a, v, _| Ok(!exact::one_of(a, v, &|_, _| false))),
    operator("has_key", VALUE, "have the key", has_key),
    operator("not_has_key", VALUE, "lack the key", |a, v| Ok(!has_key(a, v)?)),
    operator("matches_regex", VALUE, "match", |a, v| regex::search(&text(v), a.as_str().ok_or("only text can match")?)),
    operator("gt", VALUE, "be above", |a, v| stands(a, Ordering::is_gt, v)),
    operator("gte", VALUE, "be at least", |a, v| stands(a, Ordering::is_ge, v)),
    operator("lt", VALUE, "be below", |a, v| stands(a, Ordering::is_lt, v)),
    operator("lte", VALUE, "be at most", |a, v| stands(a, Ordering::is_le, v)),
    operator("between", &["min", "max"], "be within", between),
    operator("length_equals", VALUE, "have the length", |a, v| Ok(measured(a)? == wanted_length(v)?)),
    operator("length_gt", VALUE, "be longer than", |a, v| Ok(measured(a)? > wanted_length(v)?)),
    operator("length_lt", VALUE, "be shorter than", |a, v| Ok(measured(a)? < wanted_length(v)?)),
    // A test is given only what was found.
    operator(IS_ABSENT, &[], "be absent", |_, _| Ok(false)).exact_only(),
    operator("unique", &[], "have no two equal items", |a, _| exact::unique(a)).exact_only(),
    operator("is_type", VALUE, "be of the type", exact::is_type).exact_only(),
];

pub fn operator_names() -> impl Iterator<Item = &'static str> {
    OPERATORS.iter().map(|operator| operator.name)
}

impl Operator {
    const fn exactly(self, test: ExactTest) -> Self {
        Self { exact: Some(test), ..self }
    }

    const fn exact_only(self) -> Self {
        Self { is_exact_only: true, ..self }
    }

    pub fn test_exactly(&self, subject: &Value, operand: &Value, alike: Alike<'_>) -> Verdict {
        self.exact.map_or_else(|| (self.test)(subject, operand), |test| test(subject, operand, alike))
    }

    /// The error is a message with a remedy.
    pub fn named(name: &str) -> Result<&'static Self, String> {
        let known = OPERATORS.iter().find(|operator| operator.name == name);
        known.ok_or_else(|| format!("`{name}` is not an operator{}", suggestion_or_list(name, operator_names())))
    }

    /// Its operand among a check's parameters. One that is missing is null.
    pub fn operand(&self, with: &Value) -> Value {
        match self.operands {
            [] => Value::Null,
            [key] => with[key].clone(),
            keys => keys.iter().map(|key| with[key].clone()).collect(),
        }
    }

    pub fn reads_keys(&self) -> bool {
        self.name.ends_with("has_key") || self.name.ends_with("contains")
    }
}

fn equals(a: &Value, b: &Value) -> bool {
    same_value(a, b)
        || if a.is_boolean() || b.is_boolean() { lower(a).eq_ignore_ascii_case(&lower(b)) } else { text(a) == text(b) }
}

fn contains(subject: &Value, part: &Value) -> bool {
    let part = text(part);
    !subject.is_null() && (text(subject).contains(&*part) || headers::has_in_a_name(subject, &part))
}

fn one_of(subject: &Value, choices: &Value) -> bool {
    exact::as_list(choices).iter().any(|choice| same_value(subject, choice))
}

fn has_key(subject: &Value, key: &Value) -> Verdict {
    match (subject, key) {
        (Value::Object(_), Value::Array(_) | Value::Object(_)) => Err(format!("{} cannot be a key", kind(key))),
        (Value::Object(_), Value::String(key)) => Ok(headers::member(subject, key).is_some()),
        _ => Ok(false),
    }
}

fn stands(subject: &Value, wanted: fn(Ordering) -> bool, operand: &Value) -> Verdict {
    Ok(number::order(subject, operand)?.is_some_and(wanted))
}

fn between(subject: &Value, bounds: &Value) -> Verdict {
    match bounds.as_array().map(Vec::as_slice) {
        Some([min, max]) => Ok(stands(subject, Ordering::is_ge, min)? & stands(subject, Ordering::is_le, max)?),
        _ => Err("the bounds must be `[min, max]`".to_owned()),
    }
}

fn measured(subject: &Value) -> Result<f64, &'static str> {
    length(subject).map(|length| length as f64).ok_or("only text, lists and objects have a length")
}

fn wanted_length(operand: &Value) -> Result<f64, &'static str> {
    let length = match operand {
        Value::String(text) => number::parse_integer(text).as_ref().map(number::float),
        _ => number::to_float(operand),
    };
    length.filter(|length| length.is_finite()).map(f64::trunc).ok_or("a length must be an integer")
}
