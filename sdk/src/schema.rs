//! From Rust types to the self-contained schemas of a contract.

use indexmap::IndexMap;
use schemars::generate::SchemaSettings;
use schemars::transform::{RecursiveTransform, ReplaceBoolSchemas, Transform};
use schemars::{JsonSchema, Schema};
use serde_json::{Map, Value};
use testlab_contract::Parameter;

use crate::mark;

/// What a type says about itself.
pub(crate) struct Derived {
    /// The type's doc comment.
    pub summary: String,
    pub schema: Value,
    /// The marks of its top-level members.
    pub marks: IndexMap<String, Parameter>,
}

pub(crate) fn of_input<T: JsonSchema>() -> Derived {
    let mut derived = tidy(settings().for_deserialize().into_generator().into_root_schema_for::<T>());
    // The host fills in defaults, so a test need not write them even where the Rust field has none.
    let properties = derived.schema.get("properties").cloned().unwrap_or_default();
    if let Some(Value::Array(required)) = derived.schema.get_mut("required") {
        required.retain(|name| name.as_str().is_some_and(|name| properties[name].get("default").is_none()));
    }
    derived
}

pub(crate) fn of_output<T: JsonSchema>() -> Derived {
    tidy(settings().for_serialize().into_generator().into_root_schema_for::<T>())
}

fn settings() -> SchemaSettings {
    SchemaSettings::draft2020_12().with(|settings| {
        settings.inline_subschemas = true;
        settings.meta_schema = None;
    })
}

fn tidy(mut schema: Schema) -> Derived {
    let mut spell_out_any = ReplaceBoolSchemas::default();
    spell_out_any.skip_additional_properties = true;
    spell_out_any.transform(&mut schema);

    let marks = mark::of_members(&schema);
    RecursiveTransform(simplify).transform(&mut schema);
    close(&mut schema);
    let summary = schema.remove("description").as_ref().and_then(Value::as_str).unwrap_or_default().to_owned();
    Derived { summary, schema: schema.to_value(), marks }
}

fn simplify(schema: &mut Schema) {
    let Some(keywords) = schema.as_object_mut() else { return };
    // Only a recursive type still has a `$ref`; without it, the type takes any value where it recurs.
    keywords.retain(|keyword, _| !["$ref", "$defs", "title", "format", mark::KEYWORD].contains(&keyword.as_str()));
    if let Some(Value::String(description)) = keywords.get_mut("description") {
        *description = unwrap_lines(description);
    }
    list_variants(keywords);
}

fn unwrap_lines(comment: &str) -> String {
    comment.split("\n\n").map(|paragraph| paragraph.replace('\n', " ")).collect::<Vec<_>>().join("\n\n")
}

/// An enum with documented variants comes as `oneOf`; a plain `enum` gives far better messages.
fn list_variants(keywords: &mut Map<String, Value>) {
    let Some(Value::Array(variants)) = keywords.get("oneOf") else { return };
    let names = variants.iter().map(|variant| match (variant.get("const"), variant.get("enum")) {
        (Some(name @ Value::String(_)), _) => Some(vec![name.clone()]),
        (_, Some(Value::Array(names))) if names.iter().all(Value::is_string) => Some(names.clone()),
        _ => None,
    });
    if let Some(names) = names.collect::<Option<Vec<_>>>() {
        keywords.shift_remove("oneOf");
        keywords.insert("type".into(), "string".into());
        keywords.insert("enum".into(), names.concat().into());
    }
}

/// Forbids unknown members in a struct's schema. Maps, and structs that flatten a map or an enum, stay open.
fn close(schema: &mut Schema) {
    let is_object = match schema.get("type") {
        Some(Value::Array(types)) => types.iter().any(|name| name == "object"),
        Some(name) => name == "object",
        None => false,
    };
    let says_more = ["additionalProperties", "patternProperties", "oneOf", "anyOf", "allOf"];
    if is_object && says_more.iter().all(|keyword| schema.get(*keyword).is_none()) {
        schema.ensure_object().entry("properties").or_insert_with(|| Map::new().into());
        schema.insert("additionalProperties".into(), false.into());
    }
}
