//! Rewrites a schema so that the validator reads it as its author meant.

use jsonschema::Draft;
use serde_json::{Map, Value};

use super::dangling::{self, Dangling};
use super::{draft3, fuel};

/// Their values are no schemas.
const DATA_KEYWORDS: [&str; 6] = ["const", "enum", "default", "examples", "dependentRequired", "$vocabulary"];
/// Their values map names to schemas.
const MAP_KEYWORDS: [&str; 6] =
    ["properties", "patternProperties", "dependencies", "dependentSchemas", "definitions", "$defs"];

/// Draft 3 becomes draft 4, an unknown `$schema` gives way to the default, addresses become URIs, and visits are
/// counted. `outer` is the draft of a schema that names none.
pub(super) fn prepared(mut schema: Value, outer: Draft, dangling: &[Dangling]) -> Result<Value, String> {
    match schema["$schema"].as_str() {
        Some(uri) if uri.trim_end_matches('#').ends_with("://json-schema.org/draft-03/schema") => {
            draft3::upgrade(&mut schema)?;
            schema["$schema"] = "http://json-schema.org/draft-04/schema#".into();
        }
        Some(uri) if Draft::from_schema_uri(uri) == Draft::Unknown => {
            schema["$schema"] = "https://json-schema.org/draft/2020-12/schema".into();
        }
        _ => {}
    }
    let points_into_dependencies = schema.to_string().contains("/dependencies");
    each_subschema(&mut schema, outer, &|keywords, draft| {
        let is_old = is_before_2019(draft);
        // It is no keyword since 2019-09, but the validator would still apply it.
        if !is_old && !points_into_dependencies {
            keywords.shift_remove("dependencies");
        }
        if let Some(Value::String(id)) = keywords.get_mut(if draft == Draft::Draft4 { "id" } else { "$id" }) {
            // With a fragment, as in `urn:samm:…#Part`, the validator would not find the schema under its own id.
            let base = id.split_once('#').map(|(base, _)| base).filter(|base| is_old && !base.is_empty());
            *id = escaped(base.unwrap_or(id));
        }
        if let Some(Value::String(reference)) = keywords.get_mut("$ref") {
            *reference = escaped(reference);
        }
        dangling::defer(keywords, draft, dangling);
        fuel::install(keywords);
    });
    Ok(schema)
}

pub(super) fn draft_of(schema: &Value, outer: Draft) -> Draft {
    schema["$schema"].as_str().map(Draft::from_schema_uri).filter(|draft| *draft != Draft::Unknown).unwrap_or(outer)
}

pub(super) fn is_before_2019(draft: Draft) -> bool {
    matches!(draft, Draft::Draft4 | Draft::Draft6 | Draft::Draft7)
}

/// Innermost first, and also under unknown keywords, which a `$ref` may point into.
fn each_subschema(schema: &mut Value, outer: Draft, change: &impl Fn(&mut Map<String, Value>, Draft)) {
    let draft = draft_of(schema, outer);
    let Some(keywords) = schema.as_object_mut() else { return };
    let visit = |subschema: &mut Value| each_subschema(subschema, draft, change);
    for (keyword, argument) in keywords.iter_mut().filter(|(keyword, _)| !DATA_KEYWORDS.contains(&keyword.as_str())) {
        match argument {
            Value::Object(schemas) if MAP_KEYWORDS.contains(&keyword.as_str()) => schemas.values_mut().for_each(visit),
            Value::Array(schemas) => schemas.iter_mut().for_each(visit),
            _ => visit(argument),
        }
    }
    change(keywords, draft);
}

/// Percent-encodes what no URI may hold, such as a space or `ö`. Brackets stay only around a host's address.
fn escaped(address: &str) -> String {
    let (mut uri, mut in_fragment) = (String::with_capacity(address.len()), false);
    for (at, byte) in address.bytes().enumerate() {
        let is_allowed = match byte {
            b'#' => !std::mem::replace(&mut in_fragment, true),
            b'[' | b']' => !in_fragment,
            b'%' => address.as_bytes().get(at + 1..at + 3).is_some_and(|code| code.iter().all(u8::is_ascii_hexdigit)),
            _ => byte.is_ascii_alphanumeric() || b"-._~:/?@!$&'()*+,;=".contains(&byte),
        };
        if is_allowed { uri.push(byte.into()) } else { uri += &format!("%{byte:02X}") }
    }
    uri
}
