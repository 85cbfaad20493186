//! The trace, the stream and the result of one job with every kind of event, against what clients rely on.
//!
//! `UPDATE_EXPECTED=1` rewrites the files in `expected/`. A member may be added to them, and none may change or go.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use testlab_test_guests::probe;

use super::{Server, compiled};
use crate::harness::{Project, Reply, Service};

const MANIFEST: &str = "
extensions: [cac]
metadata: {name: Kit, version: '1.0', standards: [{id: CX-1, version: v1}]}
components: [{id: probe, source: probe.wasm}]";

const EVERYTHING: &str = "
cac: ['CX-1:v1:TEST']
setup:
  - {id: hook, uses: mock/api, with: {path: /done, public: true}, returns: {mock: {type: object}}}
  - {uses: util/log, with: {value: for the console alone}}
execution:
  - id: read
    name: Reads a part
    uses: http/http_request
    with: {url: 'SERVICE/parts?size=2', method: POST, body: {note: null, größe: 1.50}}
    cac: ['CX-1:v1:STEP']
    validate:
      - {uses: validate/assert/equals, name: is found, with: {input: status_code, value: 200}, cac: ['CX-1:v1:CHECK']}
      - {uses: validate/assert/equals, with: {input: body.id, value: other, severity: soft}}
  - {id: log, uses: probe/log, with: {text: hello}, owner: Ada}
  - {id: event, uses: probe/event, with: {name: seen, text: '{\"a\": [null]}'}}
  - {id: check, uses: probe/check, with: {name: is tidy, passed: true, message: all well, value: 1}}
  - {id: unwanted, uses: util/generate_uuid, if: \"steps.log.outcome == 'failure'\"}
  - {id: wait, uses: mock/wait/http_request, with: {mock: '${{ setup.hook.mock }}', timeout_s: 600}}
  - {id: pick, uses: flow/select, with: {options: [red, green]}}
  - id: poll
    uses: flow/retry
    with:
      max_attempts: 2
      delay_s: 0
      steps:
        - {id: inner, uses: http/http_request, with: {url: SERVICE}, validate: [{uses: validate/assert/is_null, with: {input: body}}]}
teardown:
  - {id: denied, uses: probe/variable, with: {name: env.unset}}
  - {id: down, uses: http/http_request, with: {url: CLOSED}}";

#[test]
fn every_kind_of_event_keeps_its_members() {
    let service = Service::start(|_| Reply::json(json!({"id": "P-1", "mass": null})));
    // Bound and not listening, so it refuses connections and no other test can take its port.
    let deaf = tokio::net::TcpSocket::new_v4().unwrap();
    deaf.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let closed = format!("http://{}", deaf.local_addr().unwrap());
    let phases = EVERYTHING.replace("SERVICE", &service.url).replace("CLOSED", &closed);
    let project = Project::with_tests(MANIFEST, &[("main", &phases), ("later", "execution: []")]);
    let package = compiled(project.write("components/probe.wasm", probe()), &[]);
    let server = Server::start(&project, json!({"allow": [service.url, closed]}));
    let id = server.start_package(&server.store(&package), json!({"skip_tests": ["later.yaml"]}));

    let mut stream = server.stream(&id);
    stream.until("step.waiting");
    server.steer(&id, "pause").json(200);
    stream.until("job.held");
    server.steer(&id, "resume").json(200);
    stream.until("step.waiting");
    server.post(&format!("/runs/{id}/done?by=sut"), r#"{"state": "done"}"#).json(200);
    stream.until("step.selecting");
    server.post(&format!("{}/{id}/select", super::JOBS), json!({"value": "green"})).json(200);
    let result = server.finished(&id)["result"].take();

    let frames: Vec<Value> = server.stream(&id).map(|frame| sorted(frame.data)).collect();
    let ends = frames.iter().filter(|frame| frame["kind"] == "test_completed").map(|frame| frame["result"].clone());
    assert_eq!(sorted(result["tests"].clone()), Value::from_iter(ends));
    let trace = project.files("").into_iter().find(|file| file.extension().is_some_and(|end| end == "jsonl"));
    let trace = fs::read_to_string(trace.unwrap()).unwrap();

    let own_port = format!(":{}", server.port);
    let names = [(&*service.url, "SERVICE"), (&*closed, "CLOSED"), (&*id, "RUN"), (&*own_port, ":PORT")];
    assert_expected("stream.jsonl", frames, &names);
    assert_expected("trace.jsonl", trace.lines().map(|line| serde_json::from_str(line).unwrap()).collect(), &names);
    let mut head = result;
    head["tests"] = json!([]);
    assert_expected("result.jsonl", vec![head], &names);
}

fn sorted(mut value: Value) -> Value {
    value.sort_all_objects();
    value
}

fn assert_expected(file: &str, mut lines: Vec<Value>, names: &[(&str, &str)]) {
    lines.iter_mut().for_each(|line| steady("", line));
    let text: String = lines.iter().map(|line| format!("{line}\n")).collect();
    let text = names.iter().fold(text, |text, (value, name)| text.replace(value, name));
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/e2e/server/expected").join(file);
    if std::env::var_os("UPDATE_EXPECTED").is_some() {
        fs::write(&path, &text).unwrap();
    }
    let expected = fs::read_to_string(path).unwrap();
    text.lines().zip(expected.lines()).for_each(|(line, expected)| assert_eq!(line, expected, "in {file}"));
    assert_eq!(text.lines().count(), expected.lines().count(), "in {file}");
}

/// Blanks what differs between runs, and keeps its type.
fn steady(name: &str, value: &mut Value) {
    match value {
        Value::Object(members) => members.iter_mut().for_each(|(name, member)| steady(name, member)),
        Value::Array(items) => items.iter_mut().for_each(|item| steady(name, item)),
        Value::Number(_) if name.ends_with("_ms") || name.ends_with("_s") => *value = json!(0),
        Value::String(text) if name.ends_with("_at") || ["time", "date", "digest"].contains(&name) => text.clear(),
        // An event's id ends in a hash of its data.
        Value::String(text) if name == "id" && text.starts_with("kit/") => text.truncate(text.rfind('/').unwrap()),
        _ => {}
    }
}
