//! Which steps and tests run, and what fails a test.

use std::num::NonZeroUsize;

use serde_json::json;
use testlab_contract::Origin;
use testlab_events::Verdict;

use crate::kit::{Kit, get, with};
use crate::network::{Reply, SUT};

fn broken() -> [Reply; 1] {
    [Reply::Json(500, json!({}))]
}

#[tokio::test]
async fn a_failed_step_ends_its_test_but_teardown_and_the_next_test_run() {
    let first = json!({"execution": [get("bad"), get("never")], "teardown": [get("clean")]});
    let kit = Kit::of_tests([first, json!({"execution": [get("next")]})]);
    kit.network.script("/bad", broken());
    let played = kit.play().await;
    assert_eq!(played.verdicts(), ["bad FAILED", "clean PASSED", "t0 FAILED", "next PASSED", "t1 PASSED"]);
    assert_eq!(kit.network.paths(), ["/bad", "/clean", "/next"]);
    assert_eq!(played.result.verdict, Verdict::Failed);
}

#[tokio::test]
async fn a_failed_setup_leaves_execution_out() {
    let kit = Kit::of_tests([json!({"setup": [get("bad")], "execution": [get("never")], "teardown": [get("clean")]})]);
    kit.network.script("/bad", [Reply::Refused]);
    assert_eq!(kit.play().await.verdicts(), ["bad FAILED", "clean PASSED", "t0 FAILED"]);
}

#[tokio::test]
async fn teardown_goes_on_after_a_failure_and_keeps_the_verdict() {
    let kit = Kit::of_tests([json!({"execution": [get("good")], "teardown": [get("bad"), get("clean")]})]);
    kit.network.script("/bad", broken());
    let played = kit.play().await;
    assert_eq!(played.verdicts(), ["good PASSED", "bad FAILED", "clean PASSED", "t0 PASSED"]);
    assert_eq!(played.result.verdict, Verdict::Passed);
}

#[tokio::test]
async fn a_return_that_the_system_never_gave_is_its_fault_and_not_the_authors() {
    let create = with(get("create"), "returns", json!({"body.id": {"type": "string"}}));
    let delete = with(get("delete"), "with.url", format!("{SUT}/${{{{ execution.create.body.id }}}}"));
    let kit = Kit::of_tests([json!({"execution": [create], "teardown": [delete]})]);
    kit.network.script("/create", [Reply::Refused]);
    let played = kit.play().await;
    let failure = played.failure("delete");
    assert_eq!(failure.origin, Origin::Sut);
    assert!(failure.message.contains("the step `create` failed"), "{failure}");
    assert_eq!(kit.network.paths(), ["/create"]);
}

#[tokio::test]
async fn failed_preconditions_skip_every_test() {
    let mut kit = Kit::of_steps([get("never")]);
    kit.manifest["preconditions"] = json!([get("ready")]);
    kit.network.script("/ready", broken());
    assert_eq!(kit.play().await.verdicts(), ["ready FAILED", "preconditions FAILED", "t0 SKIPPED"]);
}

#[tokio::test]
async fn a_missing_input_refuses_the_run_before_any_request() {
    let mut kit = Kit::of_steps([get("never")]);
    let (source, returns) = (json!({"source": "input", "scope": "sut"}), json!({"value": {"type": "string"}}));
    let variable = json!({"id": "part", "uses": "variable/type/string", "with": source, "returns": returns});
    kit.manifest["env"] = json!({"variables": [variable]});
    let result = kit.play().await.result;
    assert!(result.refused && result.error.as_ref().unwrap().contains("part"), "{result:?}");
    assert!(kit.network.paths().is_empty());
}

#[tokio::test]
async fn tests_run_side_by_side_and_are_recorded_in_order() {
    let mut kit = Kit::of_tests([json!({"execution": [get("slow")]}), json!({"execution": [get("one"), get("two")]})]);
    kit.options.jobs = NonZeroUsize::new(2).unwrap();
    kit.network.script("/slow", [Reply::After("/two")]);
    assert_eq!(kit.play().await.verdicts(), ["slow PASSED", "t0 PASSED", "one PASSED", "two PASSED", "t1 PASSED"]);
}
