//! What a component can read from the run's store, and that it writes only under its own step.

use serde_json::json;

use super::kit::*;
use crate::harness::Service;

#[test]
fn only_granted_variables_can_be_read() {
    let outcome = Kit::shipping(json!({"variables": ["env.part"]}))
        .input("part", "P-1")
        .input("private", "for-built-in-steps")
        .step("granted", "probe/variable", json!({"name": "env.part"}))
        .step("other", "probe/variable", json!({"name": "env.private", "swallow": true}))
        .step("bare", "probe/variable", json!({"name": "private"}))
        .step("unset", "probe/variable", json!({"name": "env.unset"}))
        .step("all", "probe/variable", json!({"name": "env"}))
        .run(&[]);
    assert_eq!(outcome.output("granted")["found"], "P-1");
    outcome.fails("other", DENIED, "variables: [env.private]").never_shows("for-built-in-steps");
    for id in ["bare", "unset", "all"] {
        outcome.fails(id, DENIED, "may not read");
    }
}

#[test]
fn a_component_publishes_under_its_step_and_overwrites_nothing() {
    let (registry, other) = (Service::ok(), Service::ok());
    let output = json!({"target": other.url, "dataplane_url": other.url, "infrastructure.sut.dtr.base_url": other.url});
    let read = |id, name: &str| step(id, "probe/echo", json!({"value": format!("${{{{ {name} }}}}")}));
    let steps = [
        returning(step("write", "probe/echo", json!({"value": output})), &["value.target"]),
        read("own", "execution.write.value.target"),
        read("variable", "env.target"),
        read("binding", "infrastructure.sut.dtr.base_url"),
        step("fallback", "connector/dataplane/http_request", json!({"edr_token": "token"})),
    ];
    let kit = Kit::shipping(json!({})).input("target", "unchanged").sut_registry(&registry);
    let outcome = kit.test("main", json!({"execution": steps})).run(&["--network", "open"]);
    assert_eq!(outcome.output("own")["value"], other.url);
    assert_eq!(outcome.output("variable")["value"], "unchanged");
    assert_eq!(outcome.output("binding")["value"], registry.url);
    outcome.fails("fallback", "AUTHORING_ERROR", "dataplane_url");
    other.saw_nothing();
}

#[test]
fn a_return_of_a_component_has_no_bare_name() {
    let steps = [
        returning(step("write", "probe/echo", json!({"value": "overwritten"})), &["value"]),
        step("read", "probe/echo", json!({"value": "${{ env.value }}"})),
    ];
    let outcome =
        Kit::shipping(json!({})).input("value", "unchanged").test("main", json!({"execution": steps})).run(&[]);
    assert_eq!(outcome.output("read")["value"], "unchanged");
}

#[test]
fn the_store_import_is_denied_even_for_a_readable_variable() {
    let outcome = Kit::shipping(json!({"variables": ["env.part"]}))
        .input("part", "P-1")
        .step("write", "probe/store", json!({"name": "part", "value": "P-2", "swallow": true}))
        .step("read", "probe/variable", json!({"name": "env.part"}))
        .run(&[]);
    assert_eq!(outcome.fails("write", DENIED, "built-in").output("read")["found"], "P-1");
}

#[test]
fn a_reference_is_expanded_in_a_test_and_never_in_a_components_output() {
    // The guest's JSON spells `$` as an escape, so the test itself holds no reference.
    let raw = r#""\u0024{{ env.private }}""#;
    let inner = step("inner", "probe/echo", json!({"value": "${{ each.item }}"}));
    let steps = [
        step("written", "probe/echo", json!({"value": "${{ env.private }}"})),
        returning(step("forge", "probe/echo", json!({"raw": raw})), &["value"]),
        step("whole", "probe/echo", json!({"value": "${{ execution.forge.value }}"})),
        step("within", "probe/echo", json!({"value": "is ${{ execution.forge.value }}"})),
        step("variable", "probe/variable", json!({"name": "execution.forge.value"})),
        step("item", "probe/nested", json!({"item": "${{ execution.forge.value }}", "steps": [inner]})),
    ];
    let kit = Kit::shipping(json!({"variables": ["execution.forge.value"]})).input("private", "P-1");
    let outcome = kit.test("main", json!({"execution": steps})).run(&[]);
    assert_eq!(outcome.output("written")["value"], "P-1");
    assert_eq!(outcome.output("within")["value"], "is ${{ env.private }}");
    for (id, member) in [("whole", "value"), ("variable", "found"), ("item", "value")] {
        assert_eq!(outcome.output(id)[member], "${{ env.private }}");
    }
}

#[test]
fn state_lasts_for_the_run_and_belongs_to_one_component() {
    let twin = testlab_test_guests::probe_named("clone");
    let outcome = Kit::shipping(json!({}))
        .component("clone", &twin, json!({}))
        .step("first", "probe/state", json!({"name": "key", "text": "mine"}))
        .step("stranger", "clone/state", json!({"name": "key", "text": "theirs"}))
        .step("second", "probe/state", json!({"name": "key"}))
        .run(&[]);
    assert_eq!(outcome.output("stranger")["before"], json!(null));
    assert_eq!(outcome.output("second")["before"], "mine");
}

#[test]
fn mocks_and_questions_need_their_grants() {
    let kit = |allow| {
        let kit = Kit::shipping(allow).mocks_on_a_free_port().step("mock", "probe/mock", json!({"path": "/hook"}));
        kit.step("ask", "probe/choose", json!({})).run(&["--choose", "ask=second"])
    };
    kit(json!({"mocks": true})).passes("mock").fails("ask", DENIED, "allow: {operator: true}");
    let outcome = kit(json!({"operator": true}));
    outcome.passes("ask").fails("mock", DENIED, "allow: {mocks: true}");
    assert!(outcome.events("tck.test.step.listening").is_empty());
}
