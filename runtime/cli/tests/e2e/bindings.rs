//! A wrong set-up: what `run` says of it, `doctor`, and `clean`.

use std::net::TcpListener;

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::harness::{Project, Reply, Service, free_port};

const KEY: &str = "engine-key-4711";
const CATALOG: &str = "execution: [{id: ask, uses: connector/consumer/query_catalog}]";

/// A connector that wants `KEY`, and on which each asset that was posted stays listed.
fn connector() -> Service {
    let assets = std::sync::Mutex::new(vec![json!({"@id": "production"})]);
    Service::start(move |request| match request.path.trim_start_matches("/management/v3/") {
        "/dsp/.well-known/dspace-version" => {
            Reply::json(json!({"protocolVersions": [{"version": "2025-1", "path": "/"}]}))
        }
        _ if request.header("x-api-key") != Some(KEY) => Reply::new(401, ""),
        "catalog/request" => Reply::json(json!({"participantId": "did:web:sut.test"})),
        "assets" => {
            assets.lock().unwrap().push(serde_json::from_str(&request.body).unwrap());
            Reply::json(json!({}))
        }
        path if path.starts_with("assets/testlab:") => {
            assets.lock().unwrap().truncate(1);
            Reply::new(204, "")
        }
        "policydefinitions" => Reply::new(405, ""),
        "assets/request" => Reply::json(json!(*assets.lock().unwrap())),
        _ => Reply::json(json!([])),
    })
}

fn project(url: &str, tests: &[(&str, &str)]) -> Project {
    let engine = json!({"management_url": format!("{url}/management"), "api_key": KEY, "name": "lab"});
    let sut = json!({"dsp_url": format!("{url}/dsp"), "participant_id": "did:web:sut.test"});
    let settings = json!({"infrastructure": {"engine": {"connector": engine}, "sut": {"connector": sut}}});
    let project = Project::with_tests("", tests);
    project.write("testlab.config.yaml", settings.to_string());
    project
}

#[test]
fn a_malformed_binding_is_refused_before_anything_is_sent_and_is_not_quoted() {
    let connector = connector();
    let project = project(&connector.url, &[("main", CATALOG)]);
    for (field, value, problem) in [
        ("management_url", "user:hush-4711@localhost:8080/management", "does not start with http://"),
        ("dsp_url", "http://edc.test:port/dsp", "has a port"),
        ("dsp_url", "http://edc.test/dsp?token=hush-4711", "has a query"),
        ("api_key_header", "x-api-key: hush-4711", "is no header name"),
    ] {
        let setting = format!("infrastructure.engine.connector.{field}");
        let input = format!("{setting}={value}");
        project.run(&["--var", &input]).exits(1).mentions(&format!("{setting} {problem}")).never_shows("hush-4711");
        assert_eq!(connector.requests(), [""; 0]);
    }
}

