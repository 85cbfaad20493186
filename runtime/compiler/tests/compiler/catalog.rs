use std::sync::LazyLock;

use serde_json::{Value, json};
use testlab_compiler::{Catalog, Options, Source, compile, read_manifest, validate_contract};
use testlab_contract::{Extension, Failure, Limits};

use crate::support::{built_ins, contract, files};

#[test]
fn an_unsound_or_greedy_contract_is_refused() {
    let faults = |changes: Value| {
        let mut step = json!({"id": "a/b", "params": {"type": "object", "properties": {"$ref": {}}}, "output": {}});
        step.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        validate_contract(&serde_json::from_value(json!({"name": "a", "steps": [step]})).unwrap()).join("\n")
    };
    assert_eq!(faults(json!({"needs": ["http", "mocks", "operator"]})), "");
    for (changes, expected) in [
        (json!({"id": "a/../b"}), "must be named"),
        (json!({"phases": []}), "no phase"),
        (json!({"params": {"type": "array"}}), "an object of parameters"),
        (json!({"output": {"items": {"$ref": "http://example.com"}}}), "`$ref`"),
        (json!({"output": {"type": "strnig"}}), "no valid JSON Schema"),
        (json!({"parameters": {"x": {"secret": true}}}), "`x`, which its schema lacks"),
        (json!({"mock_role": {"kind": "wait", "mock_parameter": "at"}}), "`at`, which its schema lacks"),
        (json!({"needs": ["credentials"]}), "only built-in"),
        (json!({"needs": ["management"]}), "only built-in"),
        (json!({"writes": ["x"]}), "writes variables"),
        (json!({"parameters": {"$ref": {"variable": "write"}}}), "writes variables"),
    ] {
        let found = faults(changes);
        assert!(found.contains(expected), "{expected}: {found}");
    }
}

#[test]
fn an_unknown_role_of_a_key_is_refused() {
    let key = json!({"name": "later", "places": ["test_entry"], "schema": {"x-testlab-role": "ondemand"}});
    let faults = validate_contract(&serde_json::from_value(json!({"name": "a", "keys": [key]})).unwrap());
    assert_eq!(faults, [r#"key `later` has the role "ondemand"; write "on_demand" or "criteria""#]);
}

#[test]
fn a_shipped_step_comes_before_an_installed_one_but_its_report_format_after() {
    let mut catalog = built_ins();
    let installed = catalog.add(Source::Installed { name: "acme".to_owned() }, contract("acme").unwrap()).unwrap();
    let files = files("-- tests/a.yaml --\n#+\nexecution: [{uses: acme/audit}]");
    let run = |catalog: &Catalog| {
        let manifest = read_manifest(&files, "index.yaml", &Limits::default());
        compile(manifest, &files, catalog, &Options::default(), &mut |_, _, _| Ok(Vec::new()))
    };
    assert!(run(&catalog).1[0].message.contains("write `extensions: [acme]`"));
    let shipped = catalog.add(Source::Shipped { id: "acme".to_owned() }, contract("acme").unwrap()).unwrap();
    assert_eq!(run(&catalog).0.unwrap().extensions_used()[0].index, shipped);
    assert_eq!(catalog.report_format("summary").unwrap().index, installed);
}

#[test]
fn only_contracts_in_use_are_parsed_and_keys_are_checked_in_one_call() {
    static CORE: LazyLock<Extension> = LazyLock::new(|| contract("core").unwrap());
    static EXTRA: LazyLock<Extension> = LazyLock::new(|| contract("extra").unwrap());
    let mut catalog = Catalog::default();
    catalog.add_built_in("unused", false, &["unused/step"], || panic!("parsed for nothing"));
    catalog.add_built_in("core", false, &["demo/say"], || &CORE);
    catalog.add_built_in("extra", true, &["extra/each"], || &EXTRA);
    let test = "#+\ntags: [a]\nexecution: [{uses: demo/say, tags: [b]}]";
    let files = files(&format!(
        "-- index.yaml --\n#+\nextensions: [extra]\ntests: [a.yaml, a.yaml]\n-- tests/a.yaml --\n{test}"
    ));
    let mut calls = Vec::new();
    let manifest = read_manifest(&files, "index.yaml", &Limits::default());
    let (plan, diagnostics) = compile(manifest, &files, &catalog, &Options::default(), &mut |entry, keys, metadata| {
        calls.push(json!([entry.name, keys.len(), metadata["name"]]));
        Err(Failure::engine("it trapped"))
    });
    assert_eq!(calls, [json!(["extra", 4, "Sample"])]);
    assert!(plan.is_none() && diagnostics.iter().any(|found| found.is_error() && found.message.contains("it trapped")));
}
