use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::sync::Arc;

use serde_json::{Value, json};
use tempfile::NamedTempFile;
use testlab_contract::Phase;
use testlab_events::{Changes, Control, Event, StepOutcome, Verdict};
use testlab_report::Trace;

use crate::sample::{RUN_ID, Sample};
use crate::{TraceFile, assert_expected};

fn events(trace: &TraceFile) -> Vec<Value> {
    trace.text().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn hash(event: &Value) -> &str {
    event["id"].as_str().unwrap().rsplit('/').next().unwrap()
}

#[test]
fn a_run_is_traced() {
    let mut lines = String::new();
    for (event, sequence) in events(&TraceFile::of(|listeners| Sample::play(listeners, true))).iter().zip(1..) {
        assert_eq!((&event["specversion"], &event["sequence"]), (&json!("1.0"), &json!(sequence)));
        assert_eq!(event["time"].as_str().unwrap().len(), "2026-01-31T12:00:00.000000Z".len());
        let (id, source) = (event["id"].as_str().unwrap().trim_end_matches(hash(event)), &event["source"]);
        assert!(id.ends_with(&format!("/{}/", event["type"].as_str().unwrap())));
        let data = event["data"].to_string().replace(r#""duration_ms":"#, r#""duration_ms": "#);
        lines.push_str(&format!("{id} from {source}\n  {data}\n"));
    }
    assert_expected("trace.txt", &lines);
}

#[test]
fn the_id_hashes_the_sorted_ascii_data() {
    let held = Control::Held(Changes { done: vec!["é".into()], failed: [("z".into(), "no".into())].into() });
    let trace = TraceFile::of(|listeners| Sample::start(listeners, false).recorder.emit(Event::Control(held)));
    let spelled = br#"{"kept":{"z":"no"},"occurrence":1,"withdrawn":["\u00e9"]}"#;
    let expected = blake2b_simd::Params::new().hash_length(6).hash(spelled).to_hex();
    assert_eq!(events(&trace)[1]["id"], format!("twins/tck.held/{expected}"));
}

#[test]
fn a_repeated_event_gets_an_id_of_its_own() {
    let trace = TraceFile::of(|listeners| {
        Sample::pass(listeners, |sample| {
            let calls = vec![sample.call(1, 200, json!(1)); 3];
            sample.run(sample.step(0, Phase::Execution, 0, None, "a/b"), calls, |_| StepOutcome::default());
        })
    });
    let calls = &events(&trace)[3..6];
    assert_eq!(
        calls.iter().map(|call| call["data"]["occurrence"].as_u64()).collect::<Vec<_>>(),
        [None, Some(2), Some(3)]
    );
    assert!(hash(&calls[0]) != hash(&calls[1]) && hash(&calls[1]) != hash(&calls[2]));
}

fn big_reply(sample: &Sample) {
    let reply = json!("x".repeat(1_000_000));
    let step = sample.step(0, Phase::Execution, 0, None, "a/b");
    let call = sample.call(1, 200, reply.clone());
    sample.run(step, vec![call], |_| StepOutcome { output: Some(Arc::new(reply)), ..StepOutcome::default() });
}

#[test]
fn a_body_is_cut_and_an_output_is_not() {
    let events = events(&TraceFile::of(|listeners| Sample::pass(listeners, big_reply)));
    assert!(events[3]["data"]["response"]["body"].as_str().unwrap().ends_with("x...[truncated 980000 chars]"));
    assert_eq!(events[4]["data"]["outputs"]["value"].as_str().unwrap().len(), 1_000_000);
}

#[test]
fn a_trace_past_its_limit_fails_the_run_and_still_ends() {
    let (trace, recorder) = TraceFile::limited(100_000, |listeners| Sample::pass(listeners, big_reply));
    assert!(recorder.failure().unwrap().contains("limits.run_trace_bytes"));
    assert_eq!(recorder.result().unwrap().verdict, Verdict::Failed);
    let end = events(&trace).pop().unwrap();
    assert_eq!((&end["type"], &end["data"]["status"]), (&json!("tck.end"), &json!("FAILED")));
    assert!(trace.text().len() < 100_000);
}

#[test]
fn the_file_is_private_and_named_for_its_time() {
    let trace = TraceFile::of(drop);
    let mode = |path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    assert_eq!(trace.path.ancestors().take(3).map(mode).collect::<Vec<_>>(), [0o600, 0o700, 0o700]);
    let name = format!(r"/data/\d{{4}}-\d\d-\d\d/\d\d-\d\d-\d\d-\d{{3}}_{RUN_ID}\.jsonl$");
    assert!(fancy_regex::Regex::new(&name).unwrap().is_match(trace.path.to_str().unwrap()).unwrap());
}

#[test]
fn a_folder_that_cannot_be_made_is_named() {
    let file = NamedTempFile::new().unwrap();
    let message = Trace::create(file.path(), RUN_ID, 1).err().unwrap().to_string();
    assert!(message.starts_with(&format!("cannot write the trace {}", file.path().display())), "{message}");
}
