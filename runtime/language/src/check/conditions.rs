//! Paths and operators as steps apply them, to values of their own.

use serde_json::Value;
use testlab_contract::{Failure, code};

use super::operator::{IS_ABSENT, Operator, Verdict};
use crate::json_path::is_json_path;
use crate::lookup::within;
use crate::{get_path, regex};

/// Applies `path`, if any, and then an operator. `between` takes `[min, max]`. An unusable operand gives false.
pub fn holds(subject: &Value, path: Option<&str>, operator: &str, operand: &Value) -> Result<bool, Failure> {
    let (known, written) = (Operator::named(operator).map_err(Failure::authoring)?, path.unwrap_or_default());
    if known.is_exact_only {
        return holds_exactly(subject, path, operator, operand);
    }
    if is_json_path(written) {
        return settle((known.test)(&within(subject, written)?.found.value, operand));
    }
    settle((known.test)(get_path(subject, written), operand))
}

/// As [`holds`], by exact rules: of a path that finds nothing, only `is_absent` can hold.
pub fn holds_exactly(subject: &Value, path: Option<&str>, operator: &str, operand: &Value) -> Result<bool, Failure> {
    let operator = Operator::named(operator).map_err(Failure::authoring)?;
    let lookup = within(subject, path.unwrap_or_default())?;
    match &lookup.missing {
        _ if operator.name == IS_ABSENT => Ok(lookup.is_absent()),
        Some(_) => Ok(false),
        None => settle(operator.test_exactly(&lookup.found.value, operand, &|_, _| false)),
    }
}

fn settle(verdict: Verdict) -> Result<bool, Failure> {
    match verdict {
        Err(reason) if reason == regex::TOO_COSTLY => Err(Failure::authoring(reason).with_code(code::LIMIT_EXCEEDED)),
        verdict => Ok(verdict.unwrap_or(false)),
    }
}
