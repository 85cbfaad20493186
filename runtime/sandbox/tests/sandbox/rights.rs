use serde_json::{Value, json};
use testlab_contract::{Failure, Limits, code};
use testlab_sandbox::{Rights, Trust};

use crate::support::*;

fn params() -> Value {
    json!({ "url": "http://user:pw@a.test:81/x?k=v", "name": "env.id", "path": "/p", "value": "v", "swallow": true })
}

#[tokio::test]
async fn a_call_needs_its_own_right_even_if_the_guest_swallows_the_denial() {
    type Field = fn(&mut Rights) -> &mut bool;
    let cases: [(&str, Field, &str, &str); 8] = [
        ("http", |rights| &mut rights.http, "http", r#"`allow: {http: ["http://a.test:81"]}` to its entry"#),
        ("relay", |rights| &mut rights.http, "http", r#"`allow: {http: ["http://a.test:81"]}`"#),
        ("variable", |rights| &mut rights.variables, "variables", r#"`allow: {variables: ["env.id"]}`"#),
        ("mock", |rights| &mut rights.mocks, "mocks", "`allow: {mocks: true}`"),
        ("wait", |rights| &mut rights.mocks, "mocks", "`allow: {mocks: true}`"),
        ("choose", |rights| &mut rights.operator, "operator", "`allow: {operator: true}`"),
        ("nested", |rights| &mut rights.nested, "nested", "contract"),
        ("late", |rights| &mut rights.nested, "nested", "contract"),
    ];
    let probe = probe();
    for (step, right, import, remedy) in cases {
        let (mut only, mut all_but) = (Rights::default(), ALL_RIGHTS);
        (*right(&mut only), *right(&mut all_but)) = (true, false);

        let host = Recorder::new();
        run_as(&probe, allowing(only, &host), step, params()).await.unwrap();
        assert!(matches!(&host.calls()[..], [call] if !call.starts_with("denied")), "{step}");

        let host = Recorder::new();
        assert_fails(run_as(&probe, allowing(all_but, &host), step, params()).await, code::CAPABILITY_DENIED, remedy);
        assert_eq!(host.calls(), [format!("denied {import}")]);
    }
}

#[tokio::test]
async fn proceeding_needs_its_right() {
    let host = Recorder::new();
    let invocation = allowing(Rights { proceed: false, ..ALL_RIGHTS }, &host);
    assert_fails(
        probe().around(invocation, "a/b", &json!({ "probe_proceeds": 1 })).await,
        "CAPABILITY_DENIED",
        "wrapper",
    );
    assert_eq!(host.calls(), ["denied wrapped"]);
}

#[tokio::test]
async fn an_installed_plugin_is_pointed_to_the_settings() {
    let plugin = probe_with(Trust::Installed, Limits::default());
    let result = run_as(&plugin, allowing(Rights::default(), &Recorder::new()), "mock", params()).await;
    assert_fails(result, code::CAPABILITY_DENIED, "the settings, under `plugins.acme`");
}

#[tokio::test]
async fn the_store_and_credentials_are_for_built_in_components_that_have_the_right() {
    let built_in = probe_with(BUILT_IN, Limits::default());
    for (step, import) in [("store", "store"), ("seal", "credentials"), ("dataplane", "credentials")] {
        run(&built_in, step, params()).await.unwrap();
        for (trust, rights) in
            [(BUILT_IN, Rights::default()), (Trust::Shipped, ALL_RIGHTS), (Trust::Installed, ALL_RIGHTS)]
        {
            let host = Recorder::new();
            let result = run_as(&probe_with(trust, Limits::default()), allowing(rights, &host), step, params()).await;
            assert_fails(result, code::CAPABILITY_DENIED, import);
            assert_eq!(host.calls(), [format!("denied {import}")]);
        }
    }
}

#[tokio::test]
async fn the_hosts_refusals_stick_and_its_other_failures_do_not() {
    let probe = probe();
    for code in [code::CAPABILITY_DENIED, code::LIMIT_EXCEEDED, code::CREDENTIAL_ORIGIN_MISMATCH] {
        let refusal = Failure::authoring("no").with_code(code);
        let host = Recorder::failing(refusal.clone());
        for step in ["http", "nested"] {
            assert_eq!(run_as(&probe, allowing(ALL_RIGHTS, &host), step, params()).await.unwrap_err(), refusal);
        }
        let wrapped = probe.around(allowing(ALL_RIGHTS, &host), "a/b", &json!({ "probe_proceeds": 1 })).await;
        assert_eq!(wrapped.unwrap_err(), refusal);
    }
    let host = Recorder::failing(Failure::sut("no reply").with_code(code::TRANSPORT_FAILED));
    let output = run_as(&probe, allowing(ALL_RIGHTS, &host), "http", params()).await.unwrap();
    assert_eq!(output, json!({ "swallowed": "TRANSPORT_FAILED" }));
}

#[tokio::test]
async fn a_denial_outranks_what_the_guest_does_next() {
    let host = Recorder::new();
    let result = run_as(&probe(), allowing(Rights::default(), &host), "nested", json!({ "code": "ALL_FINE" })).await;
    assert_fails(result, code::CAPABILITY_DENIED, "nested");
}

#[tokio::test]
async fn a_guest_cannot_fill_the_record_with_denials() {
    let host = Recorder::new();
    let params = json!({ "times": 1_000_000, "swallow": true });
    assert_fails(
        run_as(&probe(), allowing(Rights::default(), &host), "http", params).await,
        "CAPABILITY_DENIED",
        "http",
    );
    assert_eq!(host.calls().len(), 16);
}
