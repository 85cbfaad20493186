use std::sync::Arc;

use serde_json::json;
use testlab_contract::{Phase, code};
use testlab_language::{Declared, OutputFields, Store};

use crate::store;

#[test]
fn undeclared_members_of_an_output_replace_no_variable_and_no_dotted_name() {
    let mut store = store(json!({"bpn": "ours", "id": "ours"}), Declared::default());
    store.reserve("unset");
    let output = json!({"bpn": 1, "id": 2, "unset": 3, "setup.a.b": 4, "infrastructure.x": 5, "free": 6, "nil": null});
    store.publish_output(&Arc::new(output), &OutputFields { names: vec!["id"], open: true }).unwrap();
    let stored: Vec<_> = store.names().map(|name| json!([name, store.get(name)])).collect();
    assert_eq!(json!(stored), json!([["bpn", "ours"], ["free", 6], ["id", 2]]));
}

#[test]
fn no_step_writes_a_binding() {
    let failure = Store::new(1000).set("infrastructure.sut.dtr.base_url", json!(1)).unwrap_err();
    assert_eq!(failure.code, code::SEALED_VARIABLE);
    assert_eq!(*failure.context.unwrap(), json!({"variable": "infrastructure.sut.dtr.base_url"}));
}

#[test]
fn returns_are_forgotten_between_tests_but_not_by_a_snapshot() {
    let mut store = store(json!({"execution.id": "run"}), Declared::default());
    store.publish_return("execution", Some("ab"), "body.id", json!(1).into(), true).unwrap();
    assert!(store.has_published(Phase::Execution, "ab") && !store.has_published(Phase::Execution, "a"));
    let snapshot = store.clone();
    store.forget_step_returns();
    assert_eq!(store.names().collect::<Vec<_>>(), ["body.id", "execution.id"]);
    assert!(snapshot.has_published(Phase::Execution, "ab"));
}

#[test]
fn a_shared_document_counts_once_against_the_limit_and_a_refusal_loses_nothing() {
    let large = || Arc::new(json!({"text": "x".repeat(6000)}));
    let (mut store, document) = (Store::new(10_000), large());
    store.publish_output(&document, &OutputFields::default()).unwrap();
    store.set("again", document).unwrap();
    store.set("small", json!(1)).unwrap();

    let failure = store.set("small", large()).unwrap_err();
    assert!(failure.code == code::LIMIT_EXCEEDED && failure.message.contains("limits.run_store_bytes"));
    assert_eq!(**store.get("small").unwrap(), 1);

    ["text", "again"].into_iter().for_each(|name| store.set(name, json!(0)).unwrap());
    assert_eq!(store.set("small", large()), Ok(()));
}
