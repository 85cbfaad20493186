//! The OpenAPI files under `env.apis`. The host parses each once, so a step receives only what it asks for.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use testlab_contract::annotation::{API, ApiUse};
pub use testlab_contract::api::{Body, Content, Operation, Parameter, Response};

use crate::{Result, host, json};

/// A parameter that takes `${{ env.apis.ID }}`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Api {
    id: String,
}

impl Api {
    pub fn named(id: impl Into<String>) -> Self {
        Self { id: id.into() }
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    /// In the file's order.
    pub fn operations(&self) -> Result<Vec<Operation>> {
        json::decode(&host::api_operations(&self.id)?, "The operations")
    }

    /// `name` is an `operationId`, or a method and a path. The failure suggests names that are close.
    pub fn operation(&self, name: &str) -> Result<Operation> {
        json::decode(&host::api_operation(&self.id, name)?, "The operation")
    }

    /// The file's example of a parameter or a body, else one made from its schema.
    pub fn example(&self, of: &Content) -> Result<Value> {
        json::decode(&host::api_example(&self.id, &of.at)?, "The example")
    }

    /// Counts an answer of `status` towards the run's coverage of the API.
    pub fn exercised(&self, operation: &Operation, status: u16) -> Result<()> {
        host::api_exercised(&self.id, &operation.route(), status)
    }
}

impl<'de> Deserialize<'de> for Api {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let summary = Value::deserialize(deserializer)?;
        let id = summary[testlab_contract::api::SUMMARY]["id"].as_str();
        id.map(Self::named).ok_or_else(|| serde::de::Error::custom("an API must be given as `${{ env.apis.ID }}`"))
    }
}

impl JsonSchema for Api {
    fn schema_name() -> Cow<'static, str> {
        "Api".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "object", API: ApiUse::Document})
    }
}
