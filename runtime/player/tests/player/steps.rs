//! One step: its parameters, calls, checks and returns.

use serde_json::json;
use testlab_contract::{Origin, code};
use testlab_events::Verdict;

use crate::kit::{Kit, equals, get, with};
use crate::network::{Reply, SUT};

#[tokio::test]
async fn a_return_reaches_a_later_step_with_its_type() {
    let read = with(get("read"), "returns", json!({"body.size": {"type": "integer"}}));
    let write = with(get("write"), "with.body", json!({"size": "${{ execution.read.body.size }}"}));
    let kit = Kit::of_steps([read, with(write, "with.method", "put")]);
    kit.network.script("/read", [Reply::Json(200, json!({"size": 24}))]);
    assert_eq!(kit.play().await.result.verdict, Verdict::Passed);
    let sent = &kit.network.requests()[1];
    assert_eq!((sent.method().as_str(), &sent.body()[..]), ("PUT", &br#"{"size":24}"#[..]));
}

#[tokio::test]
async fn every_check_is_evaluated_and_only_a_hard_one_fails_the_step() {
    let soft = with(equals("body.state", "new"), "with.severity", "soft");
    let kit = Kit::of_steps([
        with(get("lenient"), "validate", json!([soft, equals("status_code", 200)])),
        with(get("strict"), "validate", json!([equals("status_code", 201), equals("status_code", 200)])),
    ]);
    let played = kit.play().await;
    assert_eq!(played.verdicts(), ["lenient PASSED", "strict FAILED", "t0 FAILED"]);
    for id in ["lenient", "strict"] {
        assert_eq!(Vec::from_iter(played.step(id).checks.iter().map(|check| check.passed)), [false, true]);
    }
}

#[tokio::test]
async fn a_step_whose_condition_is_false_sends_nothing() {
    let kit = Kit::of_steps([get("first"), with(get("rescue"), "if", "steps.first.outcome == 'skipped'")]);
    assert_eq!(kit.play().await.verdicts(), ["first PASSED", "rescue SKIPPED", "t0 PASSED"]);
    assert_eq!(kit.network.paths(), ["/first"]);
}

#[tokio::test]
async fn no_connection_is_the_systems_fault_and_the_call_is_recorded() {
    let kit = Kit::of_steps([get("down")]);
    kit.network.script("/down", [Reply::Refused]);
    let played = kit.play().await;
    assert_eq!((&*played.failure("down").code, played.failure("down").origin), (code::STEP_FAILED, Origin::Sut));
    assert!(played.step("down").checks.is_empty());
    assert!(played.step("down").exchanges[0].response.as_ref().unwrap_err().contains("no connection"));
}

#[tokio::test]
async fn a_deadline_ends_a_step_that_gets_no_reply() {
    let kit = Kit::of_steps([with(get("hangs"), "timeout_s", 0.05)]);
    kit.network.script("/hangs", [Reply::Silence]);
    assert_eq!(kit.play().await.failure("hangs").code, code::STEP_TIMEOUT);
}

#[tokio::test]
async fn checks_see_the_last_hop_and_the_record_has_each() {
    let kit = Kit::of_steps([with(get("old"), "validate", json!([equals("body.at", "new")]))]);
    kit.network.script("/old", [Reply::Redirect(format!("{SUT}/new"))]);
    kit.network.script("/new", [Reply::Json(200, json!({"at": "new"}))]);
    let played = kit.play().await;
    assert_eq!(played.verdicts(), ["old PASSED", "t0 PASSED"]);
    let statuses = played.step("old").exchanges.iter().map(|call| call.response.as_ref().unwrap().status_code);
    assert_eq!(Vec::from_iter(statuses), [302, 200]);
}

#[tokio::test]
async fn a_schema_is_fetched_through_the_same_network_and_only_once() {
    let schema = json!({"$ref": format!("{SUT}/schema")});
    let check = json!([{"uses": "validate/schema", "with": {"input": "body", "schema": schema}}]);
    let kit = Kit::of_steps(["good", "bad"].map(|id| with(get(id), "validate", check.clone())));
    kit.network.script("/schema", [Reply::Json(200, json!({"required": ["id"]}))]);
    kit.network.script("/good", [Reply::Json(200, json!({"id": 1}))]);
    assert_eq!(kit.play().await.verdicts(), ["good PASSED", "bad FAILED", "t0 FAILED"]);
    assert_eq!(kit.network.paths(), ["/good", "/schema", "/bad"]);
}

#[tokio::test]
async fn a_reply_over_the_limit_names_the_setting() {
    let mut kit = Kit::of_steps([get("big")]);
    kit.settings.limits.reply_bytes = 100;
    kit.network.script("/big", [Reply::Json(200, json!("x".repeat(100)))]);
    let played = kit.play().await;
    assert_eq!(played.failure("big").code, code::LIMIT_EXCEEDED);
    assert!(played.failure("big").message.contains("limits.reply_bytes"));
}

#[tokio::test]
async fn a_check_on_all_headers_says_that_their_names_are_in_lower_case() {
    let check =
        json!({"uses": "validate/schema", "with": {"input": "headers", "schema": {"required": ["Content-Type"]}}});
    let played = Kit::of_steps([with(get("read"), "validate", json!([check]))]).play().await;
    assert!(played.step("read").checks[0].message.ends_with("Header names are in lower case here; write them so"));
}
