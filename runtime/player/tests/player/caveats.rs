//! What a run says of itself: its identity and its caveats.

use serde_json::json;
use testlab_events::Verdict;

use crate::kit::{Kit, get, input, with};
use crate::network::{Reply, SUT};

#[tokio::test]
async fn only_a_sound_run_with_checks_is_clean() {
    assert!(Kit::of_steps([get("a")]).play().await.caveats().is_empty());
    assert_eq!(Kit::of_steps([with(get("a"), "validate", json!([]))]).play().await.caveats(), ["no_checks"]);
    let skipped = Kit::of_steps([get("a"), with(get("b"), "if", "failure()")]).play().await;
    assert_eq!(skipped.caveats(), ["incomplete t0[b]:http/http_request"]);

    let kit = Kit::of_tests([json!({"execution": [get("a")], "teardown": [get("bad")]})]);
    kit.network.script("/bad", [Reply::Json(500, json!({}))]);
    let played = kit.play().await;
    assert_eq!(played.result.verdict, Verdict::Passed);
    assert_eq!(played.caveats(), ["incomplete t0[teardown:bad]:http/http_request"]);
}

#[tokio::test]
async fn a_pause_is_a_caveat() {
    let kit = Kit::of_steps([get("a")]);
    kit.options.controller.pause();
    let mut playing = kit.start();
    playing.until_held().await;
    kit.options.controller.resume();
    assert_eq!(playing.finish().await.caveats(), ["paused"]);
}

#[tokio::test]
async fn an_address_that_is_also_given_as_a_key_is_a_caveat() {
    let mut kit = Kit::of_steps([get("a")]);
    kit.manifest["env"] = json!({"variables": [input("api_key", "string")]});
    kit.options.inputs.insert("api_key".into(), "sut.test".into());
    assert_eq!(kit.play().await.caveats(), ["hidden_origin t0[a]:http/http_request"]);
}

#[tokio::test]
async fn a_variable_that_is_no_input_is_a_caveat_and_a_client_may_not_replace_what_the_tck_defines() {
    let mut kit = Kit::of_steps([get("a")]);
    kit.manifest["env"] = json!({"variables": [input("base", "string")]});
    let inputs = [("base", SUT), ("infrastructure.sut.dtr.base_url", SUT), ("extra", "1")];
    kit.options.inputs.extend(inputs.map(|(name, value)| (name.to_owned(), value.into())));
    kit.options.inputs_are_remote = true;
    assert_eq!(kit.play().await.caveats(), ["overridden extra"]);
    for name in [
        "schemas.a",
        "testdata.a",
        "metadata.name",
        "services.a",
        "execution.a.b",
        "preconditions.a.b",
        "env.setup.a.b",
    ] {
        kit.options.inputs.insert(name.into(), "{}".into());
        kit.options.inputs_are_remote = true;
        let refused = kit.play().await.result;
        assert!(refused.refused && refused.error.as_ref().unwrap().contains(name), "{name}");
        kit.options.inputs_are_remote = false;
        assert!(kit.play().await.caveats()[0].contains(name));
        kit.options.inputs.shift_remove(name);
    }
}

#[tokio::test]
async fn the_identity_has_the_system_and_no_secret() {
    let mut kit = Kit::of_steps([with(get("a"), "with.headers", json!({"X-Session": "${{ env.pin }}"}))]);
    kit.manifest["env"] = json!({"variables": [input("base", "string"), input("pin", "string")]});
    let inputs = [("base", "http://ann:sesame@sut.test"), ("pin", "12"), ("infrastructure.sut.dtr.base_url", SUT)];
    kit.options.inputs.extend(inputs.map(|(name, value)| (name.to_owned(), value.into())));
    let identity = kit.play().await.result.identity.clone().unwrap();
    assert_eq!((&identity.inputs["base"], &identity.inputs["pin"]), (&json!("http://ann:***@sut.test"), &json!("***")));
    assert_eq!(identity.bindings["sut.dtr"]["base_url"], SUT);

    kit.manifest["env"]["variables"].as_array_mut().unwrap().push(input("login", "object"));
    kit.options.inputs.extend([("login".into(), "{user: ann, password: p}".into()), ("passwrod".into(), "p".into())]);
    let identity = kit.play().await.result.identity.clone().unwrap();
    assert_eq!(
        (&identity.inputs["login"], &identity.inputs["passwrod"]),
        (&json!({"user": "ann", "password": "***"}), &json!("***"))
    );

    kit.options.inputs.shift_remove("pin");
    let refused = kit.play().await.result.identity.clone().unwrap();
    assert!(refused.inputs.values().all(|value| value == "***"), "{refused:?}");
}
