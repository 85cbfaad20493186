//! What is wrong with a check as it is written.

use serde_json::Value;

use super::exact::type_fault;
use super::form::{self, Form, Severity, Unknown};
use super::operator::{IS_ABSENT, Operator};
use crate::{OutputFields, has_references, path_root, suggestion, suggestion_or_list};

const COMMON_KEYS: [&str; 7] = ["input", "path", "each", "operator", "severity", "schema", "source"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CheckFault {
    /// The key of `with` that it is about; `None` for `uses`, or for a key that is missing.
    pub key: Option<String>,
    pub message: String,
    /// The check still compiles, and exact rules find no fault with it.
    pub warning: bool,
}

impl CheckFault {
    fn error(key: Option<&str>, message: impl Into<String>) -> Self {
        Self { key: key.map(str::to_owned), message: message.into(), warning: false }
    }
}

/// Every fault of one check. With no `fields`, any `input` is taken to exist.
pub fn check_faults(uses: &str, with: &Value, fields: Option<&OutputFields<'_>>) -> Vec<CheckFault> {
    let mut faults = match Form::of(uses, with) {
        Ok(Form::Operator(operator)) => operand_faults(operator, with),
        Ok(Form::Schema) => Vec::new(),
        Err(Unknown::Uses(message)) => vec![CheckFault::error(None, message)],
        Err(Unknown::Operator(message)) => vec![CheckFault::error(Some("operator"), message)],
    };
    faults.extend(input_fault(with, fields));
    faults.extend(severity_fault(with));
    faults.extend(
        form::each(with)
            .err()
            .filter(|_| !has_references(&with["each"]))
            .map(|why| CheckFault::error(Some("each"), why)),
    );
    if !with["path"].is_null() && !form::reads_path_loosely(uses, with) {
        let message = format!("`{uses}` ignores `path`; add the path to `input`, or use `validate/field`");
        faults.push(CheckFault { warning: true, ..CheckFault::error(Some("path"), message) });
    }
    faults
}

/// An unknown severity. One written as a reference is judged when the check runs.
pub fn severity_fault(with: &Value) -> Option<CheckFault> {
    let written = &with["severity"];
    let is_known = Severity::parse(written).is_some() || (written.is_string() && has_references(written));
    (!is_known).then(|| CheckFault::error(Some("severity"), Severity::refusal(written)))
}

fn input_fault(with: &Value, fields: Option<&OutputFields<'_>>) -> Option<CheckFault> {
    let message = match form::input(with) {
        Ok(_) if has_references(&with["input"]) => return None,
        Ok(input) => unknown_root(input, fields?)?,
        Err(message) => message.to_owned(),
    };
    Some(CheckFault::error(with.get("input").map(|_| "input"), message))
}

pub(super) fn unknown_root(input: &str, fields: &OutputFields<'_>) -> Option<String> {
    let root = path_root(input);
    (!fields.allows_input(input))
        .then(|| format!("the step has no output `{root}`{}", suggestion_or_list(root, fields.roots())))
}

fn operand_faults(operator: &Operator, with: &Value) -> Vec<CheckFault> {
    let name = operator.name;
    let accepted = || COMMON_KEYS.iter().chain(operator.operands).copied();
    let written = with.as_object().into_iter().flat_map(|members| members.keys());
    let stray = written.filter(|key| !accepted().any(|accepted| accepted == *key)).map(|key| {
        let remedy = match suggestion(key, accepted()) {
            none if none.is_empty() => "; remove it, or name an `operator` that does".to_owned(),
            suggested => suggested,
        };
        CheckFault::error(Some(key), format!("the operator `{name}` does not read `{key}`{remedy}"))
    });
    let missing = operator.operands.iter().filter(|key| with.get(key).is_none());
    let misuse = match name {
        "is_type" if !has_references(&with["value"]) => type_fault(&with["value"]).map(|why| ("value", why)),
        IS_ABSENT if with["each"] == true => {
            Some(("each", "an item is never absent; remove `each`, and write a path such as `$.items[*].error`".into()))
        }
        _ => None,
    };
    stray
        .chain(misuse.map(|(key, message)| CheckFault::error(Some(key), message)))
        .chain(missing.map(|key| CheckFault::error(None, format!("the operator `{name}` needs `{key}` under `with`"))))
        .collect()
}
