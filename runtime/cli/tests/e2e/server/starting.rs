//! Checking a run before there is a job.

use serde_json::{Value, json};

use super::{PACKAGES, QUICK, Server, compiled, inputs, text};
use crate::harness::Project;

const PARTICIPANT_ID: &str = "infrastructure.sut.connector.participant_id";
const DSP_URL: &str = "infrastructure.sut.connector.dsp_url";

#[test]
fn each_problem_is_named_at_its_field_and_no_job_is_made() {
    let manifest = "infrastructure: {sut: {connector: {required: true}}}\n".to_owned();
    let project = Project::with_test(&(manifest + &inputs(&[("filter", "object"), ("base", "string")])), QUICK);
    let package = compiled(&project, &[]);
    let server =
        Server::start(&project, json!({"infrastructure": {"sut": {"connector": {"dsp_url": "http://127.0.0.1:9"}}}}));
    let (package, broken) = (server.store(&package), server.store(b"no package"));
    let check = |id: &str, given: &Value| {
        server.post("/testlab/run/check", json!({"package_id": id, "runtime_vars": given})).json(200)
    };
    let fields = |given: &Value| {
        let found = check(&package, given);
        assert!(!found.to_string().contains("--var") && !found.to_string().contains("hush"), "{found}");
        found["problems"].as_array().unwrap().iter().map(|problem| problem["field"].clone()).collect::<Vec<_>>()
    };

    assert_eq!(fields(&json!({"filter": "{key: [hush", PARTICIPANT_ID: ""})), ["filter", "base", PARTICIPANT_ID]);
    let mut good = json!({"filter": "{key: 1}", "base": "b", PARTICIPANT_ID: "BPNL1"});
    assert_eq!(check(&package, &good), json!({"ok": true, "problems": []}));
    assert_eq!(check(&broken, &good)["ok"], false);
    good["skip_tests"] = json!(["absent.yaml"]);
    assert!(text(&check(&package, &good)["problems"][0]["message"]).contains("absent.yaml"));
    good[DSP_URL] = "edc.example/dsp".into();
    assert_eq!(fields(&good), [DSP_URL]);
    assert!(server.listed("").is_empty());

    let described = server.get(&format!("{PACKAGES}/{package}")).json(200);
    let state =
        |at: usize| json!(["name", "needed", "set"].map(|it| &described["tck"]["infrastructure"][0]["fields"][at][it]));
    assert_eq!([state(0), state(1)], [json!(["participant_id", true, false]), json!(["dsp_url", true, true])]);
}

#[test]
fn what_must_be_registered_is_described() {
    let with = json!({"source": "register", "value": "urn:part", "instructions": "Make a twin"});
    let variable =
        json!({"id": "twin", "uses": "variable/type/string", "with": with, "returns": {"value": {"type": "string"}}});
    let project = Project::with_test(&format!("env: {{variables: [{variable}]}}"), QUICK);
    let package = compiled(&project, &[]);
    let server = Server::start(&project, json!({}));
    let described = server.get(&format!("{PACKAGES}/{}", server.store(&package))).json(200);
    let expected = json!([{"id": "twin", "instructions": "Make a twin", "description": null, "value": "urn:part"}]);
    assert_eq!(described["tck"]["registrations"], expected);
}
