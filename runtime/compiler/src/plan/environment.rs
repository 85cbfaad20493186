use std::sync::Arc;

use serde_json::{Value, json};
use testlab_contract::{Limits, ServiceClass};
use testlab_language::bind;
use testlab_settings::Side;

/// A manifest variable.
#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    pub id: String,
    pub value_type: VariableType,
    pub source: VariableSource,
    /// Who supplies an input.
    pub scope: Option<Side>,
    /// The literal value, or an input's fallback. It may hold references. For the types `object` and `array`, text is
    /// already parsed.
    pub value: Option<Value>,
    pub secret: bool,
    pub description: Option<String>,
    /// What the operator must register, for [`VariableSource::Register`].
    pub instructions: Option<String>,
    /// An example of an input.
    pub placeholder: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VariableType {
    String,
    Integer,
    Number,
    Boolean,
    Object,
    Array,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VariableSource {
    Value,
    Register,
    Input,
    Generated,
}

/// An entry of `env.services`.
#[derive(Clone, Debug, PartialEq)]
pub struct Service {
    pub name: String,
    pub class: ServiceClass,
    /// An object with every field that the class requires. It may refer to variables, metadata and bindings.
    pub with: Value,
    /// Each `X` for which `env.services.NAME.X` is the service itself.
    pub aliases: Vec<String>,
}

/// A schema or a file of test data.
#[derive(Clone, Debug, PartialEq)]
pub struct Asset {
    pub id: String,
    /// From the TCK's root: `schemas/part.json`.
    pub path: String,
    pub bytes: Arc<[u8]>,
    /// `None` if the file is not JSON, which leaves its name unset.
    pub json: Option<Arc<Value>>,
}

impl VariableType {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::String => "string",
            Self::Integer => "integer",
            Self::Number => "number",
            Self::Boolean => "boolean",
            Self::Object => "object",
            Self::Array => "array",
        }
    }

    /// Text under `object` or `array` is parsed as YAML and must give that type; all else stays as it is.
    /// The error completes a sentence that starts with the variable's name, and does not quote the value.
    pub fn convert(self, value: Value, limits: &Limits) -> Result<Value, String> {
        match (&value, self) {
            (Value::String(text), Self::Object | Self::Array) => Ok(self.parse(text, limits)?.to_value()),
            _ => Ok(value),
        }
    }

    /// By exact rules a number or a boolean must be one, or be text that spells one. The error is as for `convert`.
    pub fn convert_exactly(self, value: Value) -> Result<Value, String> {
        let example = match self {
            Self::Integer => "42",
            Self::Number => "2.5",
            Self::Boolean => "`true` or `false`",
            Self::String | Self::Object | Self::Array => return Ok(value),
        };
        let value = value.as_str().map(|text| text.trim().into()).unwrap_or(value);
        let bound = bind(&json!({"properties": {"value": {"type": self.as_str()}}}), json!({"value": value}));
        let refusal = |_| format!("is declared `{}`, and its value is none; write it as in {example}", self.as_str());
        bound.map(|mut bound| bound["value"].take()).map_err(refusal)
    }

    pub(crate) fn parse(self, text: &str, limits: &Limits) -> Result<testlab_yaml::Node, String> {
        let refusal = |cause: &str| format!("must be an {}, written in JSON or YAML{cause}", self.as_str());
        let node = testlab_yaml::parse(text.as_bytes(), limits).map_err(|error| refusal(&format!(" ({error})")))?;
        let fits = if self == Self::Object { node.as_map().is_some() } else { node.as_list().is_some() };
        if fits { Ok(node) } else { Err(refusal("")) }
    }
}

impl VariableSource {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Value => "value",
            Self::Register => "register",
            Self::Input => "input",
            Self::Generated => "generated",
        }
    }
}

impl Service {
    /// The names under which the store holds the service, without `env.`. `services.NAME.base_url` holds its address.
    pub fn store_names(&self) -> impl Iterator<Item = String> {
        let name = &self.name;
        let aliased = self.aliases.iter().map(move |alias| format!("services.{name}.{alias}"));
        std::iter::once(format!("services.{name}")).chain(aliased)
    }
}
