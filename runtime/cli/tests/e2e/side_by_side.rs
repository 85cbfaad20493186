//! `run --jobs` and `run --only`.

use std::sync::Barrier;

use serde_json::json;

use crate::harness::{Project, Reply, Service, free_port};

#[test]
fn tests_overlap_and_are_reported_in_manifest_order() {
    // No request is answered before all three have come.
    let all_there = Barrier::new(3);
    let service = Service::start(move |_| {
        all_there.wait();
        Reply::json(json!({}))
    });
    let call = format!("{{id: call, uses: http/http_request, with: {{url: '{}', timeout: 120}}}}", service.url);
    let slow = format!("execution: [{call}, {{id: linger, uses: flow/delay, with: {{seconds: 0.3}}}}]");
    let quick = format!("execution: [{call}]");
    let outcome = Project::with_tests("", &[("a", &slow), ("b", &quick), ("c", &quick)]).run(&["--jobs", "3"]);

    let tests: Vec<String> = outcome.exits(0).verdicts().into_iter().filter(|verdict| !verdict.contains('/')).collect();
    assert_eq!(tests, ["a passed", "b passed", "c passed"]);
}

#[test]
fn each_test_has_its_own_store_and_mocks() {
    let test = |word: &str| {
        "execution:
  - id: hook
    uses: mock/api
    with: {path: /same, public: true, response_body: {word: WORD}}
    returns: {mock: {type: object}, full_mock_url: {type: string}}
  - {uses: util/base64, with: {input: WORD, store_in_variable: mine}}
  - {uses: flow/delay, with: {seconds: 0.2}}
  - uses: http/http_request
    with: {method: POST, url: '${{ execution.hook.full_mock_url }}', body: {word: WORD}}
    validate: [{uses: validate/assert, with: {input: word, operator: equals, value: WORD}}]
  - uses: mock/wait/http_request
    with: {mock: '${{ execution.hook.mock }}'}
    validate: [{uses: validate/assert, with: {input: request_body.word, operator: equals, value: WORD}}]
  - uses: util/json_path_extract
    with: {input: mine, path: ''}
    returns: {value: {type: string}}
  - uses: util/base64
    with: {input: WORD}
    validate: [{uses: validate/assert, with: {input: value, operator: equals, value: '${{ mine }}'}}]"
            .replace("WORD", word)
    };
    let mocks =
        format!("env: {{services: [{{name: mocks, uses: service/mock_server, with: {{port: {}}}}}]}}", free_port());
    Project::with_tests(&mocks, &[("a", &test("left")), ("b", &test("right"))]).run(&["--jobs", "2"]).exits(0);
}

#[test]
fn a_test_that_reads_what_another_stores_runs_only_in_order() {
    let stores = "execution: [{uses: util/base64, with: {input: abc, store_in_variable: handed}}]";
    let reads = "execution: [{uses: util/json_path_extract, with: {input: handed, path: ''}}]";
    let project = Project::with_tests("", &[("a", stores), ("b", reads)]);
    project.run(&[]).exits(0);
    assert!(project.run(&["--jobs", "2"]).exits(1).mentions("tests/b.yaml:6").mentions("handed").trace.is_empty());

    project.testlab(&["compile", "index.yaml"]).exits(0);
    project.testlab(&["run", "kit.tck", "--jobs", "2"]).exits(1).mentions("handed");
}

#[test]
fn failed_preconditions_skip_every_test() {
    let failing = "preconditions: [{id: ready, uses: util/parse_kv, with: {input: a=1, select: b}}]";
    let step = "execution: [{uses: util/generate_uuid}]";
    let project = Project::with_tests(failing, &[("a", step), ("b", step)]);
    for jobs in ["1", "2"] {
        let verdicts = ["preconditions/execution/ready failed", "preconditions failed", "a skipped", "b skipped"];
        assert_eq!(project.run(&["--jobs", jobs]).exits(1).verdicts(), verdicts);
    }
}

#[test]
fn only_marks_the_run_as_partial_in_every_record() {
    let step = "execution: [{id: make, uses: util/generate_uuid}]";
    let project = Project::with_tests("", &[("first", step), ("second", step)]);
    let reports = ["--report", "json=r.json", "--report", "junit=r.xml", "--report", "html=r.html"];
    let outcome = project.run(&[&["--only", "second"], &reports[..]].concat());

    assert_eq!(outcome.exits(0).verdicts(), ["second/execution/make passed", "second passed"]);
    assert_eq!(outcome.events("tck.start")[0]["partial"], true);
    assert_eq!(outcome.events("tck.end")[0]["partial"], true);
    assert!(project.read("r.json").contains("\"partial\": true"));
    for record in [outcome.stdout, outcome.transcript, project.read("r.xml"), project.read("r.html")] {
        assert!(record.to_lowercase().contains("partial"), "{record}");
    }
    project.run(&["--only", "secnd.yaml"]).exits(1).mentions("did you mean `second.yaml`");
}
