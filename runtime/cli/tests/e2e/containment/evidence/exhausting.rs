//! Evidence that tries to reach out from its reader's machine, or to use it up.

use std::net::TcpListener;

use serde_json::json;
use testlab_test_guests::probe;

use super::*;
use crate::harness::EVIDENCE;

#[test]
fn a_request_with_no_recorded_reply_is_not_sent() {
    let service = shop("ready");
    let project = recorded(&service);
    let requests = service.requests();
    project.forge(project.entries().with("recording.jsonl", ""), |_| {}).rejects("the recording has no reply to GET");
    project.testlab(&["replay", EVIDENCE]).exits(1).fails("get", "NOT_RECORDED", "/one");
    assert_eq!(service.requests(), requests);
}

#[test]
fn a_replay_listens_on_no_port() {
    let project = Kit::plain().mocks_on_a_free_port().step("mock", "mock/api", json!({"path": "/in"})).project();
    project.record(&[]).exits(0);
    let port = project.entries().json("run.json")["mocks"]["port"].as_u64().unwrap() as u16;
    let _taken = TcpListener::bind(("127.0.0.1", port)).unwrap();
    project.reproduces("PASSED");
}

#[test]
fn recorded_grants_do_not_reach_the_readers_own_plugin() {
    let service = Service::ok();
    let kit = Kit::plain().installed("probe", probe()).manifest("extensions", json!(["probe"]));
    let kit = kit.setting("plugins.probe.allow.http", json!([service.url]));
    let project = kit.step("echo", "probe/echo", json!({"url": service.url})).project();
    project.record(&["--report", "probe=first.txt"]).exits(0);
    project.write("testlab.config.yaml", "{}").testlab(&["replay", EVIDENCE, "--report", "probe=second.txt"]).exits(1);
    service.saw(&["GET /"]);
}

#[test]
fn a_run_id_cannot_lead_a_replays_files_elsewhere() {
    let project = recorded(&shop("ready"));
    project.forge(project.entries().editing("run.json", |it| it["run_id"] = "x/../../../escaped".into()), |_| {});
    project.testlab(&["replay", EVIDENCE]).exits(1).mentions("its run id");
}

#[test]
fn an_enclosed_component_gets_no_built_in_rights() {
    let project = Kit::shipping(json!({})).step("seal", "probe/seal", json!({"value": "x"})).project().with_identity();
    project.record(&[]).fails("seal", DENIED, "built-in");
    let promoted = project.entries().editing("run.json", |it| it["built_in"]["probe"] = "0".into());
    project.forge(promoted, |_| {}).testlab(&["replay", EVIDENCE]).fails("seal", DENIED, "built-in");
}

#[test]
fn a_wrong_signer_or_kit_compiles_nothing() {
    let project = Kit::shipping(json!({})).step("echo", "probe/echo", json!({})).project().with_identity();
    project.record(&[]).exits(0);
    project.testlab(&["keygen", "--out-dir", "keys", "--label", "other"]).exits(0);
    for demand in [["--signer-pub", "keys/other/signing.pub"], ["--kit-digest", &"0".repeat(64)]] {
        let mut command = project.command(&[&["verify", EVIDENCE], &demand[..]].concat());
        project.start(command.env("XDG_CACHE_HOME", project.path("cache"))).finish().exits(1).mentions("another");
        assert!(project.files("cache").is_empty());
    }
}

#[test]
fn the_readers_limits_and_deadline_end_a_guest_that_the_recording_does_not() {
    let spin = |id| step(id, "probe/spin", json!({}));
    let kit = Kit::shipping(json!({})).setting("limits.guest_compute_s", 0.2);
    let project =
        kit.test("main", json!({"execution": [spin("spin")], "teardown": [spin("more")]})).project().with_identity();
    project.record(&[]).exits(1);
    let boundless = project.entries().with("recording.jsonl", "").editing("run.json", |it| {
        it["settings"]["limits"] = json!({"guest_compute_s": 1e9, "run_s": 1e9});
        it["settings"]["default_timeout_s"] = 1e9.into();
    });
    project
        .forge(boundless, |_| {})
        .write("testlab.config.yaml", "limits: {guest_compute_s: 0.1}")
        .rejects("limits.guest_compute_s");
    project.write("testlab.config.yaml", "limits: {guest_compute_s: 1000000, run_s: 2}").rejects("limits.run_s");
    project.testlab(&["replay", EVIDENCE]).exits(1).mentions("limits.run_s");
}

#[test]
fn a_recorded_answer_cannot_start_itself() {
    let kit = Kit::shipping(json!({"mocks": true})).mocks_on_a_free_port();
    let project = kit.step("mock", "probe/mock", json!({"path": "/in", "computed": true})).project().with_identity();
    project.record(&[]).exits(0);
    let call = json!({"method": "POST", "path": "/in", "headers": [], "query": [], "body": "{}"});
    let answer = |on, starts| json!({"test": "mock", "branch": on, "step": "", "fact": {"answer": {"branch": starts, "route": "POST /in", "call": call}}});
    let looping =
        project.entries().editing_lines("recording.jsonl", |it| it.extend([answer(0, 0), answer(0, 1), answer(1, 1)]));
    project.forge(looping, |_| {}).reproduces("PASSED");
}

#[test]
fn what_unpacks_or_parses_to_too_much_is_refused_by_name() {
    let project = recorded(&shop("ready"));
    let sound = project.entries();
    project.write("testlab.config.yaml", "limits: {package_bytes: 100000, package_entries: 20}");
    let bomb = sound.clone().with("recording.jsonl", vec![b'\n'; 1 << 20]);
    assert_eq!(project.write(EVIDENCE, bomb.zipped()).rejects("limits.package_bytes")["intact"], Value::Null);
    project.write(EVIDENCE, vec![b'P'; 2 << 20]).rejects("limits.package_bytes");
    let crowd = (0..20).fold(sound.clone(), |entries, at| entries.with(&at.to_string(), ""));
    project.write(EVIDENCE, crowd.zipped()).rejects("limits.package_entries");

    project.write("testlab.config.yaml", "{}");
    let call =
        json!({"method": "", "path": "", "headers": [], "query": [], "body": format!("[{}0]", "0,".repeat(4_300_000))});
    let entry =
        json!({"test": "", "branch": 0, "step": "", "fact": {"answer": {"branch": 1, "route": "", "call": call}}});
    project.forge(sound.clone().with("recording.jsonl", entry.to_string()), |_| {}).rejects("once parsed");
    project.forge(sound.clone().with("recording.jsonl", "[".repeat(100_000)), |_| {}).rejects("line 1 is malformed");
    project.forge(sound.with("trace.jsonl", "[".repeat(100_000)), |_| {}).rejects("line 1 of the trace");
}
