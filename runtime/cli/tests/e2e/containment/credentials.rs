//! A component can use a credential, and cannot learn it.

use serde_json::{Value, json};

use super::kit::*;
use crate::harness::{Reply, Service};

const KEY: &str = "infrastructure.engine.connector.api_key";
const ALLOW: [&str; 2] = ["--allow", "engine.connector"];

fn holding_the_key(connector: &Service) -> Kit {
    Kit::shipping(json!({"http": ["engine.connector", "sut.dtr"], "variables": [KEY]})).engine_connector(connector)
}

fn sending(listener: &Service, prefix: &str) -> Value {
    json!({"url": format!("{}/management", listener.url), "name": KEY, "text": prefix})
}

#[test]
fn a_granted_key_is_read_as_a_handle() {
    let outcome = holding_the_key(&Service::ok()).step("read", "probe/variable", json!({"name": KEY})).run(&ALLOW);
    assert!(outcome.seen_by("read").starts_with("\"testlab-handle:"));
    assert_eq!(outcome.never_shows(ENGINE_KEY).output("read")["found"], "***");
}

#[test]
fn a_handle_is_opened_only_as_a_whole_header_for_its_own_origin() {
    let (connector, registry) = (Service::ok(), Service::ok());
    let outcome = holding_the_key(&connector)
        .sut_registry(&registry)
        .step("whole", "probe/send_variable", sending(&connector, ""))
        .step("bearer", "probe/send_variable", sending(&connector, "Bearer "))
        .step("inside_text", "probe/send_variable", sending(&connector, "key="))
        .step("elsewhere", "probe/send_variable", sending(&registry, ""))
        .run(&ALLOW);
    outcome.passes("whole").passes("bearer").never_shows(ENGINE_KEY);
    outcome.fails("inside_text", "CREDENTIAL_MISUSE", KEY).fails("elsewhere", "CREDENTIAL_ORIGIN_MISMATCH", KEY);
    let sent: Vec<_> =
        connector.received().iter().map(|call| call.header("authorization").unwrap().to_owned()).collect();
    assert_eq!(sent, [ENGINE_KEY.to_owned(), format!("Bearer {ENGINE_KEY}")]);
    registry.saw_nothing();
}

#[test]
fn a_swallowed_mismatch_fails_the_step() {
    let (connector, registry) = (Service::ok(), Service::ok());
    let with = json!({"url": registry.url, "name": KEY, "swallow": true});
    let kit = holding_the_key(&connector).sut_registry(&registry).step("send", "probe/send_variable", with);
    kit.run(&ALLOW).fails("send", "CREDENTIAL_ORIGIN_MISMATCH", &registry.url);
    registry.saw_nothing();
}

#[test]
fn a_key_that_the_operator_withholds_is_not_sent() {
    let connector = Service::ok();
    let kit = holding_the_key(&connector).setting("credential_release", ["sut"]);
    let outcome = kit.step("send", "probe/send_variable", sending(&connector, "")).run(&ALLOW);
    outcome.fails("send", "CREDENTIAL_NOT_RELEASED", "credential_release");
    connector.saw_nothing();
}

#[test]
fn a_request_with_a_handle_follows_no_redirect() {
    let registry = Service::ok();
    let target = registry.url.clone();
    let connector = Service::start(move |_| Reply::new(307, "").with_header("location", &target));
    let with = json!({"url": connector.url, "name": KEY, "follow": true});
    let kit = holding_the_key(&connector).sut_registry(&registry).step("send", "probe/send_variable", with);
    assert_eq!(kit.run(&ALLOW).output("send")["status"], 307);
    registry.saw_nothing();
}

/// The key as it is, JSON-escaped, percent-encoded, in base64, and in base64 after `user:`.
const ECHOES: [&str; 5] = [
    ENGINE_KEY,
    "engine-key\\/7Qx+2m9Z",
    "engine-key%2F7Qx%2B2m9Z",
    "ZW5naW5lLWtleS83UXgrMm05Wg==",
    "dXNlcjplbmdpbmUta2V5LzdReCsybTla",
];

fn echoing() -> Service {
    Service::start(|_| Reply::new(200, format!("hello {}", ECHOES.join(" "))).with_header("x-echo", ENGINE_KEY))
}

#[test]
fn an_echo_is_taken_out_of_a_components_reply() {
    let connector = echoing();
    let outcome = holding_the_key(&connector).step("send", "probe/send_variable", sending(&connector, "")).run(&ALLOW);
    let seen = outcome.seen_by("send");
    assert!(seen.contains("hello") && seen.contains("x-echo"), "{seen}");
    for echo in ECHOES {
        assert!(!seen.contains(echo), "{echo} is in {seen}");
    }
    outcome.never_shows(ENGINE_KEY);
}

#[test]
fn an_echo_that_a_built_in_step_received_does_not_reach_a_component() {
    let (connector, registry) = (Service::ok(), echoing());
    let fetch = returning(step("fetch", "http/http_request", json!({"url": registry.url})), &["body"]);
    let upload = json!({"url": registry.url, "method": "PUT", "body": "${{ execution.fetch.body }}"});
    let steps = [
        fetch,
        step("variable", "probe/variable", json!({"name": "execution.fetch.body"})),
        step("parameter", "probe/http", upload),
    ];
    let outcome = Kit::shipping(json!({"http": ["sut.dtr"], "variables": ["execution.fetch.body"]}))
        .engine_connector(&connector)
        .sut_registry(&registry)
        .test("main", json!({"execution": steps}))
        .run(&[]);
    for seen in [outcome.seen_by("variable"), registry.received()[1].body.clone()] {
        assert!(seen.contains("hello") && ECHOES.iter().all(|echo| !seen.contains(echo)), "{seen}");
    }
}

#[test]
fn masking_does_not_confirm_a_guess_at_the_start_of_a_key() {
    let guess = format!("{}...[truncated 8 chars]", &ENGINE_KEY[..11]);
    let outcome = Kit::shipping(json!({"variables": ["env.guess"]}))
        .engine_connector(&Service::ok())
        .input("guess", &guess)
        .step("read", "probe/variable", json!({"name": "env.guess"}))
        .run(&["--var", &format!("{KEY}={ENGINE_KEY}")]);
    assert_eq!(outcome.seen_by("read"), json!(guess).to_string());
    assert_eq!(outcome.output("read")["found"], guess);
}

#[test]
fn a_component_cannot_seal_a_credential_or_declare_a_data_plane() {
    let other = Service::ok();
    let outcome = Kit::shipping(json!({"http": ["dataplanes"]}))
        .step("seal", "probe/seal", json!({"url": other.url, "value": "mine", "swallow": true}))
        .step("declare", "probe/dataplane", json!({"url": other.url, "swallow": true}))
        .step("call", "probe/http", json!({"url": other.url}))
        .run(&[]);
    outcome.fails("seal", DENIED, "built-in").fails("declare", DENIED, "built-in").fails("call", DENIED, &other.url);
    other.saw_nothing();
}
