//! OpenAPI files under `env.apis`, and the steps that use them.

mod calls;
mod files;
mod mock;

use serde_json::{Value, json};

use crate::harness::{Outcome, Project, Reply, Service, free_port};

const PARTS: &str = include_str!("parts.yaml");
const API: &str = "${{ env.apis.parts }}";
const MANIFEST: &str = "extensions: [labs]\nenv: {apis: [{id: parts, source: parts.yaml}]}";
const RESPONSE: &str = "labs/validate/api_response";

/// Its parts are sound, but for those whose id names a fault.
fn parts() -> Service {
    Service::start(|request| {
        let part = json!({"id": "gear", "weight": 2.5, "note": null});
        let refusal = |status, body: Value| {
            Reply::new(status, body.to_string()).with_header("content-type", "application/problem+json")
        };
        let with_tag = |body| Reply::json(body).with_header("etag", "1");
        match (request.method.as_str(), request.path.split('?').next().unwrap().trim_start_matches("/v1")) {
            ("POST", "/parts") if request.body.contains("weight") => Reply::new(201, ""),
            ("POST", "/parts") => refusal(500, json!({"title": "java.lang.NullPointerException at 10.0.3.7"})),
            (_, "/parts") => Reply::json(json!([part])),
            (_, "/parts/gear") => with_tag(part),
            (_, "/parts/weightless") => with_tag(json!({"id": "x", "weight": 0, "password": "hush-4711"})),
            (_, "/parts/undated") => with_tag(json!({"id": "x", "weight": 1, "made": "yesterday"})),
            (_, "/parts/untagged") => Reply::json(part),
            (_, "/parts/page") => Reply::new(200, "<p>").with_header("content-type", "text/html"),
            (_, "/parts/broken") => refusal(503, json!({"title": "Down"})),
            _ => refusal(404, json!({"title": "No such part"})),
        }
    })
}

fn step(id: &str, uses: &str, mut with: Value) -> Value {
    with["api"] = API.into();
    json!({"id": id, "uses": uses, "with": with})
}

fn call(id: &str, service: &Service, operation: &str, mut with: Value) -> Value {
    (with["operation"], with["base_url"]) = (operation.into(), format!("{}/v1", service.url).into());
    step(id, "labs/http/api_request", with)
}

/// Reads the part with this id, and checks the answer.
fn read(id: &str, service: &Service) -> Value {
    let mut step = call(id, service, "getPart", json!({"path_params": {"id": id}}));
    step["validate"] = json!([{"uses": RESPONSE}]);
    step
}

/// A test for each list of steps.
fn kit_with(manifest: &str, tests: &[&[Value]]) -> Project {
    let tests = (0..).zip(tests).map(|(number, steps)| (format!("t{number}"), format!("execution: {}", json!(steps))));
    let tests: Vec<_> = tests.collect();
    let project = Project::with_tests(manifest, &Vec::from_iter(tests.iter().map(|(id, it)| (&**id, &**it))));
    project.write("apis/parts.yaml", PARTS).write("testlab.config.yaml", format!("server_port: {}", free_port()));
    project
}

fn kit(tests: &[&[Value]]) -> Project {
    kit_with(MANIFEST, tests)
}

fn passed(outcome: &Outcome, id: &str) -> bool {
    outcome.verdicts().iter().any(|verdict| verdict.ends_with(&format!("/{id} passed")))
}
