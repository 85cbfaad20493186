//! Rewrites a draft 3 schema as draft 4, the oldest that the validator knows.

use serde_json::{Map, Value, json};

/// Draft 3 ignores these keywords. They are removed, so that the upgrade does not give them an effect.
const LATER_KEYWORDS: [&str; 7] = ["allOf", "anyOf", "oneOf", "not", "multipleOf", "minProperties", "maxProperties"];

pub(super) fn upgrade(schema: &mut Value) -> Result<(), String> {
    let Some(keywords) = schema.as_object_mut() else { return Ok(()) };
    keywords.retain(|keyword, _| keyword != "$schema" && !LATER_KEYWORDS.contains(&keyword.as_str()));
    move_required(keywords)?;
    upgrade_subschemas(keywords)?;
    if let Some(divisor) = keywords.remove("divisibleBy") {
        keywords.insert("multipleOf".into(), divisor);
    }
    let dependencies = keywords.get_mut("dependencies").and_then(Value::as_object_mut);
    for name in dependencies.into_iter().flat_map(Map::values_mut).filter(|dependency| dependency.is_string()) {
        *name = json!([name.take()]);
    }
    let mut all = keywords.remove("extends").map(listed).unwrap_or_default();
    all.extend(keywords.remove("type").map(union));
    all.extend(keywords.remove("disallow").map(|types| json!({"not": union(types)})));
    if !all.is_empty() {
        keywords.insert("allOf".into(), all.into());
    }
    Ok(())
}

/// In draft 3 each property says whether it is required.
fn move_required(keywords: &mut Map<String, Value>) -> Result<(), String> {
    if keywords.remove("required").is_some_and(|required| !required.is_boolean()) {
        return Err("in draft 3, `required` is a boolean on each property".to_owned());
    }
    let properties = keywords.get("properties").and_then(Value::as_object).into_iter().flatten();
    let required: Vec<&str> =
        properties.filter(|(_, schema)| schema["required"] == true).map(|(name, _)| &**name).collect();
    if !required.is_empty() {
        keywords.insert("required".into(), required.into());
    }
    Ok(())
}

fn upgrade_subschemas(keywords: &mut Map<String, Value>) -> Result<(), String> {
    keywords.iter_mut().try_for_each(|(keyword, value)| match (keyword.as_str(), value) {
        ("properties" | "patternProperties" | "dependencies" | "definitions", Value::Object(schemas)) => {
            schemas.values_mut().try_for_each(upgrade)
        }
        ("items" | "extends" | "type" | "disallow", Value::Array(schemas)) => schemas.iter_mut().try_for_each(upgrade),
        ("items" | "extends" | "additionalItems" | "additionalProperties", schema) => upgrade(schema),
        _ => Ok(()),
    })
}

/// A schema for any of `types`, each a name or a schema.
fn union(types: Value) -> Value {
    let schemas = listed(types).into_iter().map(|member| match member {
        Value::Object(_) => member,
        _ if member == "any" => json!({}),
        name => json!({"type": name}),
    });
    match <[Value; 1]>::try_from(schemas.collect::<Vec<_>>()) {
        Ok([only]) => only,
        Err(none) if none.is_empty() => json!({"not": {}}),
        Err(several) => json!({"anyOf": several}),
    }
}

fn listed(value: Value) -> Vec<Value> {
    match value {
        Value::Array(items) => items,
        only => vec![only],
    }
}
