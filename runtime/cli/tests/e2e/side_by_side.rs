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
    let mocks = mock_server(free_port());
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

fn mock_server(port: u16) -> String {
    format!("env: {{services: [{{name: mocks, uses: service/mock_server, with: {{port: {port}}}}}]}}")
}

/// A step that expects 200 from `path` at the run's address.
fn call(port: u16, path: &str) -> String {
    let url = format!("http://localhost:{port}/runs/${{{{ execution.id }}}}{path}");
    let check =
        json!({"uses": "validate/assert", "with": {"input": "status_code", "operator": "equals", "value": 200}});
    json!({"uses": "http/http_request", "with": {"url": url}, "validate": [check]}).to_string()
}

#[test]
fn tests_that_would_miss_or_mistake_each_others_mocks_run_only_in_order() {
    let port = free_port();
    let registry = format!("{{uses: mock/dtr, with: {{id: twins}}}}, {}", call(port, "/shell-descriptors"));
    let open = "{uses: mock/api, with: {path: h, method: GET, public: true}}";
    let (called, both) = (call(port, "/h?a=1"), format!("{open}, {}", call(port, "/h")));
    let mock = json!({"path": "/h", "method": "GET", "base_mock_url": "", "full_mock_url": ""});
    let wait = json!({"uses": "mock/wait/http_request", "with": {"mock": mock}}).to_string();
    let cases = [
        (&*registry, &*registry, "opens `mock/dtr` at the same address"),
        (open, &called, "the address of the mock at tests/a.yaml:6"),
        (&both, open, "the address that tests/a.yaml:6 uses"),
        (&both, &wait, "the mock that tests/a.yaml:6 opens"),
    ];
    for (first, second, cause) in cases {
        let [first, second] = [first, second].map(|steps| format!("execution: [{steps}]"));
        let project = Project::with_tests(&mock_server(port), &[("a", &first), ("b", &second)]);
        project.run(&[]).exits(0);
        let refused = project.run(&["--jobs", "2"]);
        assert!(refused.exits(1).mentions("tests/b.yaml:6").mentions(cause).trace.is_empty());
    }
}

#[test]
fn the_mocks_of_the_preconditions_serve_every_test_and_one_may_wait_on_them() {
    let port = free_port();
    let preconditions = "
preconditions:
  - {uses: mock/dtr, with: {id: twins}}
  - {uses: mock/api, with: {path: /h, method: GET, public: true}, returns: {mock: {type: object}}}
  - {uses: util/json_path_extract, with: {input: mock, path: '', store_in_variable: hook}}";
    let variable =
        "variables: [{id: hook, uses: variable/type/object, with: {value: {}}, returns: {value: {type: object}}}]";
    let manifest = mock_server(port).replace("env: {", &format!("env: {{{variable}, ")) + preconditions;
    let calls = format!("execution: [{}, {}]", call(port, "/shell-descriptors"), call(port, "/h"));
    let waits = "execution: [{uses: mock/wait/http_request, with: {mock: '${{ env.hook }}', timeout_s: 120}}]";

    let project = Project::with_tests(&manifest, &[("a", &calls), ("b", waits), ("c", &calls)]);
    assert!(!project.run(&["--jobs", "3"]).exits(0).console().contains("side by side"));
    let project = Project::with_tests(&manifest, &[("a", waits), ("b", waits)]);
    project.run(&["--jobs", "2"]).exits(1).mentions("tests/a.yaml:6 waits on the same mock");
}

#[test]
fn what_cannot_be_told_is_warned_of_with_its_place() {
    let service = Service::start(|_| Reply::json(json!({"doc": {"k": 1}})));
    let fetch = format!("{{uses: http/http_request, with: {{url: '{}/h'}}}}", service.url);
    let extract = "{uses: util/json_path_extract, with: {input: doc, path: k}}";
    let returning = fetch.replace("}}", "}, returns: {body: {type: object}}}");
    let (open, registry) = ("{uses: mock/api, with: {path: /h}}", "{uses: mock/dtr, with: {id: twins}}");
    let cases = [
        (&*fetch, format!("{fetch}, {extract}"), Some("or of that of tests/a.yaml:6")),
        (&fetch, format!("{returning}, {}", extract.replace("doc, path: k", "body, path: doc.k")), None),
        (registry, fetch.clone(), Some("`mock/dtr` ends with this test")),
        (&fetch, registry.to_owned(), None),
        (open, fetch.clone(), Some("may be the address of the mock at tests/a.yaml:6")),
        (open, open.to_owned(), Some("tests/a.yaml:6 opens `/h` too")),
    ];
    for (first, second, warning) in cases {
        let [first, second] = [first, &second].map(|steps| format!("execution: [{steps}]"));
        let project = Project::with_tests(&mock_server(free_port()), &[("a", &first), ("b", &second)]);
        let outcome = project.run(&["--jobs", "2"]);
        let console = outcome.exits(0).mentions(warning.unwrap_or_default()).console();
        assert_eq!(console.contains("side by side"), warning.is_some(), "{console}");
    }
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
