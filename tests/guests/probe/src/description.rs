use serde_json::{Map, Value, json};

use crate::bindings::exports::testlab::extension::description::Guest;
use crate::{Probe, all_steps};

/// Every step takes all of these, of any type.
const PARAMETERS: &str = "body bytes call code computed count follow headers item kind late message method ms name \
    origin passed path port position raw service soft status steps swallow text times url value";

impl Guest for Probe {
    fn describe() -> String {
        json!({
            "name": "probe",
            "summary": "Calls every import and misbehaves on request.",
            "steps": all_steps().map(|(id, _)| contract(id)).collect::<Vec<_>>(),
            "wrappers": [{ "step": "http/http_request", "params": schema("probe_proceeds probe_fails") }],
            "keys": [{ "name": "owner", "places": ["test", "step"], "schema": {}, "checked": true }],
            "reports": [{ "name": "probe" }],
        })
        .to_string()
    }
}

fn contract(id: &str) -> Value {
    let mut contract = json!({ "id": id, "params": schema(PARAMETERS), "output": {} });
    match id.split_once('/').unwrap_or_default().1 {
        "http" => {
            contract["needs"] = json!(["http"]);
            contract["parameters"] = json!({ "headers": { "handle": "headers" } });
        }
        "relay" | "send_variable" => contract["needs"] = json!(["http"]),
        "mock" | "wait" => contract["needs"] = json!(["mocks"]),
        "choose" => contract["needs"] = json!(["operator"]),
        "nested" => contract["parameters"] = json!({ "steps": { "nested": "loop" } }),
        "late" => contract["parameters"] = json!({ "late": { "late": true } }),
        "counter" => contract["output"] = json!({ "type": "integer" }),
        "clean_up" => contract["phases"] = json!(["teardown"]),
        _ => {}
    }
    contract
}

fn schema(names: &str) -> Value {
    let properties: Map<_, _> = names.split_whitespace().map(|name| (name.to_owned(), json!({}))).collect();
    json!({ "type": "object", "properties": properties, "additionalProperties": false })
}
