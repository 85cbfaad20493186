//! JSON Schemas with which an editor completes and checks manifests and tests.

use serde_json::{Map, Value, json};
use testlab_contract::{Key, KeyPlace, annotation};
use testlab_language::{CHECK_USES, operator_names};
use testlab_openapi::Syntax;

use crate::Catalog;
use crate::catalog::Vocabulary;
use crate::manifest::header::SYNTAX;
use crate::manifest::{AUTH_TYPES, CHECK_MODES, SERVICE_TYPES, SOURCES, VERBS};
use crate::shape::{DOCUMENT_ID, EXTENSION_NAME, Pattern, STEP_ID, TEST_FILE};
use crate::steps::{DIRECTIONS, VIAS};

/// The file name and content of the schema of a manifest, and of a test.
pub fn editor_schemas(catalog: &Catalog) -> [(&'static str, Value); 2] {
    let vocabulary = Vocabulary::new(catalog, None);
    let definitions = json!({"step": step(&vocabulary), "reference": {"type": "string", "pattern": r"\$\{\{"}});
    let document = |title: &str, mut schema: Value| {
        schema["$schema"] = json!("https://json-schema.org/draft/2020-12/schema");
        schema["title"] = json!(title);
        schema["anyOf"] = json!([{"required": ["syntax"]}, {"required": ["testlab"]}]);
        schema["$defs"] = definitions.clone();
        schema
    };
    [
        ("tck_index.schema.json", document("TCK manifest", manifest(&vocabulary))),
        ("tck_test.schema.json", document("TCK test", test(&vocabulary))),
    ]
}

fn manifest(vocabulary: &Vocabulary<'_>) -> Value {
    let open_objects = list(json!({"type": "object"}));
    let metadata = json!({
        "name": text(), "version": text(), "description": text(), "tags": list(text()), "license": text(),
        "copyright_holders": list(text()), "authors": open_objects, "standards": open_objects,
        "dataspace_version": text(),
    });
    let entry = json!({"id": named(&TEST_FILE), "name": text(), "skippable": flag()});
    let entry = closed(&["id"], with_added_keys(entry, KeyPlace::TestEntry, vocabulary));
    let allow = json!({"http": list(text()), "variables": list(text()), "mocks": flag(), "operator": flag()});
    let component = json!({"id": named(&EXTENSION_NAME), "source": text(), "allow": closed(&[], allow)});
    let mut extension = named(&EXTENSION_NAME);
    extension["examples"] = vocabulary.extension_names().collect();
    let mut properties = header("tck", closed(&["name"], metadata));
    properties["extensions"] = list(extension);
    properties["components"] = list(closed(&["id", "source"], component));
    properties["checks"] = words(&CHECK_MODES);
    properties["env"] = environment();
    properties["preconditions"] = steps();
    properties["tests"] = list(json!({"anyOf": [named(&TEST_FILE), entry]}));
    closed(&["id", "metadata"], properties)
}

fn test(vocabulary: &Vocabulary<'_>) -> Value {
    let metadata = json!({"name": text(), "version": text(), "description": text(), "tags": list(text())});
    let mut properties = header("test", closed(&["name"], metadata));
    for phase in testlab_contract::Phase::ALL {
        properties[phase.as_str()] = steps();
    }
    closed(&["id", "namespace", "metadata"], with_added_keys(properties, KeyPlace::Test, vocabulary))
}

fn header(kind: &str, metadata: Value) -> Value {
    let standard = open(&["id"], json!({"id": text(), "version": text()}));
    let requirement = open(&["required"], json!({"required": flag(), "standard": standard}));
    let side = closed(&[], json!({"connector": requirement, "dtr": requirement}));
    let engine = closed(&[], json!({"connector": requirement, "dtr": requirement, "discovery": requirement}));
    json!({
        "kind": {"const": kind}, "syntax": {"const": SYNTAX}, "testlab": {"const": SYNTAX},
        "id": named(&DOCUMENT_ID), "namespace": text(), "metadata": metadata,
        "dataspace": open(&["ecosystem", "version"], json!({"ecosystem": text(), "version": text()})),
        "infrastructure": closed(&[], json!({"engine": engine, "sut": side})),
    })
}

fn environment() -> Value {
    let with = json!({
        "source": words(&SOURCES), "value": {}, "scope": {"enum": ["engine", "sut"]}, "instructions": text(),
        "placeholder": {},
    });
    let returned = closed(&["type"], json!({"type": text(), "class": text(), "format": text()}));
    let variable = json!({
        "id": text(), "uses": words(&VERBS), "description": text(), "secret": flag(), "with": open(&[], with),
        "returns": closed(&["value"], json!({"value": returned})),
    });
    let assets = |entry: Value| {
        let compact = closed(&["file"], json!({"file": text(), "type": text()}));
        json!({"anyOf": [list(closed(&["id", "source"], entry)), {"type": "object", "additionalProperties": compact}]})
    };
    let properties = json!({
        "variables": {"anyOf": [list(open(&["id", "uses", "with", "returns"], variable)), {"type": "object"}]},
        "services": list(service()),
        "schemas": assets(json!({"id": text(), "source": text()})),
        "apis": list(closed(&["id", "source"], json!({"id": named(&STEP_ID), "source": text(), "type": {"enum": Syntax::BY_MEDIA_TYPE.map(|(name, _)| name)}}))),
        "testdata": assets(json!({"id": text(), "source": text(), "type": text()})),
    });
    closed(&[], properties)
}

fn service() -> Value {
    let fields = |keys: &[&str]| open(keys, keys.iter().map(|key| (*key, json!({}))).collect());
    let auth_types: Vec<Value> = AUTH_TYPES.iter().map(|(name, keys)| when("type", name, fields(keys))).collect();
    let auth = json!({"properties": {"type": words(&AUTH_TYPES)}, "required": ["type"], "allOf": auth_types});
    let with = json!({"type": "object", "properties": {"auth": auth}});
    let properties =
        json!({"name": named(&STEP_ID), "uses": words(&SERVICE_TYPES), "with": with, "returns": {"type": "object"}});
    let mut schema = closed(&["name", "uses", "with"], properties);
    let by_type =
        SERVICE_TYPES.iter().map(|(uses, (_, keys))| when("uses", uses, json!({"properties": {"with": fields(keys)}})));
    schema["allOf"] = by_type.collect();
    schema
}

fn step(vocabulary: &Vocabulary<'_>) -> Value {
    let ids = vocabulary.step_ids();
    let returned = closed(&["type"], json!({"type": text(), "class": text(), "hidden": flag()}));
    let mark = json!({"label": text(), "description": text(), "direction": words(&DIRECTIONS), "via": words(&VIAS)});
    let properties = json!({
        "uses": {"enum": ids},
        "id": named(&STEP_ID), "name": text(), "with": {"type": "object"},
        "returns": {"type": "object", "additionalProperties": returned},
        "validate": list(check(vocabulary)), "if": text(), "checkpoint": {"anyOf": [flag(), closed(&[], mark)]},
        "expects": {"const": "fail"}, "timeout_s": {"type": "number"},
    });
    let mut schema = closed(&["uses"], with_added_keys(properties, KeyPlace::Step, vocabulary));
    schema["allOf"] = ids.iter().filter_map(|id| Some(when("uses", id, of_step(id, vocabulary)?))).collect();
    schema
}

fn of_step(id: &str, vocabulary: &Vocabulary<'_>) -> Option<Value> {
    let action = vocabulary.action(id)?;
    let contract = action.contract();
    let mut parameters = Map::new();
    let added = vocabulary.wrappers(id).map(|(entry, position)| &entry.contract().wrappers[position].params);
    for (name, schema) in
        [&contract.params].into_iter().chain(added).filter_map(|all| all["properties"].as_object()).flatten()
    {
        let is_nested = contract.parameters.get(name).is_some_and(|marks| marks.nested.is_some());
        parameters.entry(name).or_insert_with(|| if is_nested { steps() } else { or_reference(schema) });
    }
    let mut with = json!({"properties": parameters});
    with["required"] = contract.params.get("required").cloned().unwrap_or(json!([]));
    with["additionalProperties"] = contract.params.get("additionalProperties").map_or(json!(false), or_reference);
    Some(json!({"properties": {"uses": {"description": contract.summary}, "with": with}}))
}

/// A reference may stand for a value at any depth.
fn or_reference(schema: &Value) -> Value {
    let Some(members) = schema.as_object() else { return schema.clone() };
    let relaxed = |(keyword, value): (&String, &Value)| {
        let value = match (keyword.as_str(), value) {
            ("items" | "additionalProperties", _) => or_reference(value),
            ("properties", Value::Object(all)) => {
                all.iter().map(|(key, one)| (key.clone(), or_reference(one))).collect()
            }
            ("anyOf" | "oneOf" | "allOf", Value::Array(all)) => all.iter().map(or_reference).collect(),
            _ => value.clone(),
        };
        (if keyword == "oneOf" { "anyOf".to_owned() } else { keyword.clone() }, value)
    };
    // Annotations are for the host, and a strict editor would complain of them.
    let mut inner: Map<String, Value> =
        members.iter().filter(|(key, _)| *key != annotation::API).map(relaxed).collect();
    let mut outer: Map<_, _> =
        ["description", "default"].iter().filter_map(|key| inner.shift_remove_entry(*key)).collect();
    outer.insert("anyOf".to_owned(), json!([inner, {"$ref": "#/$defs/reference"}]));
    outer.into()
}

fn check(vocabulary: &Vocabulary<'_>) -> Value {
    let with_operator =
        operator_names().flat_map(|operator| ["assert", "field"].map(|kind| format!("validate/{kind}/{operator}")));
    let uses: Vec<String> = CHECK_USES.map(str::to_owned).into_iter().chain(with_operator).collect();
    let with = json!({
        "input": text(), "path": text(), "each": or_reference(&flag()), "operator": {"enum": operator_names().collect::<Vec<_>>()},
        "severity": {"type": "string", "examples": ["hard", "soft"]}, "value": {}, "min": {}, "max": {}, "schema": {}, "api": text(),
    });
    let mut added = vocabulary.step_ids();
    added.retain(|id| vocabulary.action(id).is_some_and(|action| action.contract().is_check()));
    let all: Vec<&str> = uses.iter().map(String::as_str).chain(added.iter().copied()).collect();
    let properties = json!({"uses": {"enum": all}, "name": text(), "with": open(&[], with)});
    let mut check = closed(&["uses"], with_added_keys(properties, KeyPlace::Check, vocabulary));
    check["if"] = json!({"properties": {"uses": {"enum": uses}}});
    check["then"] = json!({"properties": {"with": {"required": ["input"]}}});
    check
}

fn with_added_keys(mut properties: Value, place: KeyPlace, vocabulary: &Vocabulary<'_>) -> Value {
    for (_, key) in vocabulary.keys(place) {
        if properties.get(&key.name).is_none() {
            // The role is for the host, and a strict editor would complain of the unknown keyword.
            let mut schema = key.schema.clone();
            schema.as_object_mut().map(|keywords| keywords.shift_remove(Key::ROLE));
            properties[&key.name] = json!({"description": key.summary, "allOf": [schema]});
        }
    }
    properties
}

fn when(key: &str, value: &str, then: Value) -> Value {
    json!({"if": {"properties": {key: {"const": value}}, "required": [key]}, "then": then})
}

fn open(required: &[&str], properties: Value) -> Value {
    json!({"type": "object", "properties": properties, "required": required})
}

fn closed(required: &[&str], properties: Value) -> Value {
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}

fn words<T>(choices: &[(&str, T)]) -> Value {
    json!({"enum": choices.iter().map(|(word, _)| word).collect::<Vec<_>>()})
}

fn steps() -> Value {
    list(json!({"$ref": "#/$defs/step"}))
}

fn list(items: Value) -> Value {
    json!({"type": "array", "items": items})
}

fn named(pattern: &Pattern) -> Value {
    json!({"type": "string", "pattern": pattern.regex})
}

fn text() -> Value {
    json!({"type": "string"})
}

fn flag() -> Value {
    json!({"type": "boolean"})
}
