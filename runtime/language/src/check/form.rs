//! The ways in which a check can be written.

use std::borrow::Cow;

use serde_json::Value;

use super::operator::Operator;
use crate::json_path::is_json_path;
use crate::{suggestion_or_list, text};

const ASSERT: &str = "validate/assert";
const FIELD: &str = "validate/field";
const SCHEMA: &str = "validate/schema";

/// The kinds of check. The first two may be followed by `/OPERATOR`.
pub const CHECK_USES: [&str; 3] = [ASSERT, FIELD, SCHEMA];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Severity {
    #[default]
    Hard,
    /// A failure is reported and leaves the verdict alone.
    Soft,
}

impl Severity {
    /// Reads `with.severity`, in any case; null is the default.
    pub fn parse(written: &Value) -> Option<Self> {
        match written {
            Value::Null => Some(Self::Hard),
            Value::String(word) if word.eq_ignore_ascii_case("hard") => Some(Self::Hard),
            Value::String(word) if word.eq_ignore_ascii_case("soft") => Some(Self::Soft),
            _ => None,
        }
    }

    pub(super) fn refusal(written: &Value) -> String {
        format!("`{}` is not a severity; use `hard` or `soft`", text(written))
    }
}

#[derive(Clone, Copy)]
pub(super) enum Form {
    Operator(&'static Operator),
    Schema,
}

/// Which part of a check names nothing known. Each variant holds the error message.
pub(super) enum Unknown {
    Uses(String),
    Operator(String),
}

impl Form {
    pub fn of(uses: &str, with: &Value) -> Result<Self, Unknown> {
        match (uses, uses.rsplit_once('/')) {
            (SCHEMA, _) => Ok(Self::Schema),
            (ASSERT | FIELD, _) => {
                let name = if with["operator"].is_null() { "not_null".into() } else { text(&with["operator"]) };
                Operator::named(&name).map(Self::Operator).map_err(Unknown::Operator)
            }
            (_, Some((ASSERT | FIELD, name))) => Operator::named(name).map(Self::Operator).map_err(Unknown::Uses),
            _ => Err(Unknown::Uses(format!("`{uses}` is not a check{}", suggestion_or_list(uses, CHECK_USES)))),
        }
    }
}

pub fn is_schema_check(uses: &str) -> bool {
    uses == SCHEMA
}

pub(super) fn is_field_check(uses: &str) -> bool {
    uses.starts_with(FIELD)
}

pub(super) fn path(with: &Value) -> Cow<'_, str> {
    if with["path"].is_null() { "".into() } else { text(&with["path"]) }
}

/// By loose rules only `validate/field` applies a plain `path`, unless the check has `each`.
pub(super) fn reads_path_loosely(uses: &str, with: &Value) -> bool {
    is_field_check(uses) || with["each"] == true || is_json_path(&path(with))
}

/// Whether the operator applies to each item of the subject. The error is a message.
pub(super) fn each(with: &Value) -> Result<bool, &'static str> {
    match &with["each"] {
        Value::Null => Ok(false),
        written => written.as_bool().ok_or("`each` must be `true` or `false`"),
    }
}

/// Whether a check looks at the HTTP status.
pub fn reads_status(uses: &str, with: &Value) -> bool {
    let path = if reads_path_loosely(uses, with) { path(with) } else { "".into() };
    let field = (with["input"].as_str().unwrap_or_default(), path.trim_start_matches("$."));
    matches!(field, ("status_code" | "response.status_code", "") | ("response", "status_code"))
}

/// A check's `input`. The error is a message.
pub(super) fn input(with: &Value) -> Result<&str, &'static str> {
    match &with["input"] {
        Value::String(input) if !input.is_empty() => Ok(input),
        _ => Err("a check needs `input` under `with`: the name of what it reads, such as `status_code` or `value`"),
    }
}

/// Whether a check may run a pattern, a schema or a JSONPath. Others take time in step with their values.
pub fn may_take_long(uses: &str, with: &Value) -> bool {
    !matches!(Form::of(uses, with), Ok(Form::Operator(operator)) if !condition_may_take_long(operator.name, &path(with)))
}

/// The same for an operator and a path as a step applies them.
pub fn condition_may_take_long(operator: &str, path: &str) -> bool {
    operator == "matches_regex" || crate::json_path::is_json_path(path)
}
