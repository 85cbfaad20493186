//! Questions to the person who runs the TCK. A shipped component needs `allow.operator: true`.

use schemars::JsonSchema;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use crate::{Failure, Result, Seconds, host};

/// What to tell the operator.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Action {
    /// A short heading.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// What is expected, and why.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// What to do: one instruction, or a list of them.
    #[serde(default, deserialize_with = "one_or_many", skip_serializing_if = "Vec::is_empty")]
    #[schemars(extend("type" = ["array", "string"]))]
    pub recommendation: Vec<String>,
    /// Values that the operator needs for it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fields: Vec<ActionField>,
}

/// A value to show, with its label.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ActionField {
    #[schemars(length(min = 1))]
    pub label: String,
    #[schemars(extend("type" = ["string", "number", "boolean"]))]
    pub value: Value,
}

fn one_or_many<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    let items = match Value::deserialize(deserializer)? {
        Value::Array(items) => items,
        one => vec![one],
    };
    let text =
        |item: Value| item.as_str().map(str::to_owned).ok_or_else(|| D::Error::custom("a recommendation is text"));
    items.into_iter().map(text).collect()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presentation {
    Dropdown,
    CatalogOffers,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Choice {
    /// What `--choose` matches.
    pub id: String,
    pub label: String,
    pub description: Option<String>,
    pub details: Value,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Question {
    pub presentation: Presentation,
    pub choices: Vec<Choice>,
    pub timeout: Seconds,
    pub action: Option<Action>,
}

/// Waits for the operator, and gives the position in `question.choices` of the choice that was taken.
pub fn choose(question: &Question) -> Result<usize> {
    let position = host::choose(question)?;
    if position < question.choices.len() {
        return Ok(position);
    }
    Err(Failure::engine(format!("Choice {position} was taken, but there are only {}", question.choices.len())))
}
