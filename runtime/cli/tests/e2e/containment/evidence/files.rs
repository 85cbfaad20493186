//! The file itself: how it is written, who can read it, and what is not one.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::sync::{Arc, Barrier};

use serde_json::json;

use super::*;
use crate::harness::EVIDENCE;

#[test]
fn only_its_owner_reads_it_and_a_report_is_made_from_it() {
    let (service, project) = (shop("ready"), orders().project());
    let outcome = project.record(&["--var", &format!("base={}", service.url), "--report", "json=first.json"]);
    assert_eq!(project.path(EVIDENCE).metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(project.entries().text("trace.jsonl").lines().count(), outcome.trace.len());
    project.testlab(&["report", EVIDENCE, "--report", "json=second.json"]).exits(0);
    assert_eq!(project.read("first.json"), project.read("second.json"));
}

#[test]
fn encrypted_evidence_opens_for_its_readers_alone() {
    let service = Service::start(|_| Reply::json(json!({"state": "ready", "filler": (0..40_000).collect::<Vec<_>>()})));
    let project = orders().project().with_identity();
    project.testlab(&["keygen", "--out-dir", "keys", "--label", "body"]).exits(0);
    project.record(&["--var", &format!("base={}", service.url), "--evidence-for", "keys/body/encryption.pub"]).exits(0);
    let sealed = project.entries();
    assert_eq!(Vec::from_iter(sealed.0.keys()), ["encryption.json", "evidence.enc"]);

    assert_eq!(project.rejects("not for the keys in")["intact"], Value::Null);
    assert_eq!(project.verify(&["-k", "keys/body"]).0, 0);
    project.testlab(&["replay", EVIDENCE, "-k", "keys/body"]).exits(0);
    project.testlab(&["report", EVIDENCE, "-k", "keys/body"]).exits(0).mentions("PASSED");
    // The first piece is whole, so only its number can tell that it is not the last.
    let cut = sealed.clone().with("evidence.enc", &sealed.0["evidence.enc"][..(64 << 10) + 16]);
    assert_eq!(project.write(EVIDENCE, cut.zipped()).verify(&["-k", "keys/body"]).1["intact"], false);
}

#[test]
fn a_file_that_is_no_evidence_is_told_for_what_it_is() {
    let project = recorded(&shop("ready"));
    let (sound, entries) = (std::fs::read(project.path(EVIDENCE)).unwrap(), project.entries());
    let files: [(&[u8], &str); 5] = [
        (b"", "an empty file"),
        (b"kind: tck", "no ZIP archive"),
        (&entries.0["trace.jsonl"], "a trace"),
        (&entries.0["kit.tck"], "a TCK's package"),
        (&sound[..sound.len() / 2], "cut short"),
    ];
    for (bytes, cause) in files {
        assert_eq!(project.write(EVIDENCE, bytes).rejects(cause)["intact"], false);
        project.testlab(&["replay", EVIDENCE]).exits(1).mentions(cause);
    }
    project.testlab(&["verify", "tests"]).exits(1).mentions("a folder");
    project.testlab(&["verify", EVIDENCE, "--signer-pub", "index.yaml"]).exits(1).mentions("CANNOT VERIFY");
    project.testlab(&["verify", "missing"]).exits(1).mentions("No such file");
}

#[test]
fn a_run_does_not_start_if_its_evidence_could_not_be_written() {
    let service = shop("ready");
    let project = orders().project();
    let run = |arguments: &[&str]| project.run(&[&["--var", &format!("base={}", service.url)], arguments].concat());
    run(&["--evidence", "tests"]).is_refused(1).mentions("name a file");
    run(&["--evidence", "index.yaml/run.evidence"]).is_refused(1).mentions("cannot write the evidence");
    run(&["--evidence", "index.yaml"]).is_refused(1).mentions("which the run reads");
    run(&["--evidence", EVIDENCE, "-k", "kesy"]).is_refused(1).mentions("no folder of keys");
    run(&["--evidence", EVIDENCE, "--evidence-for", "index.yaml"]).is_refused(1).mentions("cannot use the key");
    run(&["--evidence", "same", "--report", "json=./same"]).is_refused(1).mentions("both name");
    run(&["--evidence-for", "reader.pub"]).exits(2);
    service.saw_nothing();
}

#[test]
fn a_run_fails_and_leaves_no_file_if_its_evidence_cannot_be_written_in_the_end() {
    let turns = Arc::new(Barrier::new(2));
    let own = Arc::clone(&turns);
    let service = Service::start(move |_| {
        [own.wait(), own.wait()].into_iter().for_each(drop);
        Reply::json(json!({}))
    });
    let project = Kit::plain().test("main", json!({"execution": [get("get", &*service.url)]})).project();
    let running = project.start(&mut project.command(&["run", "index.yaml", "--evidence", "out/run.evidence"]));
    turns.wait();
    assert!(project.files("out").is_empty());
    std::fs::create_dir(project.path("out/run.evidence")).unwrap();
    turns.wait();
    running.finish().exits(1).passes("get").mentions("cannot write the evidence out/run.evidence");
    assert!(project.files("out").is_empty());
}

#[test]
fn the_frozen_evidence_of_the_first_format_still_verifies() {
    let frozen = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/evidence-1");
    let path = |name: &str| frozen.join(name).to_str().unwrap().to_owned();
    let project = Project::empty();
    for file in ["signed.evidence", "encrypted.evidence"] {
        project.write(EVIDENCE, std::fs::read(path(file)).unwrap());
        let (code, found) = project.verify_only(&[
            "--signer-pub",
            &path("keys/signing.pub"),
            "--kit",
            &path("kit"),
            "-k",
            &path("keys"),
        ]);
        assert_eq!((code, found["tests"].as_array().map(Vec::len)), (0, Some(2)), "{found:#}");
    }
}
