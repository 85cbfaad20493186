//! No TCK and no reply takes all of a process's time or memory.

use std::num::NonZeroUsize;

use serde_json::{Value, json};
use testlab_contract::code;
use testlab_events::Verdict;

use crate::kit::{Kit, for_each, get, with};
use crate::network::{Reply, SUT};

const ENDLESS_PATTERN: &str = r"^(a*)*\1b$";

fn log(id: &str, value: impl Into<Value>) -> Value {
    json!({"id": id, "uses": "util/log", "with": {"value": value.into()}})
}

/// `large` expands to 100 MB.
fn with_large_variable(mut kit: Kit, others: Value) -> Kit {
    let mut variables = json!({"leaf": "x".repeat(100_000), "large": vec!["${{ env.leaf }}"; 1000]});
    variables.as_object_mut().unwrap().extend(others.as_object().unwrap().clone());
    kit.manifest["env"] = json!({"variables": variables});
    kit
}

/// On the runtime's one thread, the pattern would keep the timer from firing, and end in `LIMIT_EXCEEDED` or a failed check.
#[tokio::test]
async fn a_slow_pattern_ends_with_its_step_in_a_check_and_in_a_condition() {
    let text = format!("{}!", "a".repeat(60));
    let check = json!({"uses": "validate/assert/matches_regex", "with": {"input": "value", "value": ENDLESS_PATTERN}});
    let condition = json!({"input": text, "operator": "matches_regex", "value": ENDLESS_PATTERN});
    let branch =
        json!({"id": "slow", "uses": "flow/if", "with": {"conditions": [condition], "then": [log("inner", 1)]}});
    for step in [with(log("slow", &*text), "validate", json!([check])), branch] {
        let played = Kit::of_steps([with(step, "timeout_s", 0.2)]).play().await;
        assert_eq!(played.failure("slow").code, code::STEP_TIMEOUT);
    }
}

#[tokio::test]
async fn variables_that_no_step_uses_are_not_expanded() {
    let aliases: Value = (0..100).map(|index| (format!("alias{index}"), "${{ env.large }}")).collect();
    let played = with_large_variable(Kit::of_steps([log("say", 1)]), aliases).play().await;
    assert_eq!(played.result.verdict, Verdict::Passed);
}

#[tokio::test]
async fn the_references_of_all_checks_of_a_step_share_one_bound() {
    let check = json!({"uses": "validate/assert/not_equals", "with": {"input": "value", "value": "${{ env.large }}"}});
    let tests =
        [with(log("many", 1), "validate", vec![check; 40]), log("after", 1)].map(|step| json!({"execution": [step]}));
    let played = with_large_variable(Kit::of_tests(tests), json!({})).play().await;
    assert_eq!(played.failure("many").code, code::LIMIT_EXCEEDED);
    assert_eq!(played.step("after").verdict, Verdict::Passed);
}

#[tokio::test]
async fn a_loop_keeps_only_the_start_of_what_its_checks_saw() {
    let check = json!({"uses": "validate/assert/not_empty", "with": {"input": "body"}});
    let kit = Kit::of_steps([for_each("loop", json!([1]), [with(get("long"), "validate", json!([check]))])]);
    kit.network.script("/long", [Reply::Json(200, json!("y".repeat(30_000)))]);
    let played = kit.play().await;
    assert!(played.step("loop").checks[0].actual.as_str().unwrap().ends_with("y...[truncated 11000 chars]"));
}

#[tokio::test]
async fn redirects_count_as_requests() {
    let mut kit = Kit::of_steps([get("circle")]);
    kit.settings.limits.requests_per_invocation = 3;
    kit.network.script("/circle", [Reply::Redirect(format!("{SUT}/circle"))]);
    assert!(kit.play().await.failure("circle").message.contains("`limits.requests_per_invocation`"));
    assert_eq!(kit.network.paths().len(), 3);
}

#[tokio::test]
async fn tests_do_not_run_far_ahead_of_the_one_whose_records_come_first() {
    // A number counts for about 32 bytes, so that few replies fill the room.
    let ahead = json!({"execution": [get("heavy")]});
    let first = json!({"execution": [with(get("first"), "with.timeout", 10)]});
    let mut kit = Kit::of_tests([first, ahead.clone(), ahead.clone(), json!({"execution": [get("last")]})]);
    kit.options.jobs = NonZeroUsize::new(2).unwrap();
    kit.network.script("/heavy", [Reply::Json(200, json!(vec![0; 1_100_000]))]);
    kit.network.script("/first", [Reply::After("/last")]);
    let played = kit.play().await;
    assert!(played.failure("first").message.contains("timed out"));
    assert_eq!(played.step("last").verdict, Verdict::Passed);
}
