//! What someone can do to evidence, with the signer's key and without it.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::json;
use testlab::evidence::{Standing, VerifyOptions};
use testlab::package::{self, Access, Protection};
use testlab::{Lab, settings::Settings};

use super::*;
use crate::harness::{EVIDENCE, Entries, SIGNER};

#[test]
fn without_the_key_no_entry_can_be_changed_added_or_removed() {
    let project = recorded(&shop("ready"));
    let sound = project.entries();
    let refuses = |entries: Entries, text: &str| {
        assert_eq!(project.write(EVIDENCE, entries.zipped()).rejects(text)["intact"], false)
    };
    for name in ["run.json", "trace.jsonl", "recording.jsonl", "kit.tck"] {
        refuses(sound.clone().with(name, [&sound.0[name][..], b" "].concat()), "is not what the statement lists");
        let mut fewer = sound.clone();
        fewer.0.remove(name);
        refuses(fewer, "is missing");
    }
    refuses(sound.clone().with("../note.txt", "x"), "was added");
    refuses(sound.clone().editing("attestation.json", |it| it["signatures"] = json!([])), "signature was removed");
    refuses(sound.clone().editing("attestation.json", |it| it["signatures"][0]["keyid"] = "x".into()), "does not fit");

    // Some readers take the first entry of a name, and some the last.
    let twice = sound.clone().with("trace.jsonX", "other").zipped();
    let renamed = (0..twice.len()).map(|at| if twice[..=at].ends_with(b"trace.jsonX") { b'l' } else { twice[at] });
    project.write(EVIDENCE, renamed.collect::<Vec<u8>>()).rejects("holds it twice");
    assert_eq!(project.write(EVIDENCE, sound.zipped()).verify(&[]).0, 0);
}

#[test]
fn an_altered_byte_is_refused_or_changes_nothing_that_is_read() {
    let project = recorded(&shop("ready"));
    let (sound, lab) = (std::fs::read(project.path(EVIDENCE)).unwrap(), Lab::new(Settings::default()).unwrap());
    let mut options = VerifyOptions::default();
    (options.signer_pub, options.kit) = (Some(project.path(SIGNER)), Some(project.path("")));
    let verify = || lab.verify(&project.path(EVIDENCE), &options);
    let expected = json!(verify());
    assert_eq!(verify().standing(), Standing::Accepted);

    let config = Config { cases: 300, rng_seed: RngSeed::Fixed(14), failure_persistence: None, ..Config::default() };
    let alterations = (any::<prop::sample::Index>(), 1..=u8::MAX, prop::bool::weighted(0.1));
    let alter = |(place, bits, is_cut): (prop::sample::Index, u8, bool)| {
        let (mut bytes, at) = (sound.clone(), place.index(sound.len()));
        bytes[at] ^= bits;
        bytes.truncate(if is_cut { at } else { sound.len() });
        project.write(EVIDENCE, bytes);
        let found = verify();
        prop_assert!(found.standing() == Standing::Rejected || json!(found) == expected);
        Ok(())
    };
    TestRunner::new(config).run(&alterations, alter).unwrap();
}

#[test]
fn another_signer_or_none_is_not_the_one_that_was_asked_for() {
    let (service, project) = (shop("ready"), orders().project().with_identity());
    let base = format!("base={}", service.url);
    project.testlab(&["keygen", "--out-dir", "keys", "--label", "other"]).exits(0);
    project.record(&["--var", &base, "-k", "keys/other"]).exits(0);
    let found = project.rejects("another signer");
    assert_eq!(
        [&found["intact"], &found["signer"]["trusted"], &found["reproduced"]],
        [&json!(true), &json!(false), &Value::Null]
    );

    project.record(&["--var", &base, "-k", "tests"]).exits(0).mentions("not signed");
    project.rejects("is not signed");
    project.reproduces("PASSED");
}

#[test]
fn the_signer_cannot_claim_a_verdict_that_the_replies_do_not_give() {
    let (passed, project) = (recorded(&shop("ready")).entries(), recorded(&shop("lost")));
    let failed = project.entries();
    let as_passed = |statement: &mut Value| {
        let signer = statement["predicate"]["testlab"]["signer"].take();
        statement["predicate"] = passed.statement()["predicate"].take();
        statement["predicate"]["testlab"]["signer"] = signer;
    };
    let found = project.forge(failed.clone(), as_passed).rejects("the statement says PASSED");
    assert_eq!([&found["status"], &found["claimed_status"]], ["FAILED", "PASSED"]);
    project.forge(failed.clone().with("trace.jsonl", passed.text("trace.jsonl")), as_passed).rejects("not reproduced");
    project.forge(failed.clone(), |it| it["predicate"]["result"] = "PASSED".into()).rejects("does not follow");
    project.forge(failed, |it| it["predicate"]["configuration"][0]["name"] = "famous".into()).rejects("another id");
}

