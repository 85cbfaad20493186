//! A value for a parameter or a body: the file's own example, else the plainest that its schema describes.

use serde_json::{Map, Value, json};

use crate::references::{below, follow, pointer_of};

/// Bounds the work and the depth, since schemas may refer to each other without end.
const MOST_SCHEMAS: usize = 5000;
const MOST_LEVELS: usize = 40;
const LONGEST: u64 = 1000;

pub(crate) fn of(document: &Value, pointer: &str) -> Value {
    let Some(holder) = document.pointer(pointer) else { return Value::Null };
    let named = || {
        let (name, _) = holder["examples"].as_object()?.iter().next()?;
        follow(document, &below(&below(pointer, "examples"), name)).ok()?.1.get("value")
    };
    let made = || Maker { document, schemas_left: MOST_SCHEMAS, open: Vec::new() }.make(holder.get("schema")?);
    holder.get("example").or_else(named).cloned().or_else(made).unwrap_or_default()
}

/// The plainest value that a JSON Schema describes.
pub fn example_of_schema(schema: &Value) -> Option<Value> {
    Maker { document: schema, schemas_left: MOST_SCHEMAS, open: Vec::new() }.make(schema)
}

/// The first type of a schema that is not null; empty if it does not say.
pub(crate) fn type_of(schema: &Value) -> &str {
    let listed = || schema["type"].as_array()?.iter().filter_map(Value::as_str).find(|kind| *kind != "null");
    let implied =
        || [("properties", "object"), ("items", "array")].into_iter().find(|(key, _)| schema.get(key).is_some());
    schema["type"].as_str().or_else(listed).or_else(|| Some(implied()?.1)).unwrap_or_default()
}

struct Maker<'d> {
    document: &'d Value,
    schemas_left: usize,
    /// The schemas around the one at hand.
    open: Vec<&'d Value>,
}

impl<'d> Maker<'d> {
    /// `None` where a schema contains itself.
    fn make(&mut self, schema: &'d Value) -> Option<Value> {
        self.schemas_left = self.schemas_left.checked_sub(1)?;
        if self.open.len() == MOST_LEVELS || self.open.iter().any(|open| std::ptr::eq(*open, schema)) {
            return None;
        }
        self.open.push(schema);
        let made = self.make_open(schema);
        self.open.pop();
        made
    }

    fn make_open(&mut self, schema: &'d Value) -> Option<Value> {
        let given =
            ["/const", "/example", "/examples/0", "/default", "/enum/0"].iter().find_map(|it| schema.pointer(it));
        if let Some(given) = given.filter(|given| !given.is_null()) {
            let is_text = type_of(schema) == "string" && (given.is_number() || given.is_boolean());
            return Some(if is_text { given.to_string().into() } else { given.clone() });
        }
        if let Some(reference) = schema["$ref"].as_str() {
            return self.make(self.document.pointer(&pointer_of(reference)?)?);
        }
        let alternatives = ["oneOf", "anyOf"].iter().filter_map(|keyword| schema[keyword].as_array()).flatten();
        let chosen = alternatives.filter(|it| it["type"] != "null").find_map(|alternative| self.make(alternative));
        let parts: Vec<_> =
            schema["allOf"].as_array().into_iter().flatten().filter_map(|part| self.make(part)).collect();
        let own = self.of_type(schema);
        Some(parts.into_iter().chain(chosen).chain(own).reduce(merged).unwrap_or_else(|| json!({})))
    }

    fn of_type(&mut self, schema: &'d Value) -> Option<Value> {
        Some(match type_of(schema) {
            "object" => {
                let is_required =
                    |name: &str| schema["required"].as_array().is_some_and(|all| all.iter().any(|it| it == name));
                let mut members = Map::new();
                for (name, property) in schema["properties"].as_object().into_iter().flatten() {
                    // No text that is made up would fit a pattern, so what can be left out is.
                    let is_safe =
                        self.open.len() < 4 && property.get("pattern").is_none() && property["writeOnly"] != true;
                    if is_required(name) || is_safe && property.get("$ref").is_none() && is_plain(property) {
                        members.extend(self.make(property).map(|value| (name.clone(), value)));
                    }
                }
                members.into()
            }
            "array" => {
                let count = schema["minItems"].as_u64().unwrap_or(1).clamp(1, 10);
                (0..count).filter_map(|_| self.make(schema.get("items")?)).collect()
            }
            "string" => text_for(schema).into(),
            "integer" | "number" => number_for(schema),
            "boolean" => true.into(),
            _ => return None,
        })
    }
}

/// Whether it is a scalar, or has an example of its own.
fn is_plain(schema: &Value) -> bool {
    schema.get("example").is_some() || matches!(type_of(schema), "string" | "integer" | "number" | "boolean")
}

fn merged(earlier: Value, later: Value) -> Value {
    match (earlier, later) {
        (Value::Object(earlier), Value::Object(later)) => earlier.into_iter().chain(later).collect(),
        (earlier, _) => earlier,
    }
}

fn text_for(schema: &Value) -> String {
    let text = match schema["format"].as_str().unwrap_or_default() {
        "date-time" => "2025-01-01T00:00:00Z",
        "date" => "2025-01-01",
        "time" => "00:00:00Z",
        "uuid" => "00000000-0000-4000-8000-000000000000",
        "uri" | "url" | "uri-reference" => "https://example.com/",
        "email" => "user@example.com",
        "byte" => "ZXhhbXBsZQ==",
        _ => "example",
    };
    let length = |keyword| schema[keyword].as_u64().map(|length: u64| length.min(LONGEST) as usize);
    let padded = format!("{text:x<0$}", length("minLength").unwrap_or_default());
    padded.chars().take(length("maxLength").unwrap_or(usize::MAX)).collect()
}

fn number_for(schema: &Value) -> Value {
    let bound = |keywords: [&str; 2]| keywords.iter().find_map(|keyword| schema[keyword].as_f64());
    let is_open = |keyword: &str| schema.get(keyword).is_some_and(|it| *it != false);
    let low = bound(["minimum", "exclusiveMinimum"])
        .map(|it| if is_open("exclusiveMinimum") { it.floor() + 1.0 } else { it.ceil() });
    let high = bound(["maximum", "exclusiveMaximum"])
        .map(|it| if is_open("exclusiveMaximum") { it.ceil() - 1.0 } else { it.floor() });
    (1f64.min(high.unwrap_or(1.0)).max(low.unwrap_or(f64::MIN)) as i64).into()
}
