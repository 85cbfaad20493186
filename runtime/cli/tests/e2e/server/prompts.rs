//! What a job asks of its owner: a call, or a choice.

use std::process::Command;

use serde_json::{Value, json};

use super::client::eventually;
use super::{JOBS, Server, text};
use crate::harness::Project;

const HOOK: &str = "setup: [{id: hook, uses: mock/api, with: {path: /done}, returns: {mock: {type: object}}}]";

fn waiting_with(checks: Value) -> String {
    let with = json!({"mock": "${{ setup.hook.mock }}", "timeout_s": 600});
    format!(
        "{HOOK}\nexecution: [{}]",
        json!({"id": "wait", "uses": "mock/wait/http_request", "with": with, "validate": checks})
    )
}

fn check(operator: &str, input: &str, path: &str, value: Value) -> Value {
    json!({"uses": format!("validate/field/{operator}"), "with": {"input": input, "path": path, "value": value}})
}

#[test]
fn the_command_for_a_wait_passes_the_test_when_it_is_pasted() {
    let schema = json!({"type": "object", "required": ["sent"], "properties": {"sent": {"type": "string", "format": "date-time"}}});
    let checks = json!([
        check("equals", "request_body", "note", json!("it's $(touch pwned) `x`")),
        check("one_of", "request_body", "items.0.state", json!(["open", "shut"])),
        check("gt", "request_body", "$.items[0].count", json!(4)),
        check("length_gt", "request_body", "tags", json!(1)),
        check("has_key", "request_body", "sender", json!("bpn")),
        check("equals", "request_headers", "x-sender", json!("BPNL1")),
        check("equals", "request_query_params", "q", json!("a b&c")),
        {"uses": "validate/assert/not_null", "with": {"input": "request_body.id"}},
        {"uses": "validate/assert/equals", "with": {"input": "request_method", "value": "POST"}},
        {"uses": "validate/schema", "with": {"input": "request_body", "schema": schema}},
    ]);
    let project = Project::empty();
    let server = Server::start(&project, json!({}));
    let id = server.start_waiting(&waiting_with(checks));
    let call = server.get(&format!("{JOBS}/{id}/call")).json(200);
    let met: Vec<_> = call["checks"].as_array().unwrap().iter().map(|check| check["met"].clone()).collect();
    assert_eq!(met, [true; 10], "{call:#}");

    let pasted = Command::new("sh")
        .args(["-c", text(&call["command"])])
        .env("no_proxy", "*")
        .current_dir(project.path(""))
        .output();
    assert!(pasted.unwrap().status.success() && !project.path("pwned").exists());
    let job = server.finished(&id);
    assert_eq!(job["status"], "COMPLETED", "{job:#}");
    let key = text(&call["command"]).split([' ', '\'']).find(|word| word.len() == 64).unwrap();
    assert!(!server.stream(&id).text(200).contains(key) && !job.to_string().contains(key));
    server.get(&format!("{JOBS}/{id}/call")).refuses(409, "not waiting");
}

#[test]
fn a_check_that_the_command_cannot_meet_is_marked_and_shows_no_secret() {
    let checks = json!([
        check("matches_regex", "request_body", "id", json!("^P-[0-9]{4}$")),
        check("equals", "request_headers", "authorization", json!("Bearer hush-hush-hush")),
    ]);
    let project = Project::empty();
    let server = Server::start(&project, json!({}));
    let call = server.get(&format!("{JOBS}/{}/call", server.start_waiting(&waiting_with(checks)))).json(200);
    assert_eq!([&call["checks"][0]["met"], &call["checks"][1]["met"]], [false, false]);
    assert_eq!(text(&call["command"]).matches("REPLACE_ME").count(), 2, "{call:#}");
    assert!(text(&call["checks"][0]["text"]).contains("P-[0-9]") && !call.to_string().contains("hush"), "{call:#}");
}

#[test]
fn a_late_answer_misses_the_next_question_of_its_step() {
    let pick = json!({"id": "pick", "uses": "flow/select", "with": {"options": ["red", "green"]}});
    let project = Project::with_test(
        "extensions: [labs]",
        &format!("execution: [{}]", json!({"uses": "labs/flow/for_each", "with": {"items": [1, 2], "steps": [pick]}})),
    );
    let package = super::compiled(&project, &[]);
    let server = Server::start(&project, json!({}));
    let id = server.start_package(&server.store(&package), json!({}));
    let mut stream = server.stream(&id);
    let answer = |asked: &Value| {
        server.post(
            &format!("{JOBS}/{id}/select"),
            json!({"value": "red", "step_id": asked["step_id"], "since": asked["time"]}),
        )
    };
    let first = stream.until("step.selecting");
    answer(&first).json(200);
    let second = stream.until("step.selecting");
    answer(&first).refuses(409, "has ended");
    answer(&second).json(200);
    assert_eq!(server.finished(&id)["status"], "COMPLETED");
}

#[test]
fn a_job_stops_waiting_when_a_nested_wait_runs_out() {
    let wait = json!({"id": "wait", "uses": "mock/wait/http_request", "with": {"mock": "${{ setup.hook.mock }}", "timeout_s": 0.1}});
    let retry = json!({"uses": "flow/retry", "with": {"max_attempts": 2, "delay_s": 250, "steps": [wait]}});
    let project = Project::empty();
    let server = Server::start(&project, json!({}));
    let id = server.start_waiting(&format!("{HOOK}\nexecution: [{retry}]"));
    let job = eventually(|| Some(server.job(&id)).filter(|job| job["waiting_for"].is_null()));
    assert_eq!(job["status"], "RUNNING");
    assert!(server.stream(&id).until("step.waiting").is_object() && server.listed("waiting=true").is_empty());
}
