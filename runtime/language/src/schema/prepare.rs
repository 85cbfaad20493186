//! Rewrites a schema so that the validator reads it as its author meant.

use std::collections::BTreeSet;

use jsonschema::Draft;
use serde_json::{Map, Value};

use super::dangling::{self, Dangling};
use super::keywords::{DATA, MAPS, REFERENCES};
use super::targets::{Copier, Target};
use super::{draft3, fuel};
use crate::regex;

/// Draft 3 becomes draft 4, an unknown `$schema` gives way to the default, addresses become URIs, and visits are
/// counted. `outer` is the draft of a schema that names none, and `to_copy` the pointers whose targets need a copy.
pub(super) fn prepared(
    mut schema: Value,
    outer: Draft,
    dangling: &[Dangling],
    to_copy: &BTreeSet<String>,
) -> Result<Value, String> {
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
    if !to_copy.is_empty() {
        let copier = Copier::new(to_copy);
        let has_id = |keywords: &Map<String, Value>| {
            ["$id", "id"].iter().any(|id| keywords.get(*id).is_some_and(Value::is_string))
        };
        each_subschema(&mut schema, outer, &|keywords, _| {
            if has_id(keywords) { copier.copy_within(keywords) } else { Ok(()) }
        })?;
        schema.as_object_mut().filter(|root| !has_id(root)).map_or(Ok(()), |root| copier.copy_within(root))?;
    }
    let points_into_dependencies = schema.to_string().contains("/dependencies");
    each_subschema(&mut schema, outer, &|keywords, draft| {
        // The validator compiles these patterns itself.
        if let Some(Value::Object(schemas)) = keywords.get("patternProperties") {
            schemas.keys().try_for_each(|pattern| regex::check_conditionals(pattern))?;
        }
        for keyword in REFERENCES {
            match keywords.get(keyword).and_then(Value::as_str).map_or(Target::Prepared, Target::of) {
                Target::Prepared => {}
                Target::Copied(reference) => keywords[keyword] = escaped(&reference).into(),
                Target::NoSchema(reason) => dangling::replace(keywords, keyword, draft, reason.into()),
            }
        }
        // Generators list an inherited property twice, which changes nothing about what is required.
        if let Some(Value::Array(names)) = keywords.get_mut("required") {
            let mut seen = BTreeSet::new();
            names.retain(|name| name.as_str().is_none_or(|name| seen.insert(name.to_owned())));
        }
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
    for (keyword, argument) in keywords.iter_mut().filter(|(keyword, _)| !DATA.contains(&keyword.as_str())) {
        match argument {
            Value::Object(schemas) if MAPS.contains(&keyword.as_str()) => schemas.values_mut().try_for_each(visit)?,
            _ => visit(argument)?,
        }
    }
    change(keywords, draft)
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
