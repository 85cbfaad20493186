//! Pausing, stopping and answering a run from outside.

use std::sync::Arc;

use futures::future::{self, BoxFuture};
use serde_json::{Value, json};
use testlab_events::{Selection, StepRef, Verdict};
use testlab_player::{Answer, Operator};

use crate::kit::{Kit, equals, get, with};
use crate::network::Reply;

fn endless() -> Value {
    json!({"id": "wait", "uses": "flow/delay", "with": {"seconds": 3600}})
}

fn choice() -> Value {
    let select = json!({"id": "pick", "uses": "flow/select", "with": {"options": ["left", "right"]}});
    with(select, "validate", json!([equals("value", "right")]))
}

#[tokio::test]
async fn a_cancelled_run_tears_down_and_skips_the_later_tests() {
    let first = json!({"execution": [get("begin"), endless(), get("never")], "teardown": [get("clean")]});
    let kit = Kit::of_tests([first, json!({"execution": [get("later")]})]);
    let playing = kit.start();
    kit.network.until_called("/begin").await;
    assert!(kit.options.controller.cancel());
    let played = playing.finish().await;
    assert!(played.verdicts().ends_with(&["clean PASSED", "t0 CANCELLED", "t1 SKIPPED"].map(String::from)));
    assert_eq!(kit.network.paths(), ["/begin", "/clean"]);
    assert_eq!(played.result.verdict, Verdict::Cancelled);
}

#[tokio::test]
async fn a_paused_run_starts_no_step_until_it_is_resumed() {
    let kit = Kit::of_steps([get("first")]);
    assert!(kit.options.controller.pause());
    let mut playing = kit.start();
    playing.until_held().await;
    assert!(kit.network.paths().is_empty());
    assert!(kit.options.controller.resume());
    assert_eq!(playing.finish().await.verdicts(), ["first PASSED", "t0 PASSED"]);
}

#[tokio::test]
async fn a_run_over_its_time_fails_and_names_the_setting() {
    let mut kit = Kit::of_steps([endless()]);
    kit.settings.limits.run_s = Some(0.05);
    let result = kit.play().await.result;
    assert_eq!(result.verdict, Verdict::Failed);
    assert!(result.error.as_ref().unwrap().contains("limits.run_s"), "{result:?}");
    assert!(kit.options.controller.ran_out_of_time());
}

#[tokio::test]
async fn a_teardown_that_gets_no_reply_does_not_keep_a_cancelled_run_alive() {
    let mut kit = Kit::of_tests([
        json!({"execution": [with(endless(), "with.seconds", 0)], "teardown": [with(get("hangs"), "with.timeout", 3600)]}),
    ]);
    kit.settings.default_timeout_s = 0.05;
    kit.network.script("/hangs", [Reply::Silence]);
    let playing = kit.start();
    kit.network.until_called("/hangs").await;
    kit.options.controller.cancel();
    assert_eq!(playing.finish().await.failure("hangs").code, "STEP_CANCELLED");
}

struct TakesTheLast;

impl Operator for TakesTheLast {
    fn ask(&self, _: &StepRef, selection: &Selection) -> BoxFuture<'static, Answer> {
        Box::pin(future::ready(Answer::Chosen(selection.options.len() - 1)))
    }
}

#[tokio::test]
async fn the_operators_answer_is_the_steps_output() {
    let mut kit = Kit::of_steps([choice()]);
    kit.options.operator = Arc::new(TakesTheLast);
    assert_eq!(kit.play().await.verdicts(), ["pick PASSED", "t0 PASSED"]);
}

#[tokio::test]
async fn a_choice_with_nobody_to_ask_cancels_the_run() {
    let kit = Kit::of_steps([choice(), get("never")]);
    assert_eq!(kit.play().await.result.verdict, Verdict::Cancelled);
    assert!(kit.network.paths().is_empty());
}