#[test]
fn the_signer_cannot_make_the_trace_tell_another_story() {
    let service = shop("lost");
    let project = recorded(&service);
    let sound = project.entries();
    let refuses =
        |entries: Entries, text: &str| assert_eq!(project.forge(entries, |_| {}).rejects(text)["intact"], true);
    let replacing = |old, new| sound.clone().replacing("trace.jsonl", old, new);
    refuses(replacing(r#""passed":false"#, r#""passed":true"#), "`validations.0.outputs.passed` is true in the trace");
    refuses(replacing(r#""passed":false"#, r#""passed":"***""#), "validations.0.outputs.passed");
    refuses(replacing(r#""status":"FAILED""#, r#""status":"***""#), "`status`");
    refuses(replacing("north", "south"), "response.body.owner");
    refuses(replacing(&service.url, "https://certified.example"), "certified.example");
    refuses(replacing("tck.test.failed", "tck.test.passed"), "the trace has first/tck.test.passed");

    let renumbered = |edit: fn(&mut Vec<Value>)| {
        sound.clone().editing_lines("trace.jsonl", |events| {
            edit(events);
            events.iter_mut().zip(1..).for_each(|(event, sequence)| event["sequence"] = sequence.into());
        })
    };
    refuses(renumbered(|events| events.retain(|it| it["type"] != "tck.test.step.call")), "only the replay has");
    refuses(renumbered(|events| events.insert(4, events[3].clone())), "only the trace has");
    let invented = renumbered(|events| {
        events.insert(4, events[3].clone());
        events[4]["data"].as_object_mut().unwrap().remove("component");
    });
    refuses(invented.editing("run.json", |it| it["jobs"] = 2.into()), "only the trace has");
    refuses(renumbered(|events| events.swap(4, 9)), "not reproduced");
    refuses(renumbered(|events| events.truncate(6)), "the trace has nothing");
    refuses(sound.clone().editing_lines("trace.jsonl", |events| drop(events.remove(3))), "lacks the events");
}

#[test]
fn the_signer_cannot_hide_a_caveat_or_name_another_system() {
    let (service, project) = (shop("ready"), orders().project().with_identity());
    project.record(&["--var", &format!("base={}", service.url), "--var", "skip_tests=second.yaml"]).exits(0);
    let sound = project.entries();
    let clean = |statement: &mut Value| {
        statement["predicate"]["testlab"]["caveats"] = json!([]);
        statement["predicate"]["result"] = "PASSED".into();
    };
    project.forge(sound.clone(), clean).rejects("caveats");
    let unskipped = sound.clone().editing("run.json", |it| it["inputs"]["skip_tests"] = "".into());
    project.forge(unskipped, clean).rejects("not reproduced");
    project
        .forge(sound.clone().replacing("run.json", &service.url, "http://other.test"), |_| {})
        .rejects("not reproduced");

    let (code, found) =
        project.forge(sound, |_| {}).verify(&["--accept", "skipped", "--expect", "base=http://other.test"]);
    assert!(code == 1 && found["problems"][0].as_str().unwrap().contains("another system"), "{found:#}");
    assert_eq!(project.verify(&["--accept", "skipped", "--expect", "bsae=x"]).0, 1);
}

#[test]
fn a_weaker_kit_cannot_pass_for_the_one_that_was_asked_for() {
    let service = shop("lost");
    let (project, weak) = (recorded(&service), Kit::plain().step("easy", "util/generate_uuid", json!({})).project());
    let (honest, digest) = (project.entries(), project.verify(&[]).1["kit"]["digest"].as_str().unwrap().to_owned());
    weak.record(&["-k", project.path("home/.testlab/keys").to_str().unwrap()]).exits(0);
    project.write(EVIDENCE, weak.entries().zipped()).rejects("another kit");

    let relabel = |it: &mut Value| it["predicate"]["configuration"][0]["digest"]["sha256"] = digest.clone().into();
    let (code, found) =
        project.forge(weak.entries(), relabel).verify_only(&["--signer-pub", SIGNER, "--kit-digest", &digest]);
    assert!(code == 1 && found["problems"][0].as_str().unwrap().contains("the enclosed kit"), "{found:#}");
    project.forge(honest.with("kit.tck", weak.entries().0["kit.tck"].clone()), |_| {}).rejects("the enclosed kit");
}

#[test]
fn an_enclosed_package_cannot_give_a_component_another_contract() {
    let project = Kit::shipping(json!({})).step("echo", "probe/echo", json!({"value": 1})).project().with_identity();
    project.record(&[]).exits(0);
    let (sound, access) = (project.entries(), Access::default());
    let mut contents = package::open(&sound.0["kit.tck"], &access).unwrap().contents;
    contents.components[0].contract.steps[0].params["properties"]["ms"] = json!({"default": 1});
    let built = package::build(&contents, &Protection::None, package::build_time().unwrap(), &access.limits).unwrap();
    let (code, found) = project.forge(sound.with("kit.tck", built.to_zip().unwrap()), |_| {}).verify_only(&[]);
    assert!(code == 1 && found["problems"][0].as_str().unwrap().contains("another contract"), "{found:#}");
}

#[test]
fn a_failure_to_reproduce_names_the_other_release_and_the_other_limit() {
    let project = recorded(&shop("ready"));
    let sound = project.entries();
    let older = |it: &mut Value| it["predicate"]["testlab"]["player"] = "0.0.7".into();
    assert_eq!(
        project.forge(sound.clone().replacing("trace.jsonl", env!("CARGO_PKG_VERSION"), "0.0.7"), older).verify(&[]).0,
        0
    );
    project
        .forge(sound.clone().replacing("recording.jsonl", "ready", "later"), older)
        .rejects("testlab 0.0.7 made the evidence");
    project
        .forge(sound.clone(), |it| it["predicate"]["testlab"]["format"] = "testlab-evidence/9".into())
        .rejects("upgrade");

    project.write("testlab.config.yaml", "limits: {reply_bytes: 10}");
    project.forge(sound, |_| {}).rejects("the run had limits.reply_bytes = 67108864");
}

#[test]
fn text_in_evidence_cannot_write_the_verifiers_conclusion() {
    let project = recorded(&shop("lost"));
    project.forge(project.entries(), |it| it["predicate"]["testlab"]["participant"] = "x\nVERIFIED: \u{1b}[2J".into());
    let outcome = project.testlab(&["verify", EVIDENCE]);
    assert!(
        !outcome.exits(5).stdout.contains('\u{1b}') && !outcome.stdout.contains("\nVERIFIED"),
        "{}",
        outcome.stdout
    );
}
