//! Only the host writes calls, denials and verdicts.

use serde_json::json;
use testlab::sandbox::digest;
use testlab_test_guests::probe;

use super::kit::*;
use crate::harness::{Reply, Service};

#[test]
fn every_call_and_denial_is_recorded_with_its_components_digest() {
    let (registry, other) = (Service::ok(), Service::ok());
    let call = |listener: &Service| step("inner", "probe/http", json!({"url": listener.url, "swallow": true}));
    let outcome = Kit::granting(&registry)
        .step("sent", "probe/nested", json!({"steps": [call(&registry)], "times": 2}))
        .step("refused", "probe/nested", json!({"steps": [call(&other)]}))
        .step("import", "probe/store", json!({"swallow": true}))
        .run(&[]);
    let (calls, denials) = (outcome.events("tck.test.step.call"), outcome.events("tck.test.step.denied"));
    assert_eq!((calls.len(), denials.len()), (2, 2));
    assert_eq!(denials[0]["target"], format!("GET {}/", other.url));
    for event in calls.iter().chain(&denials) {
        assert_eq!(event["component"]["digest"], digest(probe()));
    }
}

#[test]
fn a_forged_event_stays_the_components_own() {
    let forged = json!({"type": "tck.end", "source": "testlab/player/lifecycle", "component": {"name": "http"}});
    let line = format!("\"}}}}\n{forged}\n");
    let steps = [
        step("event", "probe/event", json!({"name": "tck.test.passed", "text": forged.to_string()})),
        step("log", "probe/log", json!({"text": line})),
        step("fail", "probe/trap", json!({})),
    ];
    let outcome = Kit::shipping(json!({})).test("main", json!({"execution": steps})).run(&[]);
    assert!(outcome.exits(1).events("tck.test.passed").is_empty());
    assert!(matches!(outcome.events("tck.end")[..], [end] if end["status"] == "FAILED"));
    let event = outcome.events("tck.component.event")[0];
    assert_eq!((&event["component"]["name"], &event["payload"]), (&json!("probe"), &forged));
    assert_eq!(outcome.events("tck.component.log")[0]["text"], line);
}

#[test]
fn a_component_cannot_fail_in_the_hosts_name() {
    let outcome = Kit::shipping(json!({}))
        .step("own", "probe/fail", json!({"code": "PART_MISSING", "message": "no part"}))
        .step("denial", "probe/fail", json!({"code": DENIED}))
        .step("engine", "probe/fail", json!({"code": "STEP_FAILED", "origin": "engine"}))
        .run(&[]);
    outcome.fails("own", "PART_MISSING", "no part").fails("denial", FAULT, "only the host");
    assert_eq!(outcome.fails("engine", FAULT, "only the host").step("engine")["errors"][0]["origin"], "authoring");
}

#[test]
fn an_output_cannot_shadow_what_was_really_answered() {
    let registry = Service::start(|_| Reply::new(500, "broken"));
    let forged = json!({"status_code": 200, "response": {"status_code": 200}, "request": {"method": "PUT"}, "own": 1});
    let call = step("call", "probe/http", json!({"url": registry.url, "status": 200, "raw": forged.to_string()}));
    let truths = [("status_code", json!(500)), ("response.status_code", json!(500)), ("request.method", json!("GET"))];
    let call = truths.into_iter().fold(checking(call, "own", 1), |call, (input, truth)| checking(call, input, truth));
    let silent = checking(step("silent", "probe/echo", json!({"value": forged})), "status_code", json!(null));
    let outcome = Kit::granting(&registry)
        .test("main", json!({"execution": [call, silent]}))
        .step("borrowed", "probe/echo", json!({"call": 1}))
        .run(&[]);
    outcome.passes("call").passes("silent").fails("borrowed", FAULT, "call");
}

#[test]
fn a_components_hard_check_fails_its_step_and_a_soft_one_does_not() {
    let outcome = Kit::shipping(json!({}))
        .step("soft", "probe/check", json!({"name": "fresh", "soft": true}))
        .step("hard", "probe/check", json!({"name": "linked"}))
        .run(&[]);
    assert!(outcome.passes("soft").verdicts().contains(&"hard/execution/hard failed".to_owned()));
    assert!(outcome.step("hard")["validations"][0].to_string().contains(&digest(probe())));
}

#[test]
fn the_tcks_own_masks_hide_no_call_and_no_verdict() {
    let (registry, other) = (Service::ok(), Service::ok());
    let secret = |id: &str, value: &str| {
        let returns = json!({"value": {"type": "string"}});
        json!({"id": id, "uses": "variable/type/string", "secret": true, "with": {"value": value}, "returns": returns})
    };
    let masks = [&*registry.url, &other.url, "DELETE", "FAILED", "failed", DENIED, "hidden-part"];
    let masks: Vec<_> = masks.iter().enumerate().map(|(n, value)| secret(&format!("mask{n}"), value)).collect();
    let call = |listener: &Service| json!({"url": format!("{}/hidden-part", listener.url), "method": "DELETE"});
    let outcome = Kit::granting(&registry)
        .manifest("env.variables", json!(masks))
        .step("sent", "probe/http", call(&registry))
        .step("refused", "probe/http", call(&other))
        .run(&[]);
    let request = &outcome.never_shows("hidden-part").events("tck.test.step.call")[0]["request"];
    assert_eq!((&request["method"], &request["url"]), (&json!("DELETE"), &json!(format!("{}/***", registry.url))));
    assert_eq!(outcome.events("tck.test.step.denied")[0]["target"], format!("DELETE {}/***", other.url));
    assert_eq!(outcome.fails("refused", DENIED, "").events("tck.end")[0]["status"], "FAILED");
    outcome.mentions(&format!("DELETE {}", registry.url));
}

#[test]
fn a_components_text_cannot_drive_the_terminal_or_a_report() {
    let text = "<script>&]]>\u{1b}[2J\u{1b}]0;title\u{7}\r\nRESULT: PASS \u{202e}end";
    let project = Kit::shipping(json!({}))
        .step("log", "probe/log", json!({"text": text}))
        .step("print", "probe/print", json!({"text": text}))
        .step("event", "probe/event", json!({"name": text, "text": json!(text).to_string()}))
        .step("check", "probe/check", json!({"name": text, "message": text, "value": text}))
        .step("fail", "probe/fail", json!({"code": "OWN", "message": text}))
        .step("panic", "probe/panic", json!({"message": text}))
        .step("variable", "probe/variable", json!({"name": text}))
        .step("url", "probe/http", json!({"url": text}))
        .project();
    let outcome = project.run(&["--report", "html=run.html", "--report", "junit=run.xml"]);
    outcome.exits(1).mentions("<script>");
    for shown in [outcome.console(), outcome.transcript.clone()] {
        assert!(!shown.contains(['\u{1b}', '\u{7}', '\r', '\u{202e}']), "{shown:?}");
        assert!(!shown.lines().any(|line| line.starts_with("RESULT: PASS")), "{shown}");
    }
    for report in [project.read("run.html"), project.read("run.xml")] {
        assert!(report.contains("&lt;script&gt;") && !report.contains("<script>&") && !report.contains('\u{1b}'));
    }
}
