//! Whatever a run met, its replay meets the same.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use aws_lc_rs::signature::{Ed25519KeyPair, KeyPair};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use rustix::process::Signal;
use serde_json::json;
use testlab_test_guests::probe;

use super::*;
use crate::harness::{EVIDENCE, SIGNER, free_port};

#[test]
fn a_clean_pass_is_accepted_with_the_system_gone() {
    let service = shop("ready");
    let (project, url) = (recorded(&service), service.url.clone());
    drop(service);
    let (code, found) = project.verify(&["--expect", &format!("base={url}")]);
    assert_eq!((code, &found["status"], &found["caveats"]), (0, &json!("PASSED"), &json!([])), "{found:#}");
    assert_eq!(found["origins"], json!([{"origin": url, "tls_fingerprints": []}]));
    assert_eq!(found["tests"][1], json!({"id": "second", "status": "PASSED", "reproduced": true, "reason": null}));
    let digest = found["kit"]["digest"].as_str().unwrap();
    project
        .testlab(&["verify", EVIDENCE, "--signer-pub", SIGNER, "--kit-digest", digest])
        .exits(0)
        .mentions("VERIFIED");
}

#[test]
fn anything_less_than_a_clean_pass_is_sound_and_not_accepted() {
    let failed = recorded(&shop("lost"));
    assert_eq!(failed.verify(&[]).0, 5);
    assert_eq!(failed.entries().statement()["predicate"]["result"], "FAILED");

    let (service, project) = (shop("ready"), orders().project().with_identity());
    project.record(&["--var", &format!("base={}", service.url), "--only", "first"]).exits(0);
    assert_eq!(project.entries().statement()["predicate"]["result"], "WARNED");
    assert_eq!([&[][..], &["--accept", "skipped"], &["--accept", "partial"]].map(|it| project.verify(it).0), [5, 5, 0]);
    assert_eq!(project.verify_only(&["--accept", "partial", "--kit", "."]).0, 5);
    assert_eq!(project.verify_only(&["--accept", "partial", "--signer-pub", SIGNER]).0, 5);
}

#[test]
fn failed_connections_redirects_cookies_and_odd_bodies_come_again() {
    let service = Service::start(|request| match request.path.as_str() {
        "/login" => Reply::new(302, "")
            .with_header("location", "/home")
            .with_header("set-cookie", "sid=0123456789abcdefghijklmn; Max-Age=1"),
        "/latin" => Reply::new(200, &b"gr\xF6\xDFe"[..]).with_header("content-type", "text/plain; charset=latin1"),
        _ => Reply::new(200, vec![0xff, 0x00, 0xfe]),
    });
    let kit =
        Kit::plain().step("closed", "http/http_request", json!({"url": format!("http://127.0.0.1:{}", free_port())}));
    let kit = ["login", "latin"]
        .iter()
        .fold(kit, |kit, id| kit.test(id, json!({"execution": [get(id, format!("{}/{id}", service.url))]})));
    let project = kit.project();
    project.record(&[]).exits(1);
    project.reproduces("FAILED");
    project.entries().lack(&["0123456789abcdefghijklmn"]);
}

#[test]
fn a_shipped_component_gets_the_same_time_chance_and_denials() {
    let service = Service::ok();
    let wrapped = json!({"url": service.url, "probe_proceeds": 2});
    let project = Kit::granting(&service)
        .step("call", "probe/http", json!({"url": service.url}))
        .step("denied", "probe/http", json!({"url": service.spelled("localhost")}))
        .step("wrapped", "http/http_request", wrapped)
        .step("sleep", "probe/sleep", json!({"ms": 20, "times": 2}))
        .step("race", "probe/race", json!({}))
        .step("clock", "probe/watch_clock", json!({"ms": 300}))
        .step("uuid", "util/generate_uuid", json!({}))
        .step("panic", "probe/panic", json!({"message": "no"}))
        .project();
    assert_eq!(project.record(&[]).output("race")["value"], json!([1]));
    let requests = service.requests();
    project.reproduces("FAILED");
    assert_eq!(service.requests(), requests);
    assert!(project.entries().text("recording.jsonl").lines().count() < 20_000);
}

