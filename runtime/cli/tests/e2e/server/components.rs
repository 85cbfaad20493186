//! Shipped components on a server, and what a request can and cannot allow.

use serde_json::{Value, json};
use testlab_test_guests::probe;

use super::{PACKAGES, QUICK, Server, assert_failed, compiled, steps};
use crate::harness::{Project, Service};

const REGISTRY: &str = "infrastructure.sut.dtr.base_url";
const INPUT: &str = "env: {variables: [{id: base, uses: variable/type/string, with: {source: input, scope: sut}, \
                     returns: {value: {type: string}}}]}";

/// A server with a package that ships the probe, and the package's id.
fn shipping(manifest: &str, targets: &[&str], step: Value, settings: Value) -> (Server, String, Project) {
    let component = json!([{"id": "probe", "source": "probe.wasm", "allow": {"http": targets}}]);
    let project = Project::with_test(&format!("components: {component}\n{manifest}"), &format!("execution: [{step}]"));
    let package = compiled(project.write("components/probe.wasm", probe()), &[]);
    let server = Server::start(&project, settings);
    let id = server.store(&package);
    (server, id, project)
}

fn call(uses: &str, url: &str) -> Value {
    json!({"id": "call", "uses": uses, "with": {"url": url}})
}

#[test]
fn a_component_reaches_an_input_only_if_the_settings_allow_it() {
    let (allowed, other) = (Service::ok(), Service::ok());
    let (step, settings) = (call("probe/http", "${{ env.base }}"), json!({"allow": [allowed.url]}));
    let (server, id, _project) = shipping(INPUT, &["env.base"], step, settings);
    let tck = &server.get(&format!("{PACKAGES}/{id}")).json(200)["tck"];
    assert_eq!([&tck["network"], &tck["components"][0]["allow"]["http"][0]], ["strict", "env.base"]);
    assert!(tck["components"][0]["imports"].to_string().contains("testlab:extension/http"));

    assert_failed(&server.run_package(&id, json!({"base": other.url, "allow": [other.url]})), "setting `allow`");
    assert_eq!(server.run_package(&id, json!({"base": allowed.url}))["status"], "COMPLETED");
    assert_eq!([allowed.requests().len(), other.requests().len()], [1, 0]);
}

#[test]
fn a_components_reach_is_described_with_the_address_that_the_kit_wrote() {
    let written = INPUT.replace("source: input, scope: sut", "value: 'https://parts.example/api'");
    let (server, id, _project) =
        shipping(&written, &["env.base", "dataplanes"], call("probe/http", "${{ env.base }}"), json!({}));
    let component = &server.get(&format!("{PACKAGES}/{id}")).json(200)["tck"]["components"][0];
    assert_eq!(component["addresses"], json!({"env.base": "https://parts.example/api"}));
}

#[test]
fn a_check_names_the_input_that_a_component_may_not_call() {
    let (server, id, _project) = shipping(INPUT, &["env.base"], call("probe/http", "${{ env.base }}"), json!({}));
    let request = json!({"package_id": id, "runtime_vars": {"base": "http://127.0.0.1:9"}});
    let problem = &server.post("/testlab/run/check", request).json(200)["problems"][0];
    assert!(problem["field"] == "base" && problem["message"].to_string().contains("setting `allow`"), "{problem}");
}

#[test]
fn a_request_moves_a_binding_only_to_an_allowed_origin() {
    let (bound, allowed, other) = (Service::ok(), Service::ok(), Service::ok());
    let infrastructure = json!({"sut": {"dtr": {"base_url": bound.url}}});
    let settings = json!({"allow": ["sut.dtr", allowed.url], "infrastructure": infrastructure});
    let (server, id, _project) =
        shipping("", &["sut.dtr"], call("probe/http", "${{ infrastructure.sut.dtr.base_url }}"), settings);

    let management = "infrastructure.sut.connector.management_url";
    for (name, value) in [(REGISTRY, &*other.url), (REGISTRY, ""), (management, &*allowed.url)] {
        assert_failed(&server.run_package(&id, json!({name: value})), name);
    }
    for inputs in [json!({}), json!({REGISTRY: bound.url}), json!({REGISTRY: allowed.url})] {
        assert_eq!(server.run_package(&id, inputs)["status"], "COMPLETED");
    }
    assert_eq!([&bound, &allowed, &other].map(|service| service.requests().len()), [2, 1, 0]);
}

#[test]
fn an_address_in_a_request_opens_nothing_to_a_strict_run() {
    let service = Service::ok();
    let (server, id, _project) = shipping(INPUT, &[], call("http/http_request", "${{ env.base }}"), json!({}));
    let job = server.run_package(&id, json!({"base": service.url}));
    assert_eq!(job["result"]["tests"][0]["execution"][0]["error_code"], "CAPABILITY_DENIED");
    assert_eq!(server.stream(job["job_id"].as_str().unwrap()).until("step.denied")["code"], "CAPABILITY_DENIED");
    assert!(service.requests().is_empty());
}

#[test]
fn looping_components_hold_up_no_other_job_and_can_be_cancelled() {
    let settings = json!({"limits": {"guest_compute_s": 600}});
    let (server, id, _project) = shipping("", &[], json!({"id": "spin", "uses": "probe/spin"}), settings);
    let more_than_threads = std::thread::available_parallelism().unwrap().get() + 1;
    let looping: Vec<_> = (0..more_than_threads).map(|_| server.start_package(&id, json!({}))).collect();
    looping.iter().for_each(|job| drop(server.stream(job).until("step.started")));

    assert_eq!(server.finished(&server.start_test(QUICK))["status"], "COMPLETED");
    assert_eq!(server.listed("status=running&limit=1000"), looping);
    for job in &looping {
        server.steer(job, "cancel").json(200);
        assert_eq!(steps(&server.finished(job)), ["spin FAILED"]);
    }
}
