//! Evidence: that it reproduces every kind of run, holds no secret, and can neither lie to its reader nor harm them.

mod exhausting;
mod files;
mod lies;
mod mutating;
mod replaying;
mod reproducing;
mod secrets;

use serde_json::{Value, json};

use super::kit::*;
use crate::harness::{Project, Reply, Service};

fn get(id: &str, url: impl Into<Value>) -> Value {
    step(id, "http/http_request", json!({"url": url.into()}))
}

fn expecting(mut step: Value, path: &str, expected: impl Into<Value>) -> Value {
    let with = json!({"input": "body", "path": path, "value": expected.into()});
    step["validate"] = json!([{"uses": "validate/field/equals", "with": with}]);
    step
}

/// Its every path is an order in this state.
fn shop(state: &'static str) -> Service {
    Service::start(move |_| Reply::json(json!({"state": state, "owner": "north"})))
}

/// Two tests, which want the order at the input `base` to be ready.
fn orders() -> Kit {
    let read = |path: &str| json!({"execution": [expecting(get("get", format!("${{{{ env.base }}}}/{path}")), "state", "ready")]});
    Kit::plain().input("base", "http://unset.test").test("first", read("one")).test("second", read("two"))
}

/// A project with the signed evidence of `orders` on `service`.
fn recorded(service: &Service) -> Project {
    let project = orders().project().with_identity();
    project.record(&["--var", &format!("base={}", service.url)]).mentions("Evidence: run.evidence (signed by");
    project
}
