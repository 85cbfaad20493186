//! A component that was built against a released version of the WIT runs on every later host.

use serde_json::{Value, json};

use super::kit::*;
use crate::harness::{Reply, Service};

/// The probe as it was when that version was released. Never rebuild it.
const V1_0_0: &[u8] = include_bytes!("../../../../../tests/guests/frozen/probe-1.0.0.wasm");

fn frozen(allow: Value) -> Kit {
    Kit::plain().component("probe", V1_0_0, allow)
}

#[test]
fn its_steps_get_their_answers() {
    let nested = json!({"item": 7, "steps": [step("inner", "probe/echo", json!({"value": "${{ each.item }}"}))]});
    let calls = [
        ("context", json!({}), json!({"test": "context", "step": "context", "phase": 1})),
        ("variable", json!({"name": "env.part"}), json!({"found": "P-1", "reversed": "\"1-P\""})),
        ("asset", json!({"kind": "schema", "name": "part"}), json!({"value": "{ }"})),
        ("state", json!({"name": "n", "text": "kept", "times": 2}), json!({"before": "kept"})),
        ("nested", nested, json!({"value": 7})),
        ("late", json!({"late": "${{ env.part }}"}), json!({"value": "P-1"})),
        ("expressions", json!({"value": [true], "path": "0"}), json!({"found": true, "holds": true, "text": "True"})),
        ("choose", json!({}), json!({"value": 1})),
        ("random", json!({"bytes": 16}), json!({"value": 16})),
        ("sleep", json!({"ms": 1}), json!(null)),
        ("log", json!({"text": "logged"}), json!(null)),
        ("print", json!({"text": "printed"}), json!(null)),
        ("event", json!({"name": "counted", "text": "3"}), json!(null)),
        ("check", json!({"name": "fine", "passed": true}), json!(null)),
    ];
    let kit = frozen(json!({"variables": ["env.part"], "operator": true}))
        .input("part", "P-1")
        .manifest("env.schemas", json!([{"id": "part", "source": "part.json"}]))
        .file("schemas/part.json", b"{ }");
    let kit = calls.iter().fold(kit, |kit, (id, with, _)| kit.step(id, &format!("probe/{id}"), with.clone()));
    let outcome = kit.run(&["--choose", "choose=second"]);
    for (id, _, output) in &calls {
        assert_eq!(outcome.output(id), output, "{id}");
    }
    let logs: Vec<_> = outcome.events("tck.component.log").iter().map(|log| &log["text"]).collect();
    assert_eq!(logs, ["logged", "printed"]);
    assert_eq!(outcome.events("tck.component.event")[0]["payload"], 3);
    assert_eq!(outcome.step("check")["validations"][0]["outputs"]["passed"], true);
}

#[test]
fn it_sends_wraps_and_fails() {
    let registry = Service::start(|request| Reply::new(201, request.body.clone()));
    let outcome = frozen(json!({"http": ["sut.dtr"]}))
        .sut_registry(&registry)
        .step("send", "probe/http", json!({"url": registry.url, "method": "PUT", "body": "part"}))
        .step("relay", "probe/relay", json!({"url": registry.url}))
        .step("wrapped", "http/http_request", json!({"url": registry.url, "probe_proceeds": 2}))
        .step("fail", "probe/fail", json!({"code": "OWN", "message": "as asked"}))
        .step("panic", "probe/panic", json!({"message": "as asked"}))
        .step("store", "probe/store", json!({}))
        .run(&[]);
    assert_eq!(outcome.output("send")["text"], "part");
    outcome.passes("relay").passes("wrapped").fails("fail", "OWN", "as asked").fails("panic", FAULT, "as asked");
    outcome.fails("store", DENIED, "built-in");
    registry.saw(&["PUT /", "GET /", "GET /"]);
}

#[test]
fn it_serves_a_mock_checks_its_key_and_writes_its_report() {
    let headers = json!({"x-key": "${{ execution.mock.value.key }}"});
    let call =
        json!({"url": "${{ execution.mock.value.url }}", "method": "POST", "headers": headers, "body": {"n": 1}});
    let steps = [
        returning(step("mock", "probe/mock", json!({"path": "/hook", "computed": true})), &["value.url", "value.key"]),
        step("call", "http/http_request", call),
        step("wait", "probe/wait", json!({"path": "/hook"})),
    ];
    let kit = |owner| {
        frozen(json!({"mocks": true})).mocks_on_a_free_port().test("main", json!({"owner": owner, "execution": steps}))
    };
    kit("nobody").validate().exits(1).mentions("nobody owns");
    let project = kit("quality").project();
    let outcome = project.run(&["--report", "probe=run.txt"]);
    assert_eq!(outcome.exits(0).output("call"), &json!({"tag": "tag", "method": "POST", "body": {"n": 1}}));
    assert_eq!(outcome.output("wait"), &json!({"n": 1}));
    assert!(project.read("run.txt").starts_with("probe: {"));
}
