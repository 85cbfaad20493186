use std::borrow::Cow;
use std::fmt;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::{Failure, Result};

/// Any JSON value, left unparsed. It is far cheaper than a `Value` for large data that a step only hands on.
///
/// It cannot be a field of a struct that is itself under `#[serde(flatten)]`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Json(Box<RawValue>);

impl Json {
    /// The JSON text.
    pub fn as_str(&self) -> &str {
        self.0.get()
    }

    pub fn is_null(&self) -> bool {
        self.as_str() == "null"
    }

    /// The value, if it is text.
    pub fn text(&self) -> Option<String> {
        serde_json::from_str(self.as_str()).ok()
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        decode(self.as_str(), "A value")
    }
}

impl JsonSchema for Json {
    fn schema_name() -> Cow<'static, str> {
        "Json".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        Schema::default()
    }
}

/// Panics on what JSON cannot hold, such as a map whose keys are lists: that is a fault of the component.
pub(crate) fn encode(value: &(impl Serialize + ?Sized)) -> String {
    serde_json::to_string(value).unwrap_or_else(|error| panic!("a value cannot be written as JSON: {error}"))
}

pub(crate) fn decode<T: DeserializeOwned>(text: &str, what: impl fmt::Display) -> Result<T> {
    serde_json::from_str(text).map_err(|error| Failure::authoring(format!("{what} cannot be used: {}", cause(&error))))
}

/// The message without its position, which would point into text that the user never sees.
pub(crate) fn cause(error: &serde_json::Error) -> String {
    let message = error.to_string();
    let position = format!(" at line {} column {}", error.line(), error.column());
    message.strip_suffix(&position).unwrap_or(&message).to_owned()
}
