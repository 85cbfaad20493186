//! A criterion passes only if every check that names it ran and passed.

use serde_json::{Value, json};

use crate::kit::{Kit, Played, for_each, get, with};
use crate::network::Reply;

/// A request for `/ID` whose check names the criterion ID.
fn covering(id: &str) -> Value {
    let mut step = get(id);
    step["validate"][0]["cac"] = json!([format!("S:1:{id}")]);
    step
}

fn kit(tests: impl IntoIterator<Item = Value>) -> Kit {
    let mut kit = Kit::of_tests(tests);
    kit.manifest["extensions"] = json!(["labs", "cac"]);
    kit.network.script("/bad", [Reply::Json(500, json!({}))]);
    kit.network.script("/down", [Reply::Refused]);
    kit
}

fn statuses(played: &Played) -> String {
    let each = played.result.criteria.iter().map(|it| format!("{} {:?}", &it.id[4..], it.status));
    each.collect::<Vec<_>>().join(", ")
}

async fn of_steps(steps: impl IntoIterator<Item = Value>) -> String {
    statuses(&kit([json!({"execution": Value::from_iter(steps)})]).play().await)
}

#[tokio::test]
async fn what_a_failure_keeps_from_running_is_incomplete() {
    let steps = [covering("a"), covering("b"), covering("bad"), covering("b")];
    assert_eq!(of_steps(steps).await, "a Passed, b Incomplete, bad Failed");
    assert_eq!(of_steps([covering("a"), covering("down")]).await, "a Passed, down Incomplete");
    let played = kit([json!({"setup": [get("bad"), get("x")], "execution": [covering("a")], "teardown": [get("z")]})])
        .play()
        .await;
    assert_eq!(statuses(&played), "a Incomplete");
    let not_run: Vec<_> = played.result.tests[0].not_run.iter().map(|step| step.step_id()).collect();
    assert_eq!(not_run, ["x", "a"]);
}

#[tokio::test]
async fn a_skipped_or_left_out_test_leaves_its_criteria_incomplete() {
    let mut kit = kit(["a", "b", "c"].map(|id| json!({"execution": [covering(id), covering("all")]})));
    kit.options.only = vec!["t0".into(), "t1".into()];
    kit.options.inputs.insert("skip_tests".into(), "t1.yaml".into());
    let played = kit.play().await;
    assert_eq!(statuses(&played), "a Passed, all Incomplete, b Incomplete, c Incomplete");
    assert_eq!(played.result.criteria[1].reasons, ["the test `t1` was skipped", "the test `t2` was left out"]);
    assert_eq!(played.caveats(), ["skipped t1.yaml", "partial t2.yaml", "incomplete S:1:all S:1:b S:1:c"]);
}

#[tokio::test]
async fn a_step_that_its_if_skips_counts_against_its_criteria() {
    assert_eq!(of_steps([covering("a"), with(covering("a"), "if", "failure()")]).await, "a Incomplete");
    let log = json!({"uses": "util/log", "with": {"value": 1}, "if": "failure()"});
    let cleanup = json!({"uses": "http/http_request", "with": {"url": "http://sut.test/down"}});
    let played = kit([json!({"cac": ["S:1:a"], "execution": [get("a"), log], "teardown": [cleanup]})]).play().await;
    assert_eq!((statuses(&played).as_str(), played.caveats().len()), ("a Passed", 0));
}

#[tokio::test]
async fn a_branch_not_taken_and_an_earlier_attempt_do_not_count() {
    let sides = json!({"conditions": [{"input": 1}], "then": [covering("a")], "else": [covering("a"), covering("b")]});
    assert_eq!(of_steps([json!({"uses": "flow/if", "with": sides})]).await, "a Passed, b Unchecked");

    let retry = json!({"uses": "flow/retry", "with": {"delay_s": 0, "steps": [covering("flaky"), covering("b")]}});
    let kit = kit([json!({"execution": [retry]})]);
    kit.network.script("/flaky", [Reply::Refused, Reply::Json(500, json!({})), Reply::Json(200, json!({}))]);
    assert_eq!(statuses(&kit.play().await), "b Passed, flaky Passed");
}

#[tokio::test]
async fn a_loop_covers_a_criterion_only_if_all_its_rounds_ran() {
    let by_item = with(covering("item"), "with.url", "http://sut.test/${{ each.item }}");
    let rounds = |items: Value| for_each("loop", items, [covering("before"), by_item.clone(), covering("later")]);
    let going_on = |items| with(rounds(items), "with.continue_on_failure", true);
    assert_eq!(of_steps([rounds(json!(["x", "y"]))]).await, "before Passed, item Passed, later Passed");
    assert_eq!(of_steps([rounds(json!(["bad", "y"]))]).await, "before Incomplete, item Failed, later Incomplete");
    assert_eq!(of_steps([going_on(json!(["bad", "y"]))]).await, "before Passed, item Failed, later Incomplete");
    assert_eq!(of_steps([going_on(json!(["x", "down"]))]).await, "before Passed, item Incomplete, later Incomplete");
    let empty = with(rounds(json!([])), "with.allow_empty", true);
    assert_eq!(of_steps([covering("before"), empty]).await, "before Incomplete, item Incomplete, later Incomplete");
}

#[tokio::test]
async fn the_checks_of_a_mock_that_is_never_called_are_missing() {
    let mock = json!({"uses": "labs/mock/api/dynamic", "with": {"path": "/p", "process": [covering("a")]}});
    let mut kit = kit([json!({"execution": [covering("a"), mock]})]);
    kit.settings.server_port.set(0);
    assert_eq!(statuses(&kit.play().await), "a Incomplete");
}
