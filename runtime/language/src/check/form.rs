//! The ways in which a check can be written.

use serde_json::Value;

use super::operator::Operator;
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

/// Only `validate/field` applies `with.path`.
pub(super) fn reads_path(uses: &str) -> bool {
    uses.starts_with(FIELD)
}

/// A check's `input`. The error is a message.
pub(super) fn input(with: &Value) -> Result<&str, &'static str> {
    match &with["input"] {
        Value::String(input) if !input.is_empty() => Ok(input),
        _ => Err("a check needs `input` under `with`: the name of what it reads, such as `status_code` or `value`"),
    }
}
