//! `serve`, through its HTTP API.

mod access;
mod bad_input;
mod client;
mod components;
mod control;
mod durability;
mod evidence;
mod jobs;
mod packages;
mod projections;
mod secrets;

use serde_json::Value;

use self::client::Server;
use crate::harness::{Project, Service};

const JOBS: &str = "/testlab/tck-execution";
const PACKAGES: &str = "/testlab/packages";

const QUICK: &str = "execution: [{id: say, uses: util/log, with: {message: hello}}]";
const WAITING: &str = "
setup:
  - {id: hook, uses: mock/api, with: {path: /done, public: true}, returns: {mock: {type: object}}}
execution:
  - {id: wait, uses: mock/wait/http_request, with: {mock: '${{ setup.hook.mock }}', timeout_s: 600}}";

/// Waits for a call, and tears down with a request for `/cleanup`.
fn waiting_with_teardown(service: &Service) -> String {
    format!("{WAITING}\nteardown: [{{id: clean, uses: http/http_request, with: {{url: '{}/cleanup'}}}}]", service.url)
}

/// The project's TCK as a package. `flags` are more arguments of `compile`.
fn compiled(project: &Project, flags: &[&str]) -> Vec<u8> {
    project.testlab(&[&["compile", "index.yaml"], flags].concat()).exits(0);
    std::fs::read(project.path("kit.tck")).unwrap()
}

/// `ID STATUS` of each step of a job's first test.
fn steps(job: &Value) -> Vec<String> {
    let step = |step: &Value| {
        let id = text(&step["step_name"]).split(['[', ']']).nth(1).unwrap();
        format!("{id} {}", text(&step["status"]))
    };
    job["result"]["tests"][0]["execution"].as_array().unwrap().iter().map(step).collect()
}

#[track_caller]
fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is no text"))
}

#[track_caller]
fn assert_failed(job: &Value, reason: &str) {
    assert!(job["status"] == "FAILED" && text(&job["error"]).contains(reason), "{job:#}");
}
