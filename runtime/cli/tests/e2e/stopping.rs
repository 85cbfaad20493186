//! Ctrl-C, SIGTERM, the limits on a whole run, and records that cannot be kept.

use std::sync::{Arc, Barrier};

use rustix::process::Signal;
use serde_json::json;

use crate::harness::{Project, Reply, Service};

const LATER: (&str, &str) = ("later", "execution: [{id: never, uses: util/generate_uuid}]");

fn sleeping_then_cleaning(service: &Service) -> Project {
    let phases = format!(
        "execution: [{{id: sleep, uses: flow/delay, with: {{seconds: 600}}}}]
teardown: [{{id: clean, uses: http/http_request, with: {{method: DELETE, url: '{}/thing'}}}}]",
        service.url
    );
    Project::with_tests("", &[("main", &phases), LATER])
}

#[test]
fn a_signal_runs_teardown_skips_the_rest_and_closes_the_trace() {
    for (signal, code) in [(Signal::INT, 130), (Signal::TERM, 143)] {
        let service = Service::ok();
        let project = sleeping_then_cleaning(&service);
        let running = project.start(&mut project.command(&["run", "index.yaml"]));
        running.until_traced("tck.test.step.start");
        running.signal(signal);

        let outcome = running.finish();
        let verdicts = ["main/execution/sleep failed", "main/teardown/clean passed", "main failed", "later skipped"];
        assert_eq!(outcome.exits(code).verdicts(), verdicts);
        assert_eq!(outcome.events("tck.test.failed")[0]["errors"][0]["code"], "TEST_CANCELLED");
        assert_eq!(outcome.trace.last().unwrap()["data"]["status"], "CANCELLED");
        assert_eq!(service.requests(), ["DELETE /thing"]);
    }
}

#[test]
fn a_second_ctrl_c_exits_during_teardown() {
    let sleep = |id| format!("[{{id: {id}, uses: flow/delay, with: {{seconds: 600}}}}]");
    let project = Project::with_test("", &format!("execution: {}\nteardown: {}", sleep("first"), sleep("second")));
    let running = project.start(&mut project.command(&["run", "index.yaml"]));
    running.until_traced("execution/first");
    running.signal(Signal::INT);
    running.until_traced("teardown/second");
    running.signal(Signal::INT);

    assert_eq!(running.finish().exits(130).verdicts(), ["main/execution/first failed"]);
}

#[test]
fn teardown_learns_what_an_interrupted_request_created() {
    let turns = Arc::new(Barrier::new(2));
    let service_turns = Arc::clone(&turns);
    let service = Service::start(move |request| {
        if request.method == "POST" {
            service_turns.wait();
            service_turns.wait();
        }
        Reply::json(json!({"id": "t-1"}))
    });
    let phases = "execution:
  - {id: make, uses: http/http_request, with: {method: POST, url: 'URL/things'}, returns: {body.id: {type: string}}}
  - {id: never, uses: util/generate_uuid}
teardown:
  - {id: clean, uses: http/http_request, with: {method: DELETE, url: 'URL/things/${{ execution.make.body.id }}'}}";
    let project = Project::with_test("", &phases.replace("URL", &service.url));
    let running = project.start(&mut project.command(&["run", "index.yaml"]));
    turns.wait();
    running.signal(Signal::INT);
    running.until_logged("Stopping");
    turns.wait();

    let verdicts = ["main/execution/make passed", "main/teardown/clean passed", "main failed"];
    assert_eq!(running.finish().exits(130).verdicts(), verdicts);
    assert_eq!(service.requests(), ["POST /things", "DELETE /things/t-1"]);
}

#[test]
fn a_run_past_its_time_limit_fails_and_tears_down() {
    let service = Service::ok();
    let project = sleeping_then_cleaning(&service);
    project.write("testlab.config.yaml", "limits: {run_s: 1}");

    let outcome = project.run(&[]);
    assert_eq!(outcome.exits(1).mentions("limits.run_s").error_code("sleep"), "LIMIT_EXCEEDED");
    assert_eq!(service.requests(), ["DELETE /thing"]);
}

#[test]
fn a_run_that_cannot_open_its_trace_runs_nothing() {
    let service = Service::ok();
    let project = sleeping_then_cleaning(&service);
    project.write("taken", "a file");

    project.run(&["--data-dir", "taken"]).exits(1).mentions("cannot write the trace");
    assert!(service.received().is_empty());
}

#[test]
fn a_run_whose_trace_is_full_fails_though_its_steps_pass() {
    let step = format!("{{uses: util/log, with: {{value: {}}}}}", "x".repeat(2000));
    let project = Project::with_test("", &format!("execution: [{}]", vec![step; 20].join(", ")));
    project.run(&[]).exits(0);

    project.write("testlab.config.yaml", "limits: {run_trace_bytes: 10000}");
    project.run(&[]).exits(1).mentions("limits.run_trace_bytes");
}

#[test]
fn a_refused_run_closes_its_trace_and_says_why() {
    let input =
        "{id: base, uses: variable/type/string, with: {source: input, scope: sut}, returns: {value: {type: string}}}";
    let outcome = Project::with_tests(&format!("env: {{variables: [{input}]}}"), &[LATER]).run(&[]);

    assert!(outcome.exits(1).stderr.contains("--var base=VALUE"), "{}", outcome.stderr);
    assert!(outcome.transcript.contains("--var base=VALUE"));
    assert_eq!(outcome.events("tck.end")[0]["status"], "FAILED");
}
