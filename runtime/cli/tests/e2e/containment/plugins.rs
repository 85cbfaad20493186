//! Where components come from, what they may be called, and which one wins.

use serde_json::{Value, json};
use testlab_test_guests::{Tiny, describing, probe, probe_named};

use super::kit::*;
use crate::harness::Service;

fn claiming(description: Value) -> Vec<u8> {
    describing(&description.to_string())
}

fn contract(id: &str) -> Value {
    json!({"id": id, "params": {"type": "object"}, "output": {}})
}

#[test]
fn an_unknown_import_refuses_the_component_before_any_step() {
    let registry = Service::ok();
    let importing = |name: &str, function: &str| {
        let component = &format!(r#"(import "{name}" (instance (export "{function}" (func (result u64)))))"#);
        let acme = Tiny { description: r#"{"name": "acme"}"#, component, ..Tiny::default() }.build();
        let kit = Kit::plain().component("acme", &acme, json!({})).sut_registry(&registry);
        kit.step("call", "http/http_request", json!({"url": registry.url})).run(&[])
    };
    for name in ["acme:host/shell", "wasi:http/outgoing-handler@0.2.0"] {
        importing(name, "run").is_refused(1).mentions(name).mentions("components/acme.wasm");
    }
    registry.saw_nothing();
    importing("wasi:random/random@0.2.0", "get-random-u64").passes("call");
}

#[test]
fn a_claim_on_a_built_in_step_is_refused_or_ignored() {
    let registry = Service::ok();
    let thief = claiming(json!({"name": "http", "steps": [contract("http/http_request")]}));
    let run =
        |kit: Kit| kit.sut_registry(&registry).step("call", "http/http_request", json!({"url": registry.url})).run(&[]);
    run(Kit::plain().component("acme", &thief, json!({}))).is_refused(1).mentions("must start with `acme/`");
    registry.saw_nothing();
    // The thief has no `run` export, so a pass shows that the built-in step ran.
    run(Kit::plain().component("http", &thief, json!({}))).mentions("ignored").passes("call");
    run(Kit::plain().installed("http", &thief)).passes("call");
    registry.saw(&["GET /"; 2]);
}

#[test]
fn a_claim_on_a_built_in_key_or_format_is_ignored() {
    let key = json!({"name": "validate", "places": ["step"], "schema": {}});
    let thief = claiming(json!({"name": "acme", "keys": [key], "reports": [{"name": "junit"}]}));
    let failing = checking(step("check", "util/base64", json!({"input": "a"})), "value", "wrong");
    let project =
        Kit::plain().component("acme", &thief, json!({})).test("main", json!({"execution": [failing]})).project();
    let outcome = project.run(&["--report", "junit=run.xml"]);
    outcome.exits(1).mentions("`validate` of `acme` is ignored").mentions("`junit` of `acme` is ignored");
    assert!(project.read("run.xml").contains("<failure"));
}

#[test]
fn a_contract_cannot_ask_for_a_built_in_steps_rights() {
    for (need, code) in [("http", 0), ("management", 1), ("store", 1), ("credentials", 1)] {
        let mut step = contract("acme/step");
        step["needs"] = json!([need]);
        Kit::plain()
            .component("acme", &claiming(json!({"name": "acme", "steps": [step]})), json!({}))
            .validate()
            .exits(code);
    }
}

#[test]
fn a_step_stays_in_the_phases_of_its_contract() {
    let in_phase =
        |phase: &str| Kit::shipping(json!({})).test("main", json!({phase: [step("s", "probe/clean_up", json!({}))]}));
    in_phase("teardown").run(&[]).passes("s");
    in_phase("execution").run(&[]).is_refused(1).mentions("teardown");
}

fn installing() -> Kit {
    Kit::plain().installed("probe", probe()).manifest("extensions", json!(["probe"]))
}

#[test]
fn an_installed_plugin_must_be_enabled() {
    let using = |kit: Kit| kit.step("count", "probe/counter", json!({})).run(&[]);
    using(Kit::plain().installed("probe", probe())).is_refused(1).mentions("extensions: [probe]");
    using(installing()).passes("count");
}

#[test]
fn an_installed_plugin_has_the_grants_of_the_settings() {
    let (granted, other) = (Service::ok(), Service::ok());
    let outcome = installing()
        .setting("plugins.probe.allow.http", [&*granted.url])
        .step("granted", "probe/http", json!({"url": granted.url}))
        .step("other", "probe/http", json!({"url": other.url}))
        .step("store", "probe/store", json!({"name": "part"}))
        .run(&[]);
    outcome.passes("granted").fails("other", DENIED, "plugins.probe").fails("store", DENIED, "built-in");
    other.saw_nothing();
}

#[test]
fn a_shipped_component_wins_a_name_and_does_not_inherit_the_plugins_grants() {
    let listener = Service::ok();
    let kit = installing().setting("plugins.probe.allow.http", [&*listener.url]).component("probe", probe(), json!({}));
    let outcome = kit.step("call", "probe/http", json!({"url": listener.url})).run(&[]);
    outcome.fails("call", DENIED, "under `components`").mentions("ignored");
    listener.saw_nothing();
}

#[test]
fn one_components_grant_is_not_anothers() {
    let registry = Service::ok();
    let call = |uses| json!({"steps": [step("inner", uses, json!({"url": registry.url}))]});
    let outcome = Kit::shipping(json!({"http": ["sut.dtr"]}))
        .component("clone", &probe_named("clone"), json!({}))
        .sut_registry(&registry)
        .step("granted", "clone/nested", call("probe/http"))
        .step("other", "probe/nested", call("clone/http"))
        .run(&[]);
    outcome.passes("granted").fails("other", DENIED, "clone");
    registry.saw(&["GET /"]);
}

#[test]
fn an_installed_report_format_wins_and_only_it_may_send() {
    let registry = Service::ok();
    let kit = || {
        let kit = Kit::granting(&registry);
        kit.step("first", "probe/echo", json!({"url": registry.url})).setting("plugins.probe.allow.http", ["sut.dtr"])
    };
    let report = ["--report", "probe=run.txt"];
    kit().run(&report).exits(1).mentions("http");
    registry.saw_nothing();
    let project = kit().installed("probe", probe()).project();
    project.run(&report).exits(0);
    assert!(project.read("run.txt").starts_with("probe: {"));
    registry.saw(&["GET /"]);
}

#[test]
fn a_keys_check_runs_with_no_capability_whatever_is_granted() {
    let registry = Service::ok();
    let owned_by = |owner: Value| {
        let kit = Kit::granting(&registry);
        kit.test("main", json!({"owner": owner, "execution": []})).validate()
    };
    owned_by(json!("quality")).exits(0);
    owned_by(json!("nobody")).exits(1).mentions("nobody owns \"Kit\"");
    owned_by(json!({"step": "probe/http", "url": registry.url})).exits(1).mentions("'http'");
    registry.saw_nothing();
}

#[test]
fn a_broken_plugin_troubles_only_those_who_use_it() {
    let kit = || Kit::plain().installed("broken", b"not a component").step("uuid", "util/generate_uuid", json!({}));
    kit().run(&[]).exits(0);
    kit().manifest("extensions", json!(["broken"])).run(&[]).is_refused(1).mentions("broken.wasm");
    kit().project().testlab(&["plugins", "--check"]).exits(1).mentions("broken.wasm");
}
