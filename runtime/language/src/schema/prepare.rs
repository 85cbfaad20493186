//! Rewrites a schema so that the validator reads it as its author meant.

use jsonschema::Draft;
use percent_encoding::percent_decode_str;
use serde_json::{Map, Value};

use super::dangling::{self, Dangling};
use super::{draft3, fuel};
use crate::regex;

/// Keywords whose values are data, not schemas. Rewriting those values would change the verdict.
const DATA_KEYWORDS: [&str; 4] = ["const", "enum", "dependentRequired", "$vocabulary"];
/// Keywords whose values map names to schemas.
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
        // The validator compiles these patterns itself.
        if let Some(Value::Object(schemas)) = keywords.get("patternProperties") {
            schemas.keys().try_for_each(|pattern| regex::check_conditionals(pattern))?;
        }
        ["$ref", "$dynamicRef", "$recursiveRef"]
            .iter()
            .filter_map(|keyword| keywords.get(*keyword)?.as_str())
            .try_for_each(check_target)?;
        let is_old = is_before_2019(draft);
        // `dependencies` was dropped in draft 2019-09, but the validator would still apply it.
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
        Ok(())
    })?;
    Ok(schema)
}

pub(super) fn draft_of(schema: &Value, outer: Draft) -> Draft {
    schema["$schema"].as_str().map(Draft::from_schema_uri).filter(|draft| *draft != Draft::Unknown).unwrap_or(outer)
}

pub(super) fn is_before_2019(draft: Draft) -> bool {
    matches!(draft, Draft::Draft4 | Draft::Draft6 | Draft::Draft7)
}

/// Applies `change` to every subschema, innermost first. It also looks under unknown keywords, because a `$ref` may
/// point there.
fn each_subschema(
    schema: &mut Value,
    outer: Draft,
    change: &impl Fn(&mut Map<String, Value>, Draft) -> Result<(), String>,
) -> Result<(), String> {
    let draft = draft_of(schema, outer);
    let visit = |subschema: &mut Value| each_subschema(subschema, draft, change);
    let keywords = match schema {
        Value::Object(keywords) => keywords,
        Value::Array(schemas) => return schemas.iter_mut().try_for_each(visit),
        _ => return Ok(()),
    };
    for (keyword, argument) in keywords.iter_mut().filter(|(keyword, _)| !DATA_KEYWORDS.contains(&keyword.as_str())) {
        match argument {
            Value::Object(schemas) if MAP_KEYWORDS.contains(&keyword.as_str()) => {
                schemas.values_mut().try_for_each(visit)?
            }
            _ => visit(argument)?,
        }
    }
    change(keywords, draft)
}

/// Refuses a reference to a place that `each_subschema` skips, because no limit would apply to a schema there.
fn check_target(reference: &str) -> Result<(), String> {
    let pointer = percent_decode_str(reference.split_once('#').unwrap_or_default().1).decode_utf8_lossy();
    let mut steps = pointer.split('/').skip(1);
    while let Some(step) = steps.next() {
        if DATA_KEYWORDS.contains(&step) || MAP_KEYWORDS.contains(&step) && steps.next().is_none() {
            return Err(format!(
                "`{reference}` points at the value of `{step}`, which is no schema; move the schema that is meant under `$defs`"
            ));
        }
    }
    Ok(())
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