#[test]
fn a_binding_that_never_answers_could_not_test_in_every_form_of_the_verdict() {
    let project = project(&format!("http://127.0.0.1:{}", free_port()), &[("one", CATALOG), ("two", CATALOG)]);
    let project = project.with_identity();
    let outcome = project.record(&["--report", "junit=junit.xml", "--report", "html=report.html"]);

    outcome.exits(1).mentions("COULD NOT TEST").mentions("engine.connector.management_url`, with `testlab doctor`");
    assert_eq!(outcome.error_code("ask"), "INFRASTRUCTURE_ERROR");
    let junit = project.read("junit.xml");
    assert!(junit.contains(r#"errors="2""#) && junit.contains(r#"failures="0""#), "{junit}");
    assert!(junit.contains(r#".one""#) && junit.contains(r#".two""#), "{junit}");
    assert!(project.read("report.html").contains("COULD NOT TEST"));
    assert_eq!(project.reproduces("FAILED")["caveats"].as_array().unwrap().last().unwrap()["kind"], "could_not_test");
}

#[test]
fn one_failure_of_the_system_makes_it_a_failed_run_and_a_wrong_key_is_none() {
    let connector = connector();
    let health = "execution:
  - {id: health, uses: connector/health_check, validate: [{uses: validate/assert/equals, with: {input: status_code, value: 200}}]}";
    let untrue = "execution:
  - {uses: util/generate_uuid, validate: [{uses: validate/assert/equals, with: {input: value, value: none}}]}";
    let project = project(&connector.url, &[("key", CATALOG), ("health", health), ("untrue", untrue)]);
    let wrong_key = ["--var", "infrastructure.engine.connector.api_key=other-key-4711"];

    let outcome = project.run(&wrong_key);
    outcome.exits(1).never_shows("COULD NOT TEST").mentions("infrastructure.engine.connector.api_key");
    assert_eq!([outcome.error_code("ask"), outcome.error_code("health")], ["INFRASTRUCTURE_ERROR"; 2]);
    project.run(&[&wrong_key[..], &["--only", "key", "--only", "health"]].concat()).exits(1).mentions("COULD NOT TEST");
}

#[test]
fn a_silent_binding_is_sent_one_request_and_after_that_only_asked_whether_it_is_there() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let project = project(&format!("http://{}", silent.local_addr().unwrap()), &[("one", CATALOG), ("two", CATALOG)]);
    let mut run = project.command(&["run", "index.yaml"]);

    let outcome = project.start(run.env("TESTLAB_DEFAULT_TIMEOUT_S", "2.5")).finish();

    outcome.exits(1).mentions("COULD NOT TEST").mentions("which has not answered in this run");
    let method = || {
        let mut start = [0; 4];
        std::io::Read::read_exact(&mut silent.accept().unwrap().0, &mut start).unwrap();
        start
    };
    assert_eq!([&method(), &method()], [b"POST", b"GET "]);
}

#[test]
fn doctor_names_each_fault_and_shows_no_key() {
    let connector = connector();
    let project = project(&connector.url, &[("main", CATALOG)]);
    project.testlab(&["doctor"]).exits(0).mentions("calls itself did:web:sut.test").never_shows(KEY);

    let wrong = ["--var", "infrastructure.sut.connector.participant_id=BPNL1"];
    let dtr = ["--var", "infrastructure.sut.dtr.base_url=registry.test"];
    let outcome = project.testlab(&[&["doctor", "--json"][..], &wrong, &dtr].concat());
    let diagnosis: Value = serde_json::from_str(&outcome.exits(1).console()).unwrap();
    let faults = diagnosis["findings"].as_array().unwrap().iter().filter(|finding| finding["status"] == "fault");
    let settings: Vec<_> = faults.map(|finding| finding["setting"].as_str().unwrap()).collect();
    assert_eq!(settings, ["infrastructure.sut.dtr.base_url", "infrastructure.sut.connector.participant_id"]);
}

#[test]
fn doctor_tries_only_what_a_kit_needs() {
    let connector = connector();
    let project = project(&connector.url, &[("main", "execution: [{uses: mock/api, with: {path: /inbox}}]")]);
    let mut doctor = project.command(&["doctor", "index.yaml"]);
    project.start(doctor.env("TESTLAB_MOCK_PUBLIC_URL", &connector.url)).finish().exits(1).mentions("not as the mock");
    project.testlab(&["doctor", "index.yaml"]).exits(0).mentions("leads to the mocks");
    assert_eq!(connector.requests().len(), 1);
}

#[test]
fn no_tck_can_use_the_steps_of_upkeep() {
    let project = Project::with_test("", "execution: [{uses: upkeep/list_leftovers, with: {side: engine}}]");
    project.run(&[]).exits(1).mentions("is not valid");
}

#[test]
fn clean_spares_a_running_run_and_removes_a_killed_ones_on_approval() {
    let connector = connector();
    let steps = "execution:
  - {uses: connector/provider/create_asset, with: {asset: {asset_id: parts, base_url: 'http://backend.test'}}}
  - {id: linger, uses: flow/delay, with: {seconds: 100}}";
    let project = project(&connector.url, &[("main", steps)]);
    let deletes = || connector.requests().into_iter().filter(|it| it.starts_with("DELETE")).collect::<Vec<_>>();
    let run = project.start(&mut project.command(&["run", "index.yaml"]));
    run.until_traced("linger/tck.test.step.start");

    let listing = project.command(&["clean", "--yes", "--older-than", "0"]).output().unwrap();
    assert!(String::from_utf8_lossy(&listing.stdout).contains("is running"));
    run.signal(Signal::KILL);
    run.finish();
    project.testlab(&["clean"]).exits(2).mentions("was killed").mentions("--yes");
    project.testlab(&["clean", "--run", "absent"]).exits(1).mentions("hold nothing of");
    assert_eq!(deletes(), [""; 0]);

    project.testlab(&["clean", "--yes"]).exits(0).mentions("Removed 1 of 1");
    assert!(matches!(&deletes()[..], [one] if one.contains("/assets/testlab:") && one.ends_with(":parts")));
}

#[test]
fn a_management_api_that_has_worked_answers_for_its_later_refusals() {
    let connector = connector();
    let policy = "{id: policy, uses: connector/provider/create_policy, with: {policy: {policy_id: terms}}}";
    let (alone, later) =
        (format!("execution: [{policy}]"), format!("execution: [{{uses: connector/health_check}}, {policy}]"));
    project(&connector.url, &[("main", &alone)]).run(&[]).exits(1).mentions("no management API is there");
    project(&connector.url, &[("main", &later)]).run(&[]).exits(1).never_shows("no management API is there");
}
