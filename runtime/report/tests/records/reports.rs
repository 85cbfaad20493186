use std::fs;
use std::sync::Arc;

use serde_json::{Value, json};
use tempfile::NamedTempFile;
use testlab_contract::Phase;
use testlab_events::{Event, RunEnd, StepOutcome};
use testlab_report::document::Status;
use testlab_report::{Format, ReadError, RunReport};

use crate::sample::{SECRET, Sample};
use crate::{TraceFile, assert_expected};

fn read(text: impl AsRef<[u8]>) -> Result<RunReport, ReadError> {
    let file = NamedTempFile::new().unwrap();
    fs::write(&file, text).unwrap();
    RunReport::read(file.path())
}

fn sample(partial: bool) -> RunReport {
    RunReport::read(&TraceFile::of(|listeners| Sample::play(listeners, partial)).path).unwrap()
}

fn passing_trace() -> String {
    TraceFile::of(|listeners| Sample::pass(listeners, |_| {})).text()
}

#[test]
fn the_json_report_has_the_documented_shape() {
    assert_expected("report.json", &sample(false).render(Format::Json).unwrap());
}

#[test]
fn junit_has_a_case_for_each_test() {
    assert_expected("junit.xml", &sample(true).render(Format::Junit).unwrap());
}

#[test]
fn html_shows_what_an_auditor_needs() {
    let page = sample(true).render(Format::Html).unwrap();
    for part in [
        "<title>FAILED (partial run): Twin registry</title>",
        "<h4>Expected (equals)</h4><pre>400</pre>",
        "<h4>Actual</h4><pre>200</pre>",
        "inner &gt; is refused",
        "curl --globoff --request POST",
        "X-Api-Key: ***",
        "123456789012345678901234567890",
        "+ Membership eq active",
        "GET https:&#x2f;&#x2f;far.test",
        "&lt;script&gt;alert(1)",
    ] {
        assert!(page.contains(part), "the page lacks {part}");
    }
    assert!(!page.contains("<script") && !page.contains(" src="));
    let words: String = page.split_whitespace().collect();
    for (requirement, coverage) in [("A", "PASSED"), ("B", "FAILED"), ("C", "INCOMPLETE")] {
        let row = format!(r#"{coverage}</span></td><thscope="row"><code>CX-0002:2.2:{requirement}<"#);
        assert!(words.contains(&row), "{requirement} is not {coverage}");
    }
}

#[test]
fn no_report_holds_a_secret_or_a_control_character() {
    for format in Format::ALL {
        let report = sample(false).render(format).unwrap();
        assert!(!report.contains(SECRET), "{format:?}");
        assert!(!report.contains(|character: char| character.is_control() && character != '\n'), "{format:?}");
    }
}

#[test]
fn a_trace_that_is_cut_anywhere_never_passes() {
    let trace = passing_trace();
    assert_eq!(read(&trace).unwrap().status, Status::Passed);
    let first_line = trace.find('\n').unwrap();
    for length in (0..trace.len() - 1).step_by(37) {
        let status = read(&trace[..length]).ok().map(|report| report.status);
        assert_eq!(status, (length >= first_line).then_some(Status::Unfinished), "cut at {length}");
    }
    let report = read(&trace[..=first_line]).unwrap();
    assert_eq!(report.totals.unfinished, 3);
    assert!(report.render(Format::Junit).unwrap().contains(r#"type="UNFINISHED""#));
    assert!(report.render(Format::Html).unwrap().contains("<title>UNFINISHED"));
}

#[test]
fn a_trace_that_lacks_an_event_or_contradicts_itself_never_passes() {
    let trace = passing_trace();
    let mut lines: Vec<_> = trace.lines().collect();
    lines.drain(1..3);
    assert_eq!(read(lines.join("\n")).unwrap().error.unwrap(), "event 2 of the trace is missing");
    assert_eq!(read(trace.replace("tck.test.passed", "tck.test.failed")).unwrap().status, Status::Unfinished);
}

#[test]
fn a_foreign_file_is_refused_with_its_line() {
    let trace = passing_trace();
    let (first, rest) = trace.split_once('\n').unwrap();
    for (text, expected) in [
        (String::new(), " is empty"),
        ("kind: tck\n".to_owned(), ":1 is not an event of a trace"),
        (rest.to_owned(), "a trace begins with tck.start"),
        (format!("{first}\n{{}}\n{rest}"), ":2 is not an event of a trace: missing field"),
        (trace.repeat(2), ":9 is not an event of a trace: a trace holds one run"),
        (trace.replace("\"test_id\"", "\"other\""), "in the data of tck.test.start, missing field `test_id`"),
    ] {
        let message = read(text).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn a_refused_run_is_an_error_in_junit() {
    let refusal = Event::RunFinished(RunEnd::Refused("the input base is missing".into()));
    let trace = TraceFile::of(|listeners| Sample::start(listeners, false).recorder.emit(refusal));
    let junit = RunReport::read(&trace.path).unwrap().render(Format::Junit).unwrap();
    assert!(junit.contains(r#"<error message="the input base is missing" type="FAILED"/>"#), "{junit}");
}

#[test]
fn deep_and_large_values_leave_the_report_readable() {
    let (deep, large) = ((0..127).fold(json!(1), |inner, _| json!([inner])), json!(vec!["x".repeat(100); 10_000]));
    let trace = TraceFile::of(|listeners| {
        Sample::pass(listeners, |sample| {
            let outcome = StepOutcome { output: Some(Arc::new(large)), ..StepOutcome::default() };
            sample.run(sample.step(0, Phase::Execution, 0, None, "a/b"), vec![sample.call(1, 200, deep)], |_| outcome);
        })
    });
    let text = RunReport::read(&trace.path).unwrap().render(Format::Json).unwrap();
    let report: Value = serde_json::from_str(&text).unwrap();
    assert!(report["tests"][0]["steps"][0]["calls"][0]["response"]["body"].as_str().unwrap().starts_with("[[[["));
    assert!(text.len() < 40_000 && report["status"] == "PASSED");
}
