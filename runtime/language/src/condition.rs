//! A step's `if`.

use serde_json::Value;

use crate::reference::{CLOSE, OPEN};
use crate::{Found, Scope, lower, truthy};

const FORMS: &str = "write one of `success()`, `always()`, `failure()`, `steps.ID.outcome == 'success'`, `vars.NAME` or \
                     `vars.NAME == 'text'`; `!=` works too, but `&&`, `||` and `!` do not";

/// How a step ended, as a condition sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Success,
    Failure,
    Skipped,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Condition {
    /// An empty condition, `success()` or `always()`. These always hold, because a failure ends the phase before any
    /// further condition is read.
    Always,
    /// `failure()`, which for the same reason never holds.
    Never,
    Outcome {
        step: String,
        outcome: Outcome,
        negated: bool,
    },
    Truthy {
        name: String,
    },
    Equals {
        name: String,
        text: String,
        negated: bool,
    },
}

impl Condition {
    /// The error is a message with a remedy.
    pub fn parse(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let bare = text.strip_prefix(OPEN).and_then(|rest| rest.strip_suffix(CLOSE)).map_or(text, str::trim);
        if bare.contains("${") {
            return Err(format!("the condition `{bare}` has `${{…}}` inside it; read a variable as `vars.NAME`"));
        }
        Self::parse_bare(bare).map_err(|remedy| format!("`{bare}` is not a condition; {remedy}"))
    }

    fn parse_bare(text: &str) -> Result<Self, &'static str> {
        let Some(at) = ["==", "!="].iter().filter_map(|operator| text.find(operator)).min() else {
            return match text {
                "" | "success()" | "always()" => Ok(Self::Always),
                "failure()" => Ok(Self::Never),
                _ => Ok(Self::Truthy { name: name_in(text, "vars.", "").ok_or(FORMS)? }),
            };
        };
        let (left, negated, right) = (text[..at].trim(), text[at..].starts_with('!'), text[at + 2..].trim());
        if let Some(step) = name_in(left, "steps.", ".outcome") {
            let outcome = match right {
                "'success'" => Outcome::Success,
                "'failure'" => Outcome::Failure,
                "'skipped'" => Outcome::Skipped,
                _ => return Err("compare an outcome with 'success', 'failure' or 'skipped', in single quotes"),
            };
            return Ok(Self::Outcome { step, outcome, negated });
        }
        let (name, text) = name_in(left, "vars.", "").zip(compared_text(right)).ok_or(FORMS)?;
        Ok(Self::Equals { name, text: text.to_owned(), negated })
    }

    /// The id of the step whose outcome it reads.
    pub fn step(&self) -> Option<&str> {
        match self {
            Self::Outcome { step, .. } => Some(step),
            _ => None,
        }
    }

    /// The name that it reads from the store.
    pub fn variable(&self) -> Option<&str> {
        match self {
            Self::Truthy { name } | Self::Equals { name, .. } => Some(name),
            _ => None,
        }
    }

    pub fn holds(&self, scope: &dyn Scope, outcome_of: impl Fn(&str) -> Option<Outcome>) -> bool {
        match self {
            Self::Always => true,
            Self::Never => false,
            Self::Outcome { step, outcome, negated } => (outcome_of(step) == Some(*outcome)) != *negated,
            Self::Truthy { name } => scope.find(name).is_some_and(is_true),
            Self::Equals { name, text, negated } => {
                let value = scope.find(name).map(|found| found.value).filter(|value| !value.is_null());
                (value.map(lower).unwrap_or_default() == *text) != *negated
            }
        }
    }
}

/// Whether a variable is truthy. `--var flag=false` supplies text, so a declared boolean treats that text as false.
fn is_true(found: Found<'_>) -> bool {
    let spells_false = matches!(found.value, Value::String(text) if text.trim().eq_ignore_ascii_case("false"));
    truthy(found.value) && !(found.boolean && spells_false)
}

fn name_in(text: &str, prefix: &str, suffix: &str) -> Option<String> {
    let name = text.strip_prefix(prefix)?.strip_suffix(suffix)?;
    let is_foreign = |letter: char| letter.is_whitespace() || "&|!()<>".contains(letter);
    (!name.is_empty() && !name.contains(is_foreign)).then(|| name.to_owned())
}

/// Text in single quotes, or one bare word.
fn compared_text(right: &str) -> Option<&str> {
    let text = match right.strip_prefix('\'') {
        Some(rest) => rest.strip_suffix('\'')?,
        None if right.is_empty() || right.contains(char::is_whitespace) => return None,
        None => right,
    };
    (!text.contains('\'')).then_some(text)
}
