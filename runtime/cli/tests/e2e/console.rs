//! The brief form of the console.

use serde_json::json;

use crate::harness::{Project, Reply, Service};

const BRIEF: [&str; 2] = ["--console", "brief"];

fn reading(service: &Service, check: &str) -> String {
    let request = format!("uses: http/http_request\n    with: {{url: '{}/part'}}", service.url);
    format!("execution:\n  - id: read\n    {request}\n    validate:\n      - {check}")
}

fn without_times(text: &str) -> String {
    let is_time = |word: &str| {
        word.trim_end_matches(']').strip_suffix('s').is_some_and(|it| it.trim_end_matches('m').parse::<f64>().is_ok())
    };
    let line =
        |line: &str| line.split_whitespace().map(|it| if is_time(it) { "T" } else { it }).collect::<Vec<_>>().join(" ");
    text.lines().take_while(|line| !line.starts_with("Transcript:")).map(|it| line(it) + "\n").collect()
}

#[test]
fn it_has_a_line_for_each_test_then_each_failure_and_one_summary() {
    let service = Service::start(|_| Reply::json(json!({"state": "shut\u{1b}[2J", "password": "hush-hush"})));
    let [good, bad] = ["status_code, value: 200", "body.state, value: open"]
        .map(|with| reading(&service, &format!("{{uses: validate/assert/equals, with: {{input: {with}}}}}")));
    let project = Project::with_tests("", &[("good", &good), ("bad", &bad), ("left", &good)]);
    let outcome = project.run(&["--console", "brief", "--var", "skip_tests=left.yaml"]);
    outcome.exits(1).never_shows("hush-hush");
    let expected = format!(
        r#"Running Kit 1.0: 3 tests, open network
PASS [ T good
FAIL [ T bad
SKIP [ ] left

Failed: bad > read
--> tests/bad.yaml:11
│ - {{uses: validate/assert/equals, with: {{input: body.state, value: open}}}}
reason: expected `body.state` to equal "open", but it is "shut\u001b[2J"
expected: "open"
actual: "shut\u001b[2J"
call: GET {}/part → 200 in T
reply: {{"state":"shut\u001b[2J","password":"***"}}

Caveat skipped: The operator skipped tests. (left.yaml)
FAILED: 1 passed, 1 failed, 1 skipped; 2 checks in T
"#,
        service.url
    );
    assert_eq!(without_times(&outcome.stdout), expected);
}

#[test]
fn a_pipe_and_the_transcript_keep_the_full_form_unless_the_setting_or_the_flag_chooses() {
    let project = Project::with_test("", "execution: [{uses: util/generate_uuid}]");
    let [piped, brief] = [project.run(&[]), project.run(&BRIEF)];
    assert_eq!(piped.console(), piped.transcript);
    assert_eq!(brief.transcript.lines().count(), piped.transcript.lines().count());
    assert!(brief.transcript.contains("step.started") && !brief.stdout.contains("step.started"));

    project.write("testlab.config.yaml", "console: brief");
    project.run(&[]).mentions("PASSED WITH CAVEATS: 1 passed").mentions("Settings: testlab.config.yaml");
    project.run(&["--console", "full"]).mentions("step.started");
    project.testlab(&["config"]).mentions("brief");
    project.run(&["--console", "short"]).exits(2).mentions("auto, brief or full");
}

#[test]
fn a_packages_warnings_are_one_line_and_a_manifests_are_whole() {
    let unchecked = "execution: [{uses: util/generate_uuid}]";
    let project = Project::with_tests("", &[("one", unchecked), ("two", unchecked)]);
    project.testlab(&["compile", "index.yaml"]).exits(0);
    let of_manifest = project.run(&BRIEF);
    let of_package = project.testlab(&["run", "kit.tck", "--console", "brief"]);
    assert!(of_manifest.stderr.contains("has no checks"), "{}", of_manifest.console());
    assert_eq!(of_package.stderr, "note: the package has 2 warnings for its author; see the transcript\n");
    assert_eq!(of_package.transcript.matches("[WARN ]").count(), 2);
}

#[test]
fn a_path_that_finds_nothing_is_not_shown_as_null() {
    let service = Service::ok();
    let check = "{uses: validate/field/not_equals, with: {input: body, path: state, value: draft}}";
    let outcome = Project::with_test("checks: exact", &reading(&service, check)).run(&BRIEF);
    assert!(!outcome.exits(1).mentions("`body.state` finds nothing").stdout.contains("actual:"), "{}", outcome.stdout);
}
