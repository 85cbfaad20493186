use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use serde_json::{Value, json};
use testlab_contract::{Failure, KeyPlace, Limits, code};
use testlab_sandbox::*;
use tokio::sync::Notify;

use crate::support::*;

fn owner(value: Value) -> WrittenKey {
    WrittenKey { place: KeyPlace::Test, name: "owner".into(), value }
}

#[tokio::test]
async fn values_keep_their_order_and_size() {
    let text = r#"{"z":123456789012345678901234567890,"a":["é",null]}"#;
    let output = run(&probe(), "echo", json!({ "raw": text })).await.unwrap();
    assert_eq!(output.to_string(), text);
}

#[tokio::test]
async fn every_invocation_starts_afresh() {
    let probe = probe();
    assert_eq!(run(&probe, "counter", json!({ "times": 2 })).await.unwrap(), 2);
    assert_eq!(run(&probe, "counter", json!({})).await.unwrap(), 1);
}

#[tokio::test]
async fn only_a_built_in_step_may_replace_the_status() {
    for (trust, status) in [(BUILT_IN, Some(200)), (Trust::Shipped, None), (Trust::Installed, None)] {
        let probe = probe_with(trust, Limits::default());
        assert_eq!(probe.run(trusting(), "probe/echo", &json!({ "status": 200 })).await.unwrap().status, status);
    }
}

#[tokio::test]
async fn a_wrapper_must_proceed() {
    let host = Recorder::new();
    probe().around(allowing(ALL_RIGHTS, &host), "a/b", &json!({ "probe_proceeds": 2 })).await.unwrap();
    assert_eq!(host.calls(), ["proceed", "proceed"]);
    assert_fails(probe().around(trusting(), "a/b", &json!({})).await, code::COMPONENT_FAULT, "without calling proceed");
}

#[tokio::test]
async fn later_calls_reach_their_exports() {
    let probe = probe();
    assert_eq!(probe.report(trusting(), "probe", &json!([1])).await.unwrap(), b"probe: [1]");
    let call = InboundCall { method: "PUT".into(), body: json!(7), ..InboundCall::default() };
    let reply = probe.answer(trusting(), "t", call).await.unwrap();
    assert_eq!((reply.status, reply.body), (201, json!({ "tag": "t", "method": "PUT", "body": 7 })));
    assert_eq!(probe.pause(trusting()).await.unwrap().done, ["the offer"]);
    assert_eq!(probe.resume(trusting()).await.unwrap().failed, [("offer".into(), "it is gone".into())]);
}

#[test]
fn keys_are_checked_with_no_runtime() {
    let findings = probe().check_blocking(&[owner(json!("me")), owner(json!("nobody"))], &json!({ "name": "kit" }));
    assert_eq!(findings.unwrap(), [KeyFinding { key: 1, warning: false, message: r#"nobody owns "kit""#.into() }]);
}

#[tokio::test]
async fn the_blocking_forms_work_inside_a_runtime() {
    let probe = Sandbox::new(Config::default()).component(source(testlab_test_guests::describing(r#"{"name":"a"}"#)));
    assert_eq!(probe.describe_blocking().unwrap().name, "a");
}

#[tokio::test]
async fn a_finding_must_be_about_a_key_that_was_written() {
    assert_fails(probe().check(&[owner(json!("stray"))], &json!({})).await, code::COMPONENT_FAULT, "not given");
}

#[tokio::test]
async fn a_check_has_no_capability_and_cannot_sleep_for_long() {
    let probe = probe_with(Trust::Shipped, Limits { guest_compute_s: 0.5, ..Limits::default() });
    for step in ["http", "variable", "state", "asset", "context", "mock"] {
        let result = probe.check(&[owner(json!({ "step": format!("probe/{step}") }))], &json!({})).await;
        assert_fails(result, code::CAPABILITY_DENIED, "import");
    }
    let result = probe.check(&[owner(json!({ "step": "probe/sleep", "ms": 3_600_000 }))], &json!({})).await;
    assert_fails(result, code::LIMIT_EXCEEDED, "limits.guest_compute_s");
}

/// Runs the probe inside itself until `remaining` is used up, and then `innermost`.
#[derive(Clone)]
struct Nest {
    probe: Component,
    remaining: Arc<AtomicU32>,
    innermost: &'static str,
    reached: Arc<Notify>,
}

impl Nest {
    fn new(depth: u32, innermost: &'static str) -> Arc<Self> {
        Arc::new(Self { probe: probe(), remaining: Arc::new(depth.into()), innermost, reached: Arc::default() })
    }
}

#[async_trait]
impl Host for Nest {
    async fn run_nested(&self, _: &str, _: u32, _: Option<Each>) -> Result<Arc<Value>, Failure> {
        // Stands for the player's frames.
        std::hint::black_box([0_u8; 512 << 10]);
        let mut step = "nested";
        if self.remaining.fetch_sub(1, Ordering::SeqCst) == 1 {
            self.reached.notify_one();
            step = self.innermost;
        }
        let params = json!({ "value": "deep", "ms": 3_600_000 });
        run_as(&self.probe, allowing(ALL_RIGHTS, &Arc::new(self.clone())), step, params).await.map(Arc::new)
    }
}

#[tokio::test]
async fn guests_nest_32_deep() {
    assert_eq!(*Nest::new(32, "echo").run_nested("", 0, None).await.unwrap(), "deep");
    assert_fails(Nest::new(32, "recurse").run_nested("", 0, None).await, code::COMPONENT_FAULT, "overflowed its stack");
}

#[tokio::test]
async fn dropping_the_future_ends_every_guest_inside_it() {
    for innermost in ["spin", "sleep"] {
        let nest = Nest::new(32, innermost);
        let settled = async {
            nest.reached.notified().await;
            tokio::time::sleep(Duration::from_millis(30)).await;
        };
        tokio::select! {
            result = nest.run_nested("", 0, None) => panic!("{innermost} ended with {result:?}"),
            () = settled => {}
        }
        assert_eq!(Arc::strong_count(&nest.remaining), 1, "a store still holds its host");
        assert_eq!(run(&nest.probe, "counter", json!({})).await.unwrap(), 1);
    }
}
