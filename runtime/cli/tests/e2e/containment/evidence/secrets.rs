//! The file holds no credential, and a run that only passes one on still reproduces.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use super::*;
use crate::harness::EVIDENCE;

const PASSWORD: &str = "sésame ouvre-toi/42!";

fn echo() -> Service {
    Service::start(|request| {
        let body: Value = serde_json::from_str(&request.body).unwrap_or_default();
        Reply::json(json!({"got": body, "path": request.path, "seen": request.header("authorization")}))
    })
}

fn post(id: &str, service: &Service, body: Value) -> Value {
    step(id, "http/http_request", json!({"method": "POST", "url": service.url, "body": body}))
}

#[test]
fn an_input_is_gone_from_every_spelling_and_still_equals_its_echo() {
    let service = Service::start(|request| {
        let sent: Value = serde_json::from_str(&request.body).unwrap();
        let sent = sent["said"].as_str().unwrap();
        let ascii: String = sent.encode_utf16().map(|unit| format!("\\u{unit:04x}")).collect();
        let [hex, inside] = [hex::encode(sent), BASE64_STANDARD.encode(format!("a{sent}bc"))];
        let body = format!(r#"{{"plain": "{sent}", "escaped": "{ascii}", "hex": "{hex}", "inside": "{inside}"}}"#);
        Reply::new(200, body).with_header("content-type", "application/json").with_header("x-echo", &hex)
    });
    let say =
        |path| expecting(post(path, &service, json!({"said": "${{ env.password }}"})), path, "${{ env.password }}");
    let project = Kit::plain()
        .input("password", "unset")
        .test("main", json!({"execution": [say("plain"), say("escaped")]}))
        .project();
    project.record(&["--var", &format!("password={PASSWORD}")]).exits(0);
    project.reproduces("PASSED");
    project.entries().lack(&[PASSWORD, "ouvre", "u006f\\\\u0075\\\\u0076\\\\u0072"]);
    let stand_in = project.entries().json("run.json")["inputs"]["password"].as_str().unwrap().to_owned();
    assert_eq!((stand_in.len(), stand_in.find([' ', '-', '/'])), (PASSWORD.len(), PASSWORD.find(' ')));
}

#[test]
fn a_bindings_key_and_the_mock_key_are_gone_even_if_the_kit_shows_them() {
    let connector = Service::start(|request| Reply::json(json!({"@id": "a", "echo": request.header("x-api-key")})));
    let mut mock = step("mock", "mock/api", json!({"path": "/in"}));
    mock["returns"] = json!({"api_key": {"type": "string", "hidden": false}});
    let asset = step(
        "asset",
        "http/http_request",
        json!({"url": format!("{}/management/v3/assets/a", connector.url), "headers": {"x-api-key": "${{ infrastructure.engine.connector.api_key }}"}}),
    );
    let steps = [mock, post("tell", &connector, json!({"note": "${{ execution.mock.api_key }}"})), asset];
    let project = Kit::plain()
        .engine_connector(&connector)
        .mocks_on_a_free_port()
        .test("main", json!({"execution": steps}))
        .project();
    project.record(&[]).exits(0);
    project.reproduces("PASSED");
    let told: Value = serde_json::from_str(&connector.received()[0].body).unwrap();
    project.entries().lack(&[ENGINE_KEY, told["note"].as_str().unwrap()]);
}

#[test]
fn a_value_that_becomes_secret_later_is_gone_from_the_earlier_events_too() {
    let service = Service::start(|request| match request.path.as_str() {
        "/early" => Reply::json(json!({"note": "late-bloomer-7731"})),
        _ => Reply::json(json!({"access_token": "late-bloomer-7731"})),
    });
    let steps = ["early", "late"].map(|id| get(id, format!("{}/{id}", service.url)));
    let project = Kit::plain().test("main", json!({"execution": steps})).project();
    let outcome = project.record(&[]);
    assert_eq!(outcome.output("early")["note"], "late-bloomer-7731");
    let old_id = outcome.trace.iter().find(|event| event["type"] == "tck.test.step.call").unwrap()["id"].to_string();
    project.reproduces("PASSED");
    project.entries().lack(&["late-bloomer-7731", &old_id]);
}

#[test]
fn short_values_under_secret_names_are_gone_and_may_be_passed_on() {
    let service = Service::start(|_| Reply::json(json!({"next_token": "pg77x", "pin": {"password": 9153}})));
    let first = returning(get("first", &*service.url), &["body.next_token"]);
    let second = get("second", format!("{}/?page=${{{{ execution.first.body.next_token }}}}", service.url));
    let project = Kit::plain().test("main", json!({"execution": [first, second]})).project();
    project.record(&[]).exits(0);
    project.reproduces("PASSED");
    project.entries().lack(&["pg77x", r#"password\":9153"#]);
}

#[test]
fn a_reply_in_another_charset_is_searched_as_the_text_that_it_is() {
    let service = Service::start(|_| {
        let wide: Vec<u8> = format!("said {PASSWORD}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        Reply::new(200, wide).with_header("content-type", "text/plain; charset=utf-16le")
    });
    let read = checking(get("read", &*service.url), "body", "said ${{ env.password }}");
    let project = Kit::plain().input("password", "unset").test("main", json!({"execution": [read]})).project();
    project.record(&["--var", &format!("password={PASSWORD}")]).exits(0);
    project.reproduces("PASSED");
    assert!(!project.entries().text("recording.jsonl").contains(r#""base64""#));
}

#[test]
fn a_generated_secret_cannot_be_made_again_from_the_file() {
    let service = echo();
    let fresh = returning(step("fresh", "util/generate_uuid", json!({})), &["value"]);
    let send = expecting(
        post("send", &service, json!({"secret": "tok-${{ execution.fresh.value }}"})),
        "got.secret",
        "tok-${{ execution.fresh.value }}",
    );
    let made = returning(step("made", "probe/password", json!({})), &["value.password"]);
    let public = returning(step("public", "util/generate_uuid", json!({})), &["value"]);
    let named = post(
        "named",
        &service,
        json!({"id": "${{ execution.public.value }}", "word": "${{ execution.made.value.password }}"}),
    );
    let project = Kit::granting(&service)
        .test("uuid", json!({"execution": [fresh, send]}))
        .test("own", json!({"execution": [public, made, named]}))
        .project();
    project.record(&[]).exits(0);
    project.reproduces("PASSED");

    let sent: Vec<Value> = service.received().iter().map(|it| serde_json::from_str(&it.body).unwrap()).collect();
    let (uuid, entries) = (&sent[0]["secret"].as_str().unwrap()[4..], project.entries());
    entries.lack(&[uuid, &uuid[24..], sent[1]["word"].as_str().unwrap()]);
    let recording = entries.text("recording.jsonl");
    assert!(!recording.contains("execution/made") && recording.contains(sent[1]["id"].as_str().unwrap()));
}

#[test]
fn a_verifiable_credential_is_data() {
    let service = Service::start(|_| Reply::json(json!({"credentialSubject": {"holder": "BPNL00000003AYRE"}})));
    let read = expecting(get("read", &*service.url), "credentialSubject.holder", "${{ env.bpn }}");
    let project = Kit::plain().input("bpn", "unset").test("main", json!({"execution": [read]})).project();
    project.record(&["--var", "bpn=BPNL00000003AYRE"]).exits(0);
    assert_eq!(project.reproduces("PASSED")["inputs"]["bpn"], "BPNL00000003AYRE");
}

#[test]
fn what_the_kit_spells_out_or_computes_travels_with_it_and_is_warned_of() {
    let service = echo();
    let mut encode = step("encode", "util/base64", json!({"input": "voucher-1234"}));
    encode["returns"] = json!({"value": {"type": "string", "hidden": true}});
    let body = json!({"code": "${{ execution.encode.value }}", "password": "written-in-the-kit"});
    let send = expecting(post("send", &service, body), "got.code", "${{ execution.encode.value }}");
    let project = Kit::plain().test("main", json!({"execution": [encode, send]})).project();
    project.record(&[]).exits(0).mentions("the kit spells out or computes 2 secret values");
    project.reproduces("PASSED");
}

#[test]
fn a_test_that_depends_on_a_secrets_content_is_named_at_once() {
    let service = Service::start(|_| Reply::json(json!({"access_token": "production-0042-zzzz"})));
    let mut read = get("read", &*service.url);
    let with = json!({"input": "body", "path": "access_token", "value": "^produc"});
    read["validate"] = json!([{"uses": "validate/field/matches_regex", "with": with}]);
    let project =
        Kit::plain().step("other", "util/generate_uuid", json!({})).test("prefix", json!({"execution": [read]}));
    let project = project.project().with_identity();
    project.record(&[]).exits(0).mentions("will reject it").mentions("  prefix: ");
    let tests = &project.rejects("not reproduced")["tests"];
    assert_eq!([&tests[0]["reproduced"], &tests[1]["reproduced"]], [true, false]);
    project.entries().lack(&["production-0042"]);
}

#[test]
fn an_input_under_a_misspelt_name_is_gone_and_a_refused_run_leaves_nothing() {
    let project = Kit::plain().step("one", "util/generate_uuid", json!({})).project();
    project.record(&["--var", "pasword=typed-by-mistake"]).exits(0);
    project.reproduces("PASSED");
    project.entries().lack(&["typed-by-mistake"]);

    std::fs::remove_file(project.path(EVIDENCE)).unwrap();
    project.record(&["--var", "infrastructure.sut.dtr.base_ulr=x"]).is_refused(1);
    assert!(!project.path(EVIDENCE).exists());
}

#[test]
fn the_parts_of_a_credential_are_gone_and_a_secret_address_is_reproduced() {
    let service = Service::start(|request| {
        let seen = request.header("authorization").unwrap_or_default();
        let bare = seen.split(' ').next_back().unwrap();
        let pair = BASE64_STANDARD.decode(bare).map(|pair| String::from_utf8_lossy(&pair).into_owned()).ok();
        Reply::json(json!({"path": request.path, "bare": bare, "pair": pair}))
    });
    let with_header = |id: &str| {
        step(
            id,
            "http/http_request",
            json!({"url": service.url, "headers": {"Authorization": format!("${{{{ env.{id} }}}}")}}),
        )
    };
    let steps = [
        get("hook", "${{ env.hook_secret }}"),
        get("user", "${{ env.site }}"),
        with_header("bearer"),
        with_header("basic"),
    ];
    let kit = ["hook_secret", "site", "bearer", "basic"].iter().fold(Kit::plain(), |kit, id| kit.input(id, "unset"));
    let project = kit.test("main", json!({"execution": steps})).project();
    let inputs = [
        format!("hook_secret={}/hooks/WebHook8812abc", service.url),
        format!("site={}", service.url.replace("//", "//bob:UrlPass8812@")),
        "bearer=Bearer Opaque8812xy".to_owned(),
        format!("basic=Basic {}", BASE64_STANDARD.encode("eve:BasicPass8812")),
    ];
    project
        .record(&inputs.iter().flat_map(|input| ["--var", input]).collect::<Vec<_>>())
        .exits(0)
        .never_shows("UrlPass8812");
    project.reproduces("PASSED");
    project.entries().lack(&["WebHook8812abc", "UrlPass8812", "Opaque8812xy", "BasicPass8812"]);
}

#[test]
fn a_tiny_page_token_and_an_echoed_cookie_can_be_passed_on() {
    let service = Service::start(|_| Reply::json(json!({"next_page_token": "25", "crumb": "sid=abcdefgh12345678"})));
    let first = returning(get("first", &*service.url), &["body.next_page_token", "body.crumb"]);
    let url = format!("{}/?after=${{{{ execution.first.body.next_page_token }}}}", service.url);
    let second = step(
        "second",
        "http/http_request",
        json!({"url": url, "headers": {"Cookie": "${{ execution.first.body.crumb }}"}}),
    );
    let project = Kit::plain().input("password", "unset").test("main", json!({"execution": [first, second]})).project();
    project.record(&["--var", "password=x9Z"]).exits(0).mentions("`password` is too short");
    project.reproduces("PASSED");
    project.entries().lack(&["abcdefgh12345678"]);
}
