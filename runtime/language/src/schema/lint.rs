//! Slips in a schema that make it accept what its author meant to refuse.

use std::collections::BTreeSet;

use serde_json::Value;
use testlab_contract::foreign_json;

use super::keywords::{APPLICATORS, ASSERTIONS, DATA, MAPS, REFERENCES};
use super::targets::pointer_of;

const MOST_FAULTS: usize = 20;
/// Words of OpenAPI and of annotations that are close to a keyword.
const INNOCENT: [&str; 4] = ["content", "contents", "examples", "definition"];

/// A message for each such slip.
pub fn schema_faults(schema: &Value) -> Vec<String> {
    if let Some(text) = schema.as_str() {
        return foreign_json::parse(text).ok().filter(Value::is_object).iter().flat_map(schema_faults).collect();
    }
    let is_api = ["openapi", "swagger"].iter().any(|key| schema.get(key).is_some_and(|version| !version.is_object()));
    if is_api && !keywords().any(|keyword| keyword != "definitions" && schema.get(keyword).is_some()) {
        let remedy = "add a `$ref` to the part that is meant, such as `#/components/schemas/Part`";
        return vec![format!("this is an OpenAPI document, which as a schema accepts anything; {remedy}")];
    }
    let (mut faults, mut pending, mut seen) = (Vec::new(), vec![String::new()], BTreeSet::new());
    while let Some(place) = pending.pop().filter(|_| faults.len() < MOST_FAULTS) {
        let Some(subschema) = schema.pointer(&place).filter(|_| seen.insert(place.clone())) else { continue };
        let under = |name: &str| format!("{place}/{}", name.replace('~', "~0").replace('/', "~1"));
        pending.extend((0..subschema.as_array().map_or(0, Vec::len)).map(|index| under(&index.to_string())));
        for (name, argument) in subschema.as_object().into_iter().flatten() {
            if APPLICATORS.contains(&name.as_str()) {
                pending.push(under(name));
            } else if let Some(members) = argument.as_object().filter(|_| MAPS.contains(&name.as_str())) {
                pending.extend(
                    members.keys().map(|key| format!("{}/{}", under(name), key.replace('~', "~0").replace('/', "~1"))),
                );
            } else if REFERENCES.contains(&name.as_str()) {
                pending.extend(argument.as_str().filter(|reference| reference.starts_with("#/")).map(pointer_of));
            } else if let Some(meant) = meant_by(name) {
                faults.push(format!(
                    "`{name}` at `#{place}` is no schema keyword, so it checks nothing; did you mean `{meant}`?"
                ));
            }
        }
    }
    faults
}

fn keywords() -> impl Iterator<Item = &'static str> {
    [&ASSERTIONS[..], &APPLICATORS, &MAPS, &DATA, &REFERENCES].into_iter().flatten().copied()
}

/// The keyword that `name` is a slip for. Any other unknown member is taken for an annotation.
fn meant_by(name: &str) -> Option<&'static str> {
    if name.starts_with("x-") || name.len() > 40 || INNOCENT.contains(&name) || keywords().any(|known| known == name) {
        return None;
    }
    let folded = |word: &str| word.to_lowercase().replace(['_', '-', '$', ' '], "");
    let edits = |keyword: &&str| strsim::osa_distance(&folded(name), &folded(keyword));
    // Ordinary words lie next to the shortest keywords: `note`, `when`, `id`.
    let tolerance = |keyword: &str| match keyword {
        "if" | "not" | "then" | "else" | "$ref" | "$defs" => 0,
        _ => 1 + keyword.len() / 8,
    };
    keywords().filter(|keyword| edits(keyword) <= tolerance(keyword)).min_by_key(edits)
}
