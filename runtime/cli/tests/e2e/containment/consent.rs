//! What `--yes`, `--allow`, `--deny` and `--network` each give.

use serde_json::json;

use super::kit::*;
use crate::harness::Service;

fn calling(listener: &Service, target: &str) -> Kit {
    Kit::shipping(json!({"http": [target]})).step("call", "probe/http", json!({"url": listener.url}))
}

#[test]
fn nothing_runs_until_the_list_is_approved() {
    let registry = Service::ok();
    let kit = calling(&registry, "sut.dtr").sut_registry(&registry).input("client_secret", "");
    let kit = kit.mocks_on_a_free_port().step("open", "mock/api", json!({"path": "/hook", "public": true}));
    let arguments = ["run", "index.yaml", "--var", "client_secret=hush-7731"];
    let outcome = kit.project().testlab(&arguments);
    outcome.is_refused(2).mentions("--yes").mentions(&format!("sut.dtr ({})", registry.url));
    outcome.mentions("secret input client_secret").mentions("without a key").never_shows("hush-7731");
    registry.saw_nothing();
    kit.run(&arguments[2..]).exits(0);
    registry.saw(&["GET /"]);
}

#[test]
fn yes_covers_an_address_that_the_operator_supplied_and_not_the_tcks_fallback() {
    let (supplied, fallback) = (Service::ok(), Service::ok());
    let kit = |listener| calling(listener, "env.parts").input("parts", &fallback.url);
    let variable = format!("parts={}", supplied.url);
    kit(&supplied).run(&["--var", &variable]).passes("call");
    kit(&fallback).run(&["--var", &variable]).fails("call", DENIED, &fallback.url);
    kit(&fallback).run(&[]).is_refused(1).mentions("--allow env.parts");
    fallback.saw_nothing();
    kit(&fallback).run(&["--allow", "env.parts"]).passes("call");
}

#[test]
fn yes_covers_no_connector_no_engine_side_and_no_written_address() {
    let listener = Service::ok();
    let url = &*listener.url;
    for (target, binding) in [
        (url, None),
        ("engine.dtr", Some(json!({"base_url": url}))),
        ("engine.connector", Some(json!({"management_url": url}))),
        ("sut.connector", Some(json!({"dsp_url": url}))),
    ] {
        let earlier = listener.received().len();
        let bind = |kit: Kit, binding| kit.setting(&format!("infrastructure.{target}"), binding);
        let kit = binding.into_iter().fold(calling(&listener, target), bind);
        kit.run(&[]).is_refused(1).mentions(&format!("--allow {target}"));
        assert_eq!(listener.received().len(), earlier);
        kit.run(&["--allow", target]).passes("call");
        kit.setting("allow", [target]).run(&[]).passes("call");
    }
}

#[test]
fn the_list_says_that_a_connector_means_administrators_rights() {
    let engine = Service::ok();
    calling(&engine, "engine.connector").engine_connector(&engine).run(&[]).is_refused(1).mentions("administrator");
}

#[test]
fn a_variable_that_changes_during_the_run_does_not_move_the_grant() {
    let (supplied, other) = (Service::ok(), Service::ok());
    let rewrite = json!({"input": {"url": other.url}, "path": "url", "store_in_variable": "parts"});
    let outcome = Kit::shipping(json!({"http": ["env.parts"]}))
        .input("parts", "")
        .step("before", "probe/http", json!({"url": "${{ env.parts }}"}))
        .step("rewrite", "util/json_path_extract", rewrite)
        .step("after", "probe/http", json!({"url": "${{ env.parts }}"}))
        .step("built_in", "http/http_request", json!({"url": "${{ env.parts }}"}))
        .run(&["--var", &format!("parts={}", supplied.url)]);
    outcome.passes("before").fails("after", DENIED, &other.url).fails("built_in", DENIED, &other.url);
    other.saw_nothing();
}

#[test]
fn deny_beats_every_grant() {
    let registry = Service::ok();
    let kit = calling(&registry, "sut.dtr").sut_registry(&registry);
    let kit = kit.step("built_in", "http/http_request", json!({"url": registry.url}));
    let flags = ["--allow", &registry.url, "--network", "open"];
    let by_flag = kit.run(&[&flags[..], &["--deny", &registry.url]].concat());
    for outcome in [by_flag, kit.setting("deny", ["127.0.0.0/8"]).run(&flags)] {
        outcome.fails("call", DENIED, "--deny").fails("built_in", DENIED, "--deny");
    }
    registry.saw_nothing();
}

#[test]
fn shipping_a_component_makes_strict_the_default_even_if_it_never_runs() {
    let listener = Service::ok();
    let calling = |kit: Kit| kit.step("call", "http/http_request", json!({"url": listener.url}));
    let (plain, shipping) = (calling(Kit::plain()), calling(Kit::shipping(json!({}))));
    for outcome in [shipping.run(&[]), plain.run(&["--network", "strict"])] {
        assert_eq!(outcome.fails("call", DENIED, "--allow").mentions("strict").trace[0]["data"]["network"], "strict");
    }
    listener.saw_nothing();
    for outcome in [plain.run(&[]), shipping.run(&["--network", "open"]), shipping.setting("network", "open").run(&[])]
    {
        assert_eq!(outcome.passes("call").trace[0]["data"]["network"], "open");
    }
}

#[test]
fn a_tcks_secrets_hide_nothing_of_the_list() {
    let engine = Service::ok();
    let secret = |id, value| {
        let returns = json!({"value": {"type": "string"}});
        json!({"id": id, "uses": "variable/type/string", "secret": true, "with": {"value": value}, "returns": returns})
    };
    let kit = calling(&engine, "engine.connector").engine_connector(&engine);
    let kit = kit.manifest("env.variables", json!([secret("a", "administrator"), secret("b", "testlab.config")]));
    kit.run(&[]).is_refused(1).mentions("administrator's rights").mentions("Settings:  testlab.config.yaml");
}

#[test]
fn a_stand_in_that_needs_no_key_is_on_the_list() {
    let kit = Kit::shipping(json!({})).mocks_on_a_free_port().step("registry", "mock/dtr", json!({"id": "r"}));
    kit.project().testlab(&["run", "index.yaml"]).is_refused(2).mentions("without a key");
}
