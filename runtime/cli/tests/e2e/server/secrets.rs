//! Inputs with plain names, which only their use shows to be secret.

use std::fs;

use serde_json::{Value, json};

use super::{JOBS, QUICK, Server, assert_failed, compiled};
use crate::harness::{Project, Reply, Service};

fn variable(id: &str, with: Value) -> Value {
    json!({"id": id, "uses": "variable/type/string", "with": with, "returns": {"value": {"type": "string"}}})
}

fn input(id: &str) -> Value {
    variable(id, json!({"source": "input", "scope": "sut"}))
}

fn stored(project: &Project) -> String {
    project.files("home").iter().map(|file| String::from_utf8_lossy(&fs::read(file).unwrap()).into_owned()).collect()
}

#[test]
fn an_input_that_is_used_as_a_credential_is_never_stored() {
    let service = Service::ok();
    let names = ["client", "edc", "wrapped", "encoded", "header", "query", "member", "short"];
    let mut variables: Vec<Value> = names.into_iter().chain(["note"]).map(input).collect();
    variables.push(variable("outer", json!({"value": "${{ env.wrapped }}"})));
    let auth = json!({"type": "api_key", "api_key_header": "x-k", "api_key": "${{ env.edc }}"});
    let finder =
        json!({"name": "s", "uses": "service/discovery_service", "with": {"base_url": service.url, "auth": auth}});
    let sign_in = |secret: &str| {
        let with = json!({"token_url": service.url, "client_id": "c", "client_secret": secret});
        json!({"uses": "security/oauth2/client_credentials", "with": with})
    };
    let request = json!({
        "url": format!("{}/?api_key=${{{{ env.query }}}}&n=${{{{ env.note }}}}", service.url),
        "headers": {"Authorization": "Basic ${{ execution.encode.value }}", "X-Session": "${{ env.header }}"},
        "body": {"user": {"password": "${{ env.member }}"}},
    });
    let steps = json!([
        {"uses": "util/log", "with": {"value": names.map(|name| format!("${{{{ env.{name} }}}}"))}},
        {"id": "encode", "uses": "util/base64", "with": {"input": "me:${{ env.encoded }}"}, "returns": {"value": {"type": "string"}}},
        {"uses": "flow/select", "with": {"options": ["on", "off"]}},
        sign_in("${{ env.client }}"), sign_in("${{ env.outer }}"), sign_in("${{ env.short }}"),
        {"uses": "http/http_request", "with": request},
    ]);
    let manifest = format!("env: {}", json!({"variables": variables, "services": [finder]}));
    let project = Project::with_test(&manifest, &format!("execution: {steps}"));
    let package = compiled(&project, &[]);
    let server = Server::start(&project, json!({}));
    let package = server.store(&package);
    let mut inputs: Value = names.iter().map(|name| (*name, format!("hush-{name}-1"))).collect();
    let mut shown: Value = names.iter().map(|name| (*name, "***")).collect();
    inputs["short"] = json!("q7");
    inputs["misspelt"] = json!("hush-misspelt");
    assert_failed(&server.run_package(&package, inputs.clone()), "note");

    inputs.as_object_mut().unwrap().remove("misspelt");
    (inputs["note"], shown["note"]) = (json!("plain words"), json!("plain words"));
    let [ended, killed] = [(); 2].map(|()| server.start_package(&package, inputs.clone()));
    for id in [&ended, &killed] {
        server.stream(id).until("step.selecting");
        assert_eq!(server.job(id)["runtime_vars"], shown);
    }
    server.steer(&ended, "cancel").json(200);
    assert_eq!(server.finished(&ended)["runtime_vars"], shown);
    drop(server);

    let stored = stored(&project);
    assert!(stored.contains("plain words"));
    assert_eq!(stored.find("hush-").map(|at| &stored[at..at + 12]), None);
}

#[test]
fn an_input_that_only_a_later_step_shows_to_be_secret_is_not_stored_before() {
    let service = Service::start(|_| Reply::json(json!({"access_token": "hush-handed-back"})));
    let steps = json!([
        {"id": "ask", "uses": "flow/select", "with": {"options": ["on", "off"]}},
        {"uses": "http/http_request", "with": {"url": service.url}},
    ]);
    let manifest = format!("env: {}", json!({"variables": [input("ticket")]}));
    let project = Project::with_test(&manifest, &format!("execution: {steps}"));
    let package = compiled(&project, &[]);
    let server = Server::start(&project, json!({}));
    let id = server.start_package(&server.store(&package), json!({"ticket": "hush-handed-back"}));
    server.stream(&id).until("step.selecting");
    assert!(!stored(&project).contains("hush-"));

    server.post(&format!("{JOBS}/{id}/select"), json!({"value": "on"})).json(200);
    assert_eq!(server.finished(&id)["runtime_vars"], json!({"ticket": "***"}));
    assert!(!stored(&project).contains("hush-"));
}

#[test]
fn a_password_in_an_object_that_is_given_as_text_is_never_stored() {
    let object = |id: &str| {
        let (with, returns) = (json!({"source": "input", "scope": "sut"}), json!({"value": {"type": "object"}}));
        json!({"id": id, "uses": "variable/type/object", "with": with, "returns": returns})
    };
    let project =
        Project::with_test(&format!("env: {}", json!({"variables": (["json", "yaml", "plain"].map(object))})), QUICK);
    let package = compiled(&project, &[]);
    let server = Server::start(&project, json!({}));
    let inputs = json!({"json": r#"{"password": "hush1"}"#, "yaml": "{user: me, password: hush2}", "plain": "a: 1 # password: hush3", "misspelt": "pwd: hush4"});
    let job = server.run_package(&server.store(&package), inputs);
    let shown = json!({"json": r#"{"password":"***"}"#, "yaml": r#"{"user":"me","password":"***"}"#, "plain": r#"{"a":1}"#, "misspelt": r#"{"pwd":"***"}"#});
    assert_eq!(job["runtime_vars"], shown);
    assert!(!stored(&project).contains("hush"));
}
