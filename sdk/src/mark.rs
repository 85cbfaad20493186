//! What a contract says of a parameter beyond its schema.
//!
//! Types such as [`Secret`](crate::Secret) carry their own marks. Any other top-level field takes one as
//! `#[schemars(transform = mark::fallback("asset_id"))]`.

use indexmap::IndexMap;
use schemars::Schema;
use schemars::transform::Transform;
use serde_json::{Map, Value, json};
use testlab_contract::annotation::{API, ApiUse};
use testlab_contract::{HandleUse, Parameter, VariableUse};

/// Carries marks from a field's schema to the contract. No finished schema has it.
pub(crate) const KEYWORD: &str = "x-testlab";

/// A fact about one parameter.
pub struct Mark(pub(crate) Parameter);

/// The value is masked in every record. It applies to members of an output too.
pub fn secret() -> Mark {
    Mark(Parameter { secret: true, ..Parameter::default() })
}

/// The step reads this variable when the parameter is left out.
pub fn fallback(variable: &str) -> Mark {
    Mark(Parameter { fallback: Some(variable.to_owned()), ..Parameter::default() })
}

/// The parameter takes credential handles.
pub fn handle(place: HandleUse) -> Mark {
    Mark(Parameter { handle: Some(place), ..Parameter::default() })
}

/// The parameter names a variable that the step reads or writes.
pub fn variable(access: VariableUse) -> Mark {
    Mark(Parameter { variable: Some(access), ..Parameter::default() })
}

/// The output is an encoding of the parameter, so it is masked whenever the parameter holds a secret.
pub fn encoded_in_output() -> Mark {
    Mark(Parameter { encoded_in_output: true, ..Parameter::default() })
}

/// When the parameter is true, the step opens a mock that needs no key.
pub fn makes_mock_public() -> Mark {
    Mark(Parameter { makes_mock_public: true, ..Parameter::default() })
}

/// The parameter names an operation of the step's [`Api`](crate::apis::Api), or a list of them, which the compiler
/// checks.
pub fn operation() -> impl Transform {
    |schema: &mut Schema| _ = schema.insert(API.to_owned(), json!(ApiUse::Operation))
}

impl Mark {
    pub(crate) fn on(mut self, mut schema: Schema) -> Schema {
        self.transform(&mut schema);
        schema
    }
}

impl Transform for Mark {
    fn transform(&mut self, schema: &mut Schema) {
        let marks = schema.ensure_object().entry(KEYWORD).or_insert_with(|| Map::new().into());
        if let (Value::Object(marks), Ok(Value::Object(added))) = (marks, serde_json::to_value(&self.0)) {
            marks.extend(added);
        }
    }
}

pub(crate) fn of_members(schema: &Schema) -> IndexMap<String, Parameter> {
    let members = schema.get("properties").and_then(Value::as_object).into_iter().flatten();
    members.filter_map(|(name, member)| Some((name.clone(), of_member(member)?))).collect()
}

fn of_member(member: &Value) -> Option<Parameter> {
    // `Option<T>` may put the schema of `T` under `anyOf`.
    let alternatives = member.get("anyOf").and_then(Value::as_array).into_iter().flatten();
    let marked = alternatives.chain([member]).filter_map(|schema| schema.get(KEYWORD)?.as_object());
    let marks: Map<String, Value> = marked.flat_map(Map::clone).collect();
    serde_json::from_value(marks.into()).ok().filter(|parameter| *parameter != Parameter::default())
}
