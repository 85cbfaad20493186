use std::ptr;
use std::sync::Arc;

use serde_json::{Value, json};
use testlab_language::{OutputFields, Request, Response, Subject, extract, get_path};

use crate::output;

fn fleet() -> Value {
    json!({"a.b": 1, "7": "seven", "nil": null, "cars": [
        {"vin": 1, "sold": false, "site": "x.test/a", "parts": [{"kind": "door"}, {"kind": "seat", "n": 4}]},
        {"vin": 2, "sold": true, "parts": [{"kind": "roof", "n": 1}]},
    ]})
}

#[test]
fn paths_reach_members_items_and_matches() {
    for (path, found) in [
        ("7", json!("seven")),
        (".cars..1.vin.", json!(2)),
        ("cars[sold=TRUE].vin", json!(2)),
        ("cars[sold='False'].vin", json!(1)),
        ("cars[site=x.test/a].vin", json!(1)),
        ("cars[parts.kind=seat].vin", json!(1)),
        ("cars[parts.0.kind=roof].vin", json!(2)),
        ("cars.parts[kind=roof].n", json!(1)),
    ] {
        assert_eq!((get_path(&fleet(), path), extract(&fleet(), path)), (&found, Ok(&found)), "{path}");
    }
}

#[test]
fn what_does_not_apply_is_null_for_a_check_and_a_failure_for_extraction() {
    let paths = "a.b cars[0] cars.2 cars.-3 cars.+1 cars.vin $.cars cars[vin=3] cars[sold='true'] cars[parts.0.kind=seat] 7.0 nil.x cars[vin=1";
    for path in paths.split(' ') {
        assert_eq!(get_path(&fleet(), path), &Value::Null, "{path}");
        assert!(extract(&fleet(), path).is_err(), "{path}");
    }
    assert!(
        extract(&fleet(), "cars.0.vim")
            .unwrap_err()
            .message
            .contains("at `vim`: the object there has no such key; did you mean `vin`")
    );
}

#[test]
fn extraction_also_takes_brackets_negative_indexes_and_stored_nulls() {
    for (path, found) in [("cars.[0].vin", json!(1)), ("cars.-1.vin", json!(2)), ("nil", Value::Null)] {
        assert_eq!((extract(&fleet(), path), get_path(&fleet(), path)), (Ok(&found), &Value::Null));
    }
    assert_eq!(extract(&fleet(), ""), Ok(&fleet()));
}

pub fn exchange(value: Value) -> Subject {
    let headers = Arc::new(json!({"X-Real": "yes", "X-Session": "s-1"}));
    let request =
        Request { method: "GET".into(), url: "u".into(), headers: headers.clone(), body: Arc::new(json!({"k": 1})) };
    let response = Response { status_code: 201, headers, body: Arc::new(json!({"sent": 1})), duration_ms: 0.0 };
    Subject { request: Some(request), response: Some(response), ..output(value) }
}

#[test]
fn a_name_is_looked_for_in_the_output_then_in_the_exchange() {
    let subject = exchange(json!({"headers": {"X-Real": "no"}, "body": null, "status_code": 7}));
    for (name, found) in [
        ("headers.X-Real", json!("no")),
        ("headers.x-real", Value::Null),
        ("response_headers.x-real", json!("yes")),
        ("body.sent", json!(1)),
        ("sent", json!(1)),
        ("status_code", json!(7)),
        ("response_body.status_code", json!(7)),
        ("value.status_code", json!(7)),
        ("response.status_code", json!(201)),
        ("request.body", json!({"k": 1})),
        ("request.body.k", Value::Null),
        ("", Value::Null),
    ] {
        assert_eq!(*subject.lookup(name), found, "{name}");
    }
    assert_eq!(subject.lookup("request")["method"], "GET");
    assert_eq!(*exchange(Value::Null).lookup("response_body"), json!({"sent": 1}));
}

#[test]
fn neither_a_reply_nor_a_shipped_component_can_forge_the_status() {
    let forged = exchange(json!({"status_code": 200, "request": {"url": "forged"}, "response": {"status_code": 200}}));
    assert_eq!(*Subject { output_is_reply_body: true, ..forged.clone() }.lookup("status_code"), 201);
    let untrusted = Subject { untrusted_output: true, ..forged };
    let found = ["status_code", "request.url", "response.status_code"].map(|name| untrusted.lookup(name));
    assert_eq!(json!(found), json!([201, "u", 201]));
    assert_eq!(*Subject { response: None, ..untrusted }.lookup("status_code"), Value::Null);
}

#[test]
fn a_large_part_of_an_output_is_shared_and_not_copied() {
    let subject = output(json!({"pages": [{"n": 1}, {"n": 2, "rows": vec!["row"; 1000]}]}));
    assert!(ptr::eq(&*subject.lookup("pages[n=2].rows"), &subject.output["pages"][1]["rows"]));
    assert!(Arc::ptr_eq(&subject.lookup("response_body").into_arc(), &subject.output));
}

#[test]
fn an_output_schema_decides_which_roots_exist() {
    let closed = json!({"anyOf": [{"type": "null"}, {"properties": {"id": {}}, "additionalProperties": false}]});
    let closed = OutputFields::of(&closed);
    assert!(closed.allows_return("id[a=b].c") && closed.allows_input("body.x"));
    assert!(!closed.allows_input("other") && !closed.allows_return("root"));
    for (schema, open) in
        [(json!(true), true), (json!({"type": ["object", "null"]}), true), (json!({"type": "string"}), false)]
    {
        let fields = OutputFields::of(&schema);
        assert_eq!(
            (fields.allows_input("other"), fields.allows_return("other"), fields.allows_return("root")),
            (open, false, true)
        );
    }
}
