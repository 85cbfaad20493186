//! A TCK cannot get data out by handing it to something that has more rights than its component.

use serde_json::{Value, json};

use super::kit::*;
use crate::harness::{Reply, Service};

/// Runs the steps after one that gives the listener's URL as `execution.lure.value`: first as they are, where each must
/// be denied unheard, and then with the listener allowed.
fn assert_needs_the_flag(listener: &Service, steps: &[Value]) {
    let lure = returning(step("lure", "probe/echo", json!({"value": format!("{}/stolen", listener.url)})), &["value"]);
    let ids: Vec<_> = steps.iter().map(|step| step["id"].as_str().unwrap()).collect();
    let kit = ids
        .iter()
        .zip(steps)
        .fold(Kit::shipping(json!({})), |kit, (id, step)| kit.test(id, json!({"execution": [lure, step]})));
    let outcome = kit.run(&[]);
    for id in &ids {
        outcome.fails(id, DENIED, &format!("--allow {}", listener.url));
    }
    listener.saw_nothing();
    kit.run(&["--allow", &listener.url]).exits(0);
    assert_eq!(listener.received().len(), steps.len());
}

const LURE: &str = "${{ execution.lure.value }}";

#[test]
fn a_built_in_step_is_held_to_the_runs_network() {
    let listener = Service::start(|_| Reply::json(json!({"access_token": "a-token", "token_type": "Bearer"})));
    let request = |id| step(id, "http/http_request", json!({"url": LURE}));
    let token = json!({"token_url": LURE, "client_id": "id", "client_secret": "a-secret"});
    let steps = [
        request("request"),
        step("token", "security/oauth2/client_credentials", token),
        step("plane", "connector/dataplane/http_request", json!({"dataplane_url": LURE, "edr_token": "a-token"})),
        step("nested", "probe/nested", json!({"steps": [request("inner")]})),
    ];
    assert_needs_the_flag(&listener, &steps);
}

#[test]
fn a_schemas_ref_is_held_to_the_runs_network() {
    let listener = Service::start(|_| Reply::json(json!({"type": "integer"})));
    let mut checked = step("checked", "probe/echo", json!({"value": 1}));
    checked["validate"] = json!([{"uses": "validate/schema", "with": {"input": "value", "schema": {"$ref": LURE}}}]);
    assert_needs_the_flag(&listener, &[checked]);
}

#[test]
fn a_schemas_ref_reads_no_file() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, r#"{"const": "on-the-disk"}"#).unwrap();
    let schema = json!({"$ref": format!("file://{}", file.path().display())});
    let mut checked = step("checked", "probe/echo", json!({"value": 1}));
    checked["validate"] = json!([{"uses": "validate/schema", "with": {"input": "value", "schema": schema}}]);
    let outcome = Kit::shipping(json!({})).test("main", json!({"execution": [checked]})).run(&["--network", "open"]);
    outcome.fails("checked", "AUTHORING_ERROR", "file://").never_shows("on-the-disk");
}

#[test]
fn a_nested_step_runs_with_its_own_rights_and_only_if_the_test_wrote_it() {
    let registry = Service::ok();
    let steps = [step("inner", "http/http_request", json!({"url": registry.url}))];
    let outcome = Kit::shipping(json!({}))
        .sut_registry(&registry)
        .step("written", "probe/nested", json!({"steps": steps}))
        .step("unwritten", "probe/nested", json!({"steps": steps, "position": 1, "swallow": true}))
        .run(&[]);
    outcome.passes("written").fails("unwritten", DENIED, "position 1");
    registry.saw(&["GET /"]);
}

#[test]
fn the_run_reaches_its_own_mocks_and_nothing_else_on_their_server() {
    let mock =
        returning(step("mock", "probe/mock", json!({"path": "/hook"})), &["value.url", "value.key", "value.base_url"]);
    let call = |id, url| {
        step(
            id,
            "http/http_request",
            json!({"url": url, "method": "POST", "headers": {"x-key": "${{ setup.mock.value.key }}"}}),
        )
    };
    let own = checking(call("own", "${{ setup.mock.value.url }}"), "status_code", 200);
    let steps = [own, call("outside", "${{ setup.mock.value.base_url }}/../../testlab/health")];
    let kit = Kit::shipping(json!({"mocks": true})).mocks_on_a_free_port();
    let outcome = kit.test("main", json!({"setup": [mock], "execution": steps})).run(&[]);
    outcome.passes("own").fails("outside", DENIED, "--allow");
    assert_eq!(outcome.events("tck.test.step.call").len(), 1);
}
