//! A wrapper may repeat its step or fail it. It can neither skip it nor change its result.

use serde_json::{Value, json};

use super::kit::*;
use crate::harness::{Reply, Service};

fn wrapped(listener: &Service, proceeds: u32) -> Value {
    json!({"url": listener.url, "probe_proceeds": proceeds})
}

#[test]
fn a_wrapper_that_skips_its_step_fails_it() {
    let registry = Service::ok();
    let kit = |proceeds| {
        Kit::shipping(json!({})).sut_registry(&registry).step("call", "http/http_request", wrapped(&registry, proceeds))
    };
    kit(0).run(&[]).exits(1).fails("call", FAULT, "without calling proceed");
    registry.saw_nothing();
    kit(1).run(&[]).passes("call");
    registry.saw(&["GET /"]);
}

#[test]
fn the_result_is_that_of_the_last_proceed_and_every_call_is_recorded() {
    let count = std::sync::atomic::AtomicU16::new(200);
    let registry = Service::start(move |_| Reply::new(count.fetch_add(1, std::sync::atomic::Ordering::SeqCst), ""));
    let call = checking(step("call", "http/http_request", wrapped(&registry, 3)), "status_code", 202);
    let outcome = Kit::shipping(json!({})).sut_registry(&registry).test("main", json!({"execution": [call]})).run(&[]);
    assert_eq!(outcome.passes("call").events("tck.test.step.call").len(), 3);
}

#[test]
fn a_wrapper_can_fail_a_step_that_passed_and_cannot_pass_one_that_failed() {
    let (registry, other) = (Service::ok(), Service::ok());
    let outcome = Kit::shipping(json!({}))
        .sut_registry(&registry)
        .step("objects", "http/http_request", json!({"url": registry.url, "probe_proceeds": 1, "probe_fails": true}))
        .step("hides_error", "http/http_request", json!({"url": "no URL", "probe_proceeds": 1}))
        .step("hides_denial", "http/http_request", wrapped(&other, 1))
        .run(&[]);
    outcome.fails("objects", "STEP_FAILED", "the wrapper objects").fails("hides_error", "AUTHORING_ERROR", "no URL");
    outcome.fails("hides_denial", DENIED, &other.url);
    other.saw_nothing();
}

#[test]
fn a_wrapper_runs_only_if_the_test_wrote_one_of_its_keys() {
    let registry = Service::ok();
    let kit = Kit::shipping(json!({})).sut_registry(&registry);
    // If it ran, it would not proceed.
    kit.step("call", "http/http_request", json!({"url": registry.url})).run(&[]).passes("call");
}

#[test]
fn a_wrapper_cannot_take_a_parameter_of_its_step() {
    let adding = |name: &str| {
        let wrapper = json!({"step": "http/http_request", "params": {"type": "object", "properties": {name: {}}}});
        let acme = testlab_test_guests::describing(&json!({"name": "acme", "wrappers": [wrapper]}).to_string());
        Kit::shipping(json!({})).component("acme", &acme, json!({})).validate()
    };
    adding("budget_ms").exits(0);
    adding("headers").exits(1).mentions("the step itself has that parameter");
    adding("probe_fails").exits(1).mentions("the wrapper of `probe`");
}
