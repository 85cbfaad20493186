//! Steps inside steps, and wrappers around them.

use serde_json::{Value, json};
use testlab_contract::code;

use crate::kit::{Kit, equals, get, with};
use crate::network::{Reply, SUT};

pub fn retry(step: Value) -> Value {
    json!({"id": "retry", "uses": "flow/retry", "with": {"max_attempts": 3, "delay_s": 0, "steps": [step]}})
}

fn statuses<const N: usize>(statuses: [u16; N]) -> [Reply; N] {
    statuses.map(|status| Reply::Json(status, json!({})))
}

#[tokio::test]
async fn a_retry_keeps_every_call_and_only_the_last_attempts_checks() {
    let kit = Kit::of_steps([retry(get("poll"))]);
    kit.network.script("/poll", [Reply::Refused].into_iter().chain(statuses([503, 200])));
    let played = kit.play().await;
    assert_eq!(played.verdicts(), ["retry PASSED", "t0 PASSED"]);
    assert_eq!((played.step("retry").exchanges.len(), played.step("retry").checks.len()), (3, 1));
}

#[tokio::test]
async fn a_retry_does_not_repeat_a_denial() {
    let mut kit = Kit::of_steps([retry(get("secret"))]);
    kit.settings.deny = vec!["sut.test".to_owned()];
    let played = kit.play().await;
    assert_eq!(played.failure("retry").code, code::CAPABILITY_DENIED);
    assert_eq!(played.denials(), [format!("GET {SUT}/secret")]);
    assert!(kit.network.paths().is_empty());
}

#[tokio::test]
async fn a_loop_gives_each_item_to_its_steps_and_stops_at_the_first_failure() {
    let visit = with(get("visit"), "with.url", format!("{SUT}/${{{{ each.item }}}}"));
    let each =
        json!({"id": "each", "uses": "labs/flow/for_each", "with": {"items": ["a", "b", "c"], "steps": [visit]}});
    let kit = Kit::of_steps([each]);
    kit.network.script("/b", statuses([404]));
    let played = kit.play().await;
    assert_eq!(kit.network.paths(), ["/a", "/b"]);
    assert_eq!(Vec::from_iter(played.step("each").checks.iter().map(|check| check.passed)), [true, false]);
    assert!(played.failure("each").message.contains("in the nested step `visit`"));
}

#[tokio::test]
async fn the_deadline_of_a_step_covers_those_in_it() {
    let kit = Kit::of_steps([with(retry(get("hangs")), "timeout_s", 0.05)]);
    kit.network.script("/hangs", [Reply::Silence]);
    assert_eq!(kit.play().await.failure("retry").code, code::STEP_TIMEOUT);
}

#[tokio::test]
async fn nesting_is_bounded() {
    let mut kit = Kit::of_steps([retry(with(retry(get("deep")), "id", "inner"))]);
    kit.settings.limits.nesting = 2;
    assert_eq!(kit.play().await.failure("retry").code, code::LIMIT_EXCEEDED);
    assert!(kit.network.paths().is_empty());
}

#[tokio::test]
async fn the_checks_of_a_wrapped_step_see_its_last_run() {
    let parameters = json!({
        "dataplane_url": format!("{SUT}/data"), "edr_token": "token-of-the-transfer",
        "retry_on": [503], "retry_delay_s": 0,
    });
    let pull = json!({"id": "pull", "uses": "connector/dataplane/http_request", "with": parameters});
    let kit = Kit::of_steps([with(pull, "validate", json!([equals("status_code", 200)]))]);
    kit.network.script("/data", statuses([503, 200]));
    assert_eq!(kit.play().await.verdicts(), ["pull PASSED", "t0 PASSED"]);
    assert_eq!(kit.network.paths(), ["/data", "/data"]);
}
