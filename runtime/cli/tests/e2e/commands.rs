//! The commands beside `run`, and `run`'s reports.

use serde_json::{Value, json};

use crate::harness::{Outcome, Project, Reply, Service};

fn printed(outcome: &Outcome) -> Value {
    serde_json::from_str(&outcome.stdout).unwrap()
}

#[test]
fn validate_lists_every_fault_with_its_place() {
    let project = Project::with_test("", "execution:\n  - {uses: util/bas64}\n  - {uses: util/log, wiht: {}}");
    project.testlab(&["validate", "."]).exits(1).mentions("did you mean `with`").mentions("tests/main.yaml:8:");

    let project = Project::with_test("", "execution:\n  - {uses: util/bas64}\n  - {uses: util/lgo}");
    let report = printed(project.testlab(&["validate", "index.yaml", "--json"]).exits(1));
    let errors = report["diagnostics"].as_array().unwrap().iter().filter(|found| found["severity"] == "error");
    assert_eq!(errors.map(|error| &error["line"]).collect::<Vec<_>>(), [7, 8]);
    assert_eq!(report["valid"], false);
}

#[test]
fn strict_refuses_what_is_otherwise_a_warning() {
    let project = Project::with_test("", "execution: [{uses: util/generate_uuid}]");
    project.testlab(&["validate", "index.yaml"]).exits(0).mentions("[WARN ]");
    project.testlab(&["validate", "index.yaml", "--strict"]).exits(1).mentions("[ERROR]");
    project.run(&["--strict"]).exits(1);
}

#[test]
fn generated_files_are_checked_for_drift_and_others_are_kept() {
    for (command, file) in [("docs", "out/README.md"), ("schema", "out/tck_test.schema.json")] {
        let project = Project::empty();
        project.write("out/mine.md", "kept");
        project.testlab(&[command, "-o", "out"]).exits(0);
        project.testlab(&[command, "-o", "out", "--check"]).exits(0);
        project.write(file, "edited");
        project.testlab(&[command, "-o", "out", "--check"]).exits(1).mentions("out of date");
        assert_eq!([project.read(file), project.read("out/mine.md")], ["edited", "kept"]);
    }
}

#[test]
fn docs_gives_one_step_as_json() {
    let steps = printed(Project::empty().testlab(&["docs", "--json", "--step", "util/base64"]).exits(0));
    assert_eq!(steps[0]["step_type"], "util/base64");
    assert_eq!(steps[0]["params_schema"]["required"], json!(["input"]));
}

#[test]
fn built_in_components_load_and_import_only_what_they_need() {
    let plugins = printed(Project::empty().testlab(&["plugins", "--check", "--json"]).exits(0));
    let imports_http = |name: &str| {
        let plugin = plugins.as_array().unwrap().iter().find(|plugin| plugin["name"] == name).unwrap();
        plugin["imports"].to_string().contains("extension/http")
    };
    assert_eq!([imports_http("http"), imports_http("util"), imports_http("flow")], [true, false, false]);
}

#[test]
fn version_and_completions_are_printed() {
    Project::empty().testlab(&["--version"]).exits(0).mentions(env!("CARGO_PKG_VERSION"));
    Project::empty().testlab(&["completions", "bash"]).exits(0).mentions("--player-keys");
}

#[test]
fn quiet_keeps_the_verdict_and_drops_the_log() {
    let project = Project::with_test("", "execution: [{uses: util/generate_uuid}]");
    project.run(&[]).exits(0).mentions("step.started");
    assert!(!project.run(&["--quiet"]).exits(0).mentions("RESULT: PASS").stdout.contains("step.started"));
}

#[test]
fn reports_made_later_equal_those_of_the_run_and_hold_no_secret() {
    let service = Service::start(|request| {
        Reply::json(json!({"echo": request.header("x-pass"), "text": "<script>alert(1)</script>\u{1b}[2J\u{0}]]>"}))
    });
    let phases = "execution:
  - uses: http/http_request
    with: {url: 'URL', headers: {x-pass: '${{ env.password }}'}}
    validate: [{uses: validate/assert, with: {input: text, operator: equals, value: plain}}]";
    let project = Project::with_test("env: {variables: {password: ''}}", &phases.replace("URL", &service.url));
    let formats = ["json", "junit", "html"];
    let flags = |stem: &str| formats.map(|format| format!("--report={format}={stem}.{format}"));

    let first = flags("first");
    let outcome =
        project.run(&[&["--var", "password=open-sesame-42"], &first.each_ref().map(String::as_str)[..]].concat());
    outcome.exits(1).never_shows("open-sesame-42");
    assert_eq!(service.received()[0].header("x-pass"), Some("open-sesame-42"));
    std::fs::copy(&project.files("data")[0], project.path("kept.jsonl")).unwrap();
    let later = flags("later");
    project.testlab(&[&["report", "kept.jsonl"], &later.each_ref().map(String::as_str)[..]].concat()).exits(0);

    for format in formats {
        let report = project.read(&format!("first.{format}"));
        assert_eq!(report, project.read(&format!("later.{format}")));
        assert!(!report.contains("open-sesame-42") && !report.contains(['\u{1b}', '\0']), "{report}");
        assert!(format == "json" || !report.contains("<script>alert"), "{report}");
    }
}

#[test]
fn an_unknown_format_is_refused_before_the_run_and_an_unwritable_report_fails_it() {
    let project = Project::with_test("", "execution: [{uses: util/generate_uuid}]");
    assert!(project.run(&["--report", "pdf=r.pdf"]).exits(1).mentions("no report format `pdf`").trace.is_empty());
    project.run(&["--report", "json=index.yaml/r.json", "--report", "junit=r.xml"]).exits(1).mentions("r.json");
    assert!(project.read("r.xml").contains("<testsuite"));
}
