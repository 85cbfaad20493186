//! `serve`, through its HTTP API.

mod access;
mod bad_input;
mod client;
mod components;
mod control;
mod durability;
mod evidence;
mod jobs;
mod lists;
mod observing;
mod packages;
mod participants;
mod projections;
mod prompts;
mod secrets;
mod starting;
mod users;

use serde_json::{Value, json};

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

/// A manifest's `env` with these inputs, each an id and a type.
fn inputs(declared: &[(&str, &str)]) -> String {
    let variable = |(id, kind): &(&str, &str)| {
        let with = json!({"source": "input", "scope": "sut"});
        json!({"id": id, "uses": format!("variable/type/{kind}"), "with": with, "returns": {"value": {"type": kind}}})
    };
    format!("env: {}", json!({"variables": declared.iter().map(variable).collect::<Vec<_>>()}))
}

/// Adds a user, and gives their token. `flags` are more arguments of `users add`.
fn add_user(project: &Project, name: &str, flags: &[&str]) -> String {
    let output = project.command(&[&["users", "add", name, "--json"], flags].concat()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    text(&serde_json::from_slice::<Value>(&output.stdout).unwrap()["token"]).to_owned()
}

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
