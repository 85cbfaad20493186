//! Secrets reach the wire and never the record.

use serde_json::{Value, json};
use testlab_contract::code;
use testlab_events::Verdict;

use crate::kit::{Kit, get, with};
use crate::nested::retry;
use crate::network::{Reply, SUT};

const KEY: &str = "violet-kettle-91";

/// Binds a connector whose management API is at `origin`.
fn bound(origin: &str, step: Value) -> Kit {
    let mut kit = Kit::of_steps([step]);
    let fields = [
        ("management_url", format!("{origin}/management")),
        ("dsp_url", format!("{origin}/dsp")),
        ("participant_id", "BPNL000000000SUT".to_owned()),
        ("api_key", KEY.to_owned()),
    ];
    for (field, value) in fields {
        kit.options.inputs.insert(format!("infrastructure.sut.connector.{field}"), value.into());
    }
    kit
}

fn sending_the_key(id: &str) -> Value {
    with(get(id), "with.headers", json!({"x-api-key": "${{ infrastructure.sut.connector.api_key }}"}))
}

#[tokio::test]
async fn a_bindings_key_is_sent_to_its_own_origin_and_no_record_shows_it() {
    let kit = bound(SUT, sending_the_key("echo"));
    kit.network.script("/echo", [Reply::Json(200, json!({"saw": KEY}))]);
    let played = kit.play().await;
    assert_eq!(played.result.verdict, Verdict::Passed);
    assert_eq!(kit.network.requests()[0].headers()["x-api-key"], KEY);
    assert!(!format!("{:?}", played.entries).contains(KEY));
}

#[tokio::test]
async fn a_key_for_another_origin_is_refused_once_even_in_a_retry() {
    let kit = bound("http://connector.test", retry(sending_the_key("elsewhere")));
    let played = kit.play().await;
    assert_eq!(played.failure("retry").code, code::CREDENTIAL_ORIGIN_MISMATCH);
    assert_eq!(played.denials().len(), 1);
    assert!(kit.network.paths().is_empty());
}

#[tokio::test]
async fn a_hidden_return_is_masked_in_the_reply_that_brings_it_and_is_sent_on_in_clear() {
    let read = with(get("read"), "returns", json!({"body.word": {"type": "string", "hidden": true}}));
    let kit = Kit::of_steps([read, with(get("use"), "with.body", "${{ execution.read.body.word }}")]);
    kit.network.script("/read", [Reply::Json(200, json!({"word": KEY}))]);
    let played = kit.play().await;
    assert_eq!(kit.network.requests()[1].body(), KEY);
    assert!(!format!("{:?}", played.entries).contains(KEY));
}

#[tokio::test]
async fn a_secret_is_masked_beside_its_name_in_the_call_that_brings_it() {
    let login = with(get("login"), "with.body", r#"{"password": "amber-ladle-17", "hint": "amber-ladle-17"}"#);
    let kit = Kit::of_steps([login]);
    kit.network.script("/login", [Reply::Typed("text/plain", json!({"self": format!("/s/{KEY}"), "token": KEY}))]);
    let record = format!("{:?}", kit.play().await.entries);
    assert!(record.contains("/s/***") && !record.contains(KEY) && !record.contains("amber-ladle"), "{record}");
}

#[tokio::test]
async fn a_request_header_in_two_spellings_is_sent_and_checked_with_both_values() {
    let step = with(get("both"), "with.headers", json!({"X-Lane": "north", "x-lane": "south"}));
    let check = json!({"uses": "validate/field/equals", "with": {"input": "request.headers", "path": "x-lane", "value": "north, south"}});
    let kit = Kit::of_steps([with(step, "validate", json!([check]))]);
    assert_eq!(kit.play().await.result.verdict, Verdict::Passed);
    assert_eq!(Vec::from_iter(kit.network.requests()[0].headers().get_all("x-lane")), ["north", "south"]);
}
