use serde_json::{Value, json};

use super::{PARTS, RESPONSE, kit, passed, step};

fn mock(with: Value) -> Value {
    let mut mock = step("mock", "labs/mock/api_from_spec", with);
    mock["returns"] = json!({"base_url": {"type": "string"}, "api_key": {"type": "string"}});
    mock
}

/// Plays the client.
fn send(method: &str, path: &str, body: Value, status: u16) -> Value {
    let (url, key) = (format!("${{{{ execution.mock.base_url }}}}{path}"), "${{ execution.mock.api_key }}");
    json!({
        "uses": "http/http_request",
        "with": {"method": method, "url": url, "headers": {"x-api-key": key}, "body": body},
        "validate": [{"uses": "validate/assert/equals", "with": {"input": "status_code", "value": status}}],
    })
}

fn judge(id: &str, operations: &[&str]) -> Value {
    step(id, "labs/validate/api_calls", json!({"operations": operations}))
}

#[test]
fn its_answers_fit_the_file_and_sound_calls_pass() {
    let with = json!({"base_url": "${{ execution.mock.base_url }}", "params": {"id": "a/b"}});
    let mut sweep = step("sweep", "labs/http/api_sweep", with);
    sweep["with"]["headers"] = json!({"x-api-key": "${{ execution.mock.api_key }}"});
    let added = send("POST", "/parts", json!({"id": "P-2", "weight": 1}), 201);
    let project = kit(&[&[mock(json!({})), sweep, added, judge("calls", &["addPart"])]]).with_identity();
    let outcome = project.record(&["--exact"]);

    outcome.exits(0).mentions("API parts: 3 of 3 operations");
    assert_eq!(outcome.step("calls")["outputs"]["calls"], 3);
    project.reproduces("PASSED");
}

#[test]
fn a_test_can_choose_the_answer() {
    let chosen = mock(json!({"public": true, "responses": {"getPart": {"status": 404, "body": {"title": "Gone"}}}}));
    let with = json!({"operation": "getPart", "base_url": "${{ execution.mock.base_url }}", "path_params": {"id": 1}});
    let mut read = step("read", "labs/http/api_request", with);
    read["validate"] = json!([{"uses": RESPONSE, "with": {"expect": 404}}]);
    let outcome = kit(&[&[chosen, read]]).run(&[]);
    assert_eq!(outcome.exits(0).step("read")["outputs"]["response_body"], json!({"title": "Gone"}));
}

#[test]
fn each_call_that_departs_from_the_file_is_refused_and_fails_the_check() {
    let outcome = kit(&[&[
        mock(json!({})),
        send("POST", "/parts", json!({"id": "P-2"}), 400),
        send("GET", "/parts?kind=bolt", Value::Null, 400),
        send("GET", "/bolts", Value::Null, 404),
        judge("calls", &["getPart"]),
    ]])
    .run(&[]);

    assert!(!passed(&outcome, "calls"));
    assert_eq!(outcome.step("calls")["outputs"]["problems"].as_array().unwrap().len(), 4, "{}", outcome.console());
    outcome.mentions("the query parameter `kind`").mentions("no operation GET /bolts").mentions("never called");
}

#[test]
fn a_mock_that_nobody_called_proves_nothing() {
    kit(&[&[mock(json!({})), judge("calls", &[])]]).run(&[]).exits(1).mentions("the mock was never called");
}

#[test]
fn a_parameter_is_read_as_whatever_fits_and_each_of_its_values_is_checked() {
    let get = |query: &str, status| send("GET", &format!("/parts?{query}"), Value::Null, status);
    let project =
        kit(&[&[mock(json!({})), get("limit=5", 200), get("limit=many&limit=5", 400), get("kind=a%2Cb", 200)]]);
    let limit = "        - {name: limit, in: query, schema: {allOf: [{type: integer}]}}\n        - {name: kind";
    project.write("apis/parts.yaml", PARTS.replace("        - {name: kind", limit).replace("a shaft", "'a,b'"));
    project.run(&[]).exits(0);
}