#[test]
fn every_timeout_ends_its_step_where_it_did() {
    let service = Service::start(|request| {
        std::thread::sleep(Duration::from_secs(if request.path == "/slow" { 2 } else { 0 }));
        Reply::json(json!({}))
    });
    let timed = |mut step: Value| {
        step["timeout_s"] = 0.3.into();
        json!({"execution": [step], "teardown": [get("after", format!("{}/after", service.url))]})
    };
    let (quick, slow) = (get("quick", format!("{}/quick", service.url)), get("slow", format!("{}/slow", service.url)));
    let delay = step("delay", "flow/delay", json!({"seconds": 600}));
    let project = Kit::granting(&service)
        .setting("limits.guest_compute_s", 1)
        .setting("default_timeout_s", 1.5)
        .test("request", timed(slow.clone()))
        .test("nested", timed(step("outer", "flow/retry", json!({"steps": [quick, slow]}))))
        .test("delay", timed(delay))
        .test("spin", timed(step("spin", "probe/spin", json!({}))))
        .step("compute", "probe/spin", json!({}))
        .step("wall", "probe/sleep", json!({"ms": 600_000}))
        .project();
    let outcome = project.record(&[]);
    assert_eq!(["slow", "outer", "delay", "spin"].map(|id| outcome.error_code(id)), ["STEP_TIMEOUT"; 4]);
    outcome.fails("compute", EXCEEDED, "guest_compute_s").fails("wall", EXCEEDED, "default_timeout_s");
    project.write("testlab.config.yaml", "{}").reproduces("FAILED");
}

#[test]
fn a_cancelled_run_and_one_out_of_time_stop_where_they_did() {
    let service = Service::ok();
    let delay = step("delay", "flow/delay", json!({"seconds": 600}));
    let kit = Kit::plain().test("main", json!({"execution": [delay], "teardown": [get("clean", &*service.url)]}));
    let kit = kit.step("later", "util/generate_uuid", json!({}));
    let project = kit.project();
    let running = project.start(&mut project.command(&["run", "index.yaml", "--evidence", EVIDENCE]));
    running.until_traced("tck.test.step.start");
    running.signal(Signal::INT);
    running.finish().exits(130);
    assert_eq!(project.reproduces("CANCELLED")["tests"][1]["status"], "SKIPPED");

    let project = kit.setting("limits.run_s", 0.5).project();
    project.record(&[]).exits(1).mentions("limits.run_s");
    project.write("testlab.config.yaml", "{}").reproduces("FAILED");
}

#[test]
fn a_run_that_outgrew_its_trace_is_a_sound_failure() {
    let many: Vec<_> = (0..30).map(|at| step(&format!("s{at}"), "util/generate_uuid", json!({}))).collect();
    let project =
        Kit::plain().setting("limits.run_trace_bytes", 5000).test("main", json!({"execution": many})).project();
    project.record(&[]).exits(1).mentions("limits.run_trace_bytes");
    project.reproduces("FAILED");
}

