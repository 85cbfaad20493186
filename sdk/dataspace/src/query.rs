use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::jsonld::{DCT, EDC, edc_context};

/// One condition on the assets of a catalog or the rows of a query.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Criterion {
    /// The property to test, such as `https://w3id.org/edc/v0.0.1/ns/id`.
    pub operand_left: String,
    /// One of the connector's operators, such as `=`, `like` or `in`.
    #[serde(default = "equality")]
    pub operator: String,
    /// What the property is tested against.
    #[serde(default = "empty_text")]
    pub operand_right: Value,
}

fn equality() -> String {
    "=".to_owned()
}

fn empty_text() -> Value {
    json!("")
}

impl Criterion {
    /// `left = right`.
    pub fn equals(left: impl Into<String>, right: impl Into<Value>) -> Self {
        Self { operand_left: left.into(), operator: equality(), operand_right: right.into() }
    }

    /// Selects the asset with this id.
    pub fn asset_id(id: &str) -> Self {
        Self::equals(format!("{EDC}id"), id)
    }

    /// Selects the assets whose `dct:type` is this IRI.
    pub fn asset_type(iri: &str) -> Self {
        Self::equals(format!("'{DCT}type'.'@id'"), iri)
    }

    /// The criterion as the management API spells it.
    pub fn to_wire(&self) -> Value {
        json!({"operandLeft": self.operand_left, "operator": self.operator, "operandRight": self.operand_right})
    }
}

/// The order of a query's rows.
#[derive(Clone, Copy, Debug)]
pub enum Order {
    /// The row that was created last comes first.
    NewestFirst,
    /// By this field, the smallest value first.
    Ascending(&'static str),
}

/// A `QuerySpec` that only filters.
pub fn filter_spec(criteria: &[Criterion]) -> Value {
    let criteria: Vec<Value> = criteria.iter().map(Criterion::to_wire).collect();
    json!({"@context": edc_context(), "@type": "QuerySpec", "filterExpression": criteria})
}

pub(crate) fn page_spec(criteria: &[Criterion], order: Option<Order>, offset: usize, limit: usize) -> Value {
    let mut spec = filter_spec(criteria);
    spec["offset"] = offset.into();
    spec["limit"] = limit.into();
    if let Some(order) = order {
        let (direction, field) = match order {
            Order::NewestFirst => ("DESC", "createdAt"),
            Order::Ascending(field) => ("ASC", field),
        };
        spec["sortOrder"] = direction.into();
        spec["sortField"] = field.into();
    }
    spec
}
