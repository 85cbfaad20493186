use serde_json::json;
use testlab_contract::{Failure, Limits, Origin, code};
use testlab_sandbox::Trust;

use crate::support::*;

#[tokio::test]
async fn a_fault_names_the_component_and_its_cause() {
    let probe = probe();
    for (step, params, cause) in [
        ("panic", json!({ "message": "no such part" }), "no such part"),
        ("trap", json!({}), "unreachable"),
        ("recurse", json!({}), "overflowed its stack"),
        ("exit", json!({}), "exit status 1"),
        ("echo", json!({ "raw": "{" }), "an output that is not JSON"),
        ("echo", json!({ "raw": "[".repeat(100_000) }), "recursion limit"),
        ("event", json!({ "text": "nonsense", "swallow": true }), "an event that is not JSON"),
    ] {
        let failure = assert_fails(run(&probe, step, params).await, code::COMPONENT_FAULT, cause);
        assert!(failure.message.contains("'acme.wasm'"), "{failure}");
        assert_eq!(failure.origin, Origin::Authoring);
    }
}

#[tokio::test]
async fn the_fault_of_a_built_in_component_is_the_engines() {
    let result = run(&probe_with(BUILT_IN, Limits::default()), "trap", json!({})).await;
    assert_eq!(result.unwrap_err().origin, Origin::Engine);
}

#[tokio::test]
async fn a_guest_may_fail_with_a_code_of_its_own() {
    let failure = run(&probe(), "fail", json!({ "code": "PART_2_MISSING", "message": "gone", "value": [1] })).await;
    assert_eq!(failure.unwrap_err(), Failure::sut("gone").with_code("PART_2_MISSING").with_context(json!([1])));
}

#[tokio::test]
async fn only_a_built_in_guest_may_speak_as_the_host() {
    let built_in = probe_with(BUILT_IN, Limits::default());
    let claims = ["CAPABILITY_DENIED", "LIMIT_EXCEEDED", "CREDENTIAL_MISUSE", "ENGINE_FAULT", "STEP_TIMEOUT"];
    let claims = claims.map(|code| json!({ "code": code })).into_iter();
    for claim in claims.chain([json!({ "code": "STEP_FAILED", "origin": "engine" })]) {
        for trust in [Trust::Shipped, Trust::Installed] {
            let result = run(&probe_with(trust, Limits::default()), "fail", claim.clone()).await;
            assert_eq!(assert_fails(result, code::COMPONENT_FAULT, "only the host").origin, Origin::Authoring);
        }
        assert_eq!(run(&built_in, "fail", claim.clone()).await.unwrap_err().code, claim["code"]);
    }
}

#[tokio::test]
async fn the_hosts_failure_can_be_passed_on_but_not_reworded() {
    let original = Failure::engine("the disk is full");
    let host = Recorder::failing(original.clone());
    for params in [json!({}), json!({ "code": "ENGINE_FAULT", "origin": "engine", "message": "testlab is broken" })] {
        assert_eq!(run_as(&probe(), allowing(ALL_RIGHTS, &host), "nested", params).await.unwrap_err(), original);
    }
}

#[tokio::test]
async fn a_guests_failure_is_bounded() {
    let probe = probe();
    let long = json!({ "code": "BIG", "message": "é", "count": 100_000, "value": "x".repeat(1 << 20) });
    let failure = assert_fails(run(&probe, "fail", long).await, "BIG", "é…");
    assert!(failure.message.len() < 17_000 && failure.context.is_none());
    for code in ["A".repeat(65), "\x1b[2J".into(), String::new()] {
        assert_fails(run(&probe, "fail", json!({ "code": code })).await, code::COMPONENT_FAULT, "upper-case");
    }
}