#[test]
fn computed_replies_waits_and_choices_come_again() {
    let mock =
        returning(step("mock", "probe/mock", json!({"path": "/in", "computed": true})), &["value.url", "value.key"]);
    let with = json!({"method": "POST", "url": "${{ execution.mock.value.url }}", "headers": {"x-key": "${{ execution.mock.value.key }}"}, "body": {"n": 1}});
    let steps = [mock, step("call", "http/http_request", with), step("wait", "probe/wait", json!({"path": "/in"}))];
    let project = Kit::shipping(json!({"mocks": true, "operator": true}))
        .mocks_on_a_free_port()
        .test("mocks", json!({"execution": steps}))
        .step("pick", "probe/choose", json!({}))
        .project();
    project.record(&["--choose", "pick=second"]).exits(0);
    project.reproduces("PASSED");
    assert!(project.entries().text("recording.jsonl").contains(r#""answer":"#));

    project.record(&[]).exits(2);
    project.reproduces("CANCELLED");
}

#[test]
fn tests_that_ran_side_by_side_share_a_token_and_a_schema() {
    let tokens = AtomicUsize::new(0);
    let service = Service::start(move |request| match request.path.as_str() {
        "/token" => {
            Reply::json(json!({"access_token": format!("issued-token-{}", tokens.fetch_add(1, Ordering::SeqCst))}))
        }
        "/schema" => Reply::json(json!({"type": "object"})),
        _ => Reply::json(json!({})),
    });
    let auth = json!({"type": "oauth2", "token_url": format!("{}/token", service.url), "client_id": "lab", "client_secret": "${{ env.secret }}"});
    let with = json!({"base_url": service.url, "lookup_path": "/lookup", "auth": auth});
    let mut call = step("call", "http/http_request", json!({"service": "twins", "url": "/shells"}));
    let schema = json!({"$ref": format!("{}/schema", service.url)});
    call["validate"] = json!([{"uses": "validate/schema", "with": {"input": "body", "schema": schema}}]);
    // The first test is the last to ask.
    let late = json!({"execution": [step("rest", "flow/delay", json!({"seconds": 0.5})), call]});
    let kit = Kit::plain()
        .input("secret", "unset")
        .manifest("env.services", json!([{"name": "twins", "uses": "service/dtr", "with": with}]));
    let project = kit.test("late", late).test("early", json!({"execution": [call]})).project();

    for jobs in ["1", "2"] {
        project.record(&["--jobs", jobs, "--var", "secret=client-secret-5521"]).exits(0);
        project.reproduces("PASSED");
        project.entries().lack(&["client-secret-5521", "issued-token-"]);
        ["late", "early"].iter().for_each(|test| _ = project.testlab(&["replay", EVIDENCE, "--only", test]).exits(0));
    }
}

#[test]
fn a_tokens_claims_are_checked_again_and_its_signature_is_attested() {
    let key = Ed25519KeyPair::from_seed_unchecked(&[7; 32]).unwrap();
    let encode = |value: Value| BASE64_URL_SAFE_NO_PAD.encode(value.to_string());
    let signed = [json!({"alg": "EdDSA"}), json!({"iss": "north", "exp": 4_000_000_000_u64})].map(encode).join(".");
    let signature = BASE64_URL_SAFE_NO_PAD.encode(key.sign(signed.as_bytes()));
    let token = format!("{signed}.{signature}");
    let service = Service::start(move |_| Reply::json(json!({"access_token": token})));
    let jwks =
        json!({"keys": [{"kty": "OKP", "crv": "Ed25519", "x": BASE64_URL_SAFE_NO_PAD.encode(key.public_key())}]});
    let mut verify =
        step("jwt", "security/jwt/verify", json!({"token": "${{ execution.login.body.access_token }}", "jwks": jwks}));
    verify["validate"] =
        json!([{"uses": "validate/field/equals", "with": {"input": "claims", "path": "iss", "value": "north"}}]);
    let login = returning(get("login", &*service.url), &["body.access_token"]);
    let project = Kit::plain().test("main", json!({"execution": [login, verify]})).project();

    project.record(&[]).exits(0);
    assert_eq!(project.reproduces("PASSED")["attested"], json!([{"test": "main", "step": "execution/jwt by oauth2"}]));
    project.entries().lack(&[&signature]);
}

#[test]
fn an_installed_plugin_must_be_the_same_file() {
    let kit = Kit::plain().installed("probe", probe()).manifest("extensions", json!(["probe"]));
    let project = kit.step("echo", "probe/echo", json!({"value": 1})).project().with_identity();
    project.record(&[]).exits(0);
    project.reproduces("PASSED");

    // A section with no name and no content.
    project
        .write("home/.testlab/plugins/probe.wasm", [probe(), &[0, 1, 0]].concat())
        .rejects("the one that is installed has");
    std::fs::remove_file(project.path("home/.testlab/plugins/probe.wasm")).unwrap();
    project.rejects("it is not installed");
}

#[test]
fn an_encrypted_kit_stays_so_and_opens_with_keys_or_with_its_sources() {
    let (service, project) = (shop("ready"), orders().project().with_identity());
    project.testlab(&["keygen", "--out-dir", "keys", "--label", "body"]).exits(0);
    project.testlab(&["compile", ".", "-c", "keys/body", "-p", "home/.testlab/keys/encryption.pub"]).exits(0);
    let trust = ["--compiler-pub", "keys/body/signing.pub"];
    let base = format!("base={}", service.url);
    project.testlab(&[&["run", "kit.tck", "--var", &base, "--evidence", EVIDENCE], &trust[..]].concat()).exits(0);
    assert_eq!(project.entries().0["kit.tck"], std::fs::read(project.path("kit.tck")).unwrap());

    assert_eq!(project.verify(&["-k", "keys/body"]).0, 0);
    assert_eq!(project.verify_only(&trust).1["reproduced"], true);
    let (code, found) = project.verify_only(&[&["-k", "keys/body"], &trust[..]].concat());
    assert_eq!((code, &found["intact"], &found["reproduced"]), (1, &json!(true), &Value::Null));
    assert!(found["problems"][0].as_str().unwrap().contains("--kit"));
}
