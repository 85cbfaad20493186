//! What checks see of a call, and what is reported of those that never ran.

use serde_json::{Value, json};

use crate::harness::{Project, Reply, Service};

fn passes_against(service: &Service, phases: &str) {
    Project::with_test("", &phases.replace("URL", &service.url)).run(&[]).exits(0);
}

#[test]
fn stored_headers_are_found_as_the_server_spelled_them() {
    let service = Service::start(|_| Reply::json(json!({})).with_header("location", "/orders/1"));
    let phases = "execution:
  - id: place
    uses: http/http_request
    with: {url: 'URL'}
    returns: {headers: {type: object}}
    validate: [{uses: validate/assert/contains, with: {input: headers, value: Location}}]
  - uses: util/json_path_extract
    with: {input: '${{ execution.place.headers }}', path: Location}
    validate: [{uses: validate/assert/equals, with: {input: value, value: /orders/1}}]
  - uses: flow/if
    with:
      conditions: [{input: '${{ execution.place.headers }}', path: Content-Type}]
      then: [{uses: util/generate_uuid}]
    validate: [{uses: validate/assert/equals, with: {input: branch_taken, value: then}}]";
    passes_against(&service, phases);
}

#[test]
fn the_request_is_the_one_written_with_the_url_at_which_it_ended() {
    let service = Service::start(|request| match request.path.as_str() {
        "/old" => Reply::new(302, "").with_header("location", "/new").with_header("set-cookie", "a=b"),
        _ => Reply::new(200, ""),
    });
    let phases = r#"execution:
  - uses: http/http_request
    with: {method: post, url: 'URL/old', body: {a: 1}}
    validate:
      - {uses: validate/assert/equals, with: {input: request.method, value: POST}}
      - {uses: validate/assert/equals, with: {input: request.url, value: 'URL/new'}}
      - {uses: validate/assert/equals, with: {input: request.body, value: {a: 1}}}
      - {uses: validate/assert/not_has_key, with: {input: request.headers, value: Cookie}}
  - uses: http/http_request
    with: {method: POST, url: 'URL', body: '{"a":1}', headers: {Content-Type: application/json}}
    validate: [{uses: validate/assert/equals, with: {input: request.body, value: '{"a":1}'}}]"#;
    passes_against(&service, phases);
}

#[test]
fn an_object_in_a_reply_is_no_number_even_after_it_has_been_through_a_step() {
    let body = r#"{"a": {"$serde_json::private::Number": "1"}, "b": {"$serde_json::private::RawValue": "1"}}"#;
    let service = Service::start(move |_| Reply::new(200, body).with_header("content-type", "application/json"));
    let phases = "execution:
  - {id: read, uses: http/http_request, with: {url: 'URL'}, returns: {body: {type: object}}}
  - uses: util/log
    with: {value: '${{ execution.read.body }}'}
    validate:
      - {uses: validate/assert/length_equals, with: {input: value.a, value: 1}}
      - {uses: validate/assert/length_equals, with: {input: value.b, value: 1}}";
    passes_against(&service, phases);
}

#[test]
fn a_criterion_whose_check_was_kept_from_running_is_incomplete() {
    let check = |id: &str| format!("{{uses: validate/assert, with: {{input: value}}, cac: ['CX-1:v1:{id}']}}");
    let passes = |id| format!("{{uses: util/generate_uuid, validate: [{}]}}", check(id));
    let breaks = |id| format!("{{uses: util/parse_kv, with: {{input: a=1, select: b}}, validate: [{}]}}", check(id));
    let all = ["WHOLE", "BROKEN", "UNREACHED", "TEARDOWN"].map(passes).join(", ");
    let first = format!("execution: [{all}]");
    let second = format!("execution: [{}, {}]", breaks("BROKEN"), passes("UNREACHED"));
    let third = format!("execution: [{}]\nteardown: [{}]", passes("WHOLE"), breaks("TEARDOWN"));
    let project = Project::with_tests("extensions: [cac]", &[("a", &first), ("b", &second), ("c", &third)]);
    let manifest = project.read("index.yaml").replace("name: Kit", "name: Kit, standards: [{id: CX-1, version: v1}]");
    project.write("index.yaml", manifest).run(&["--report", "html=report.html"]).exits(1);

    let report = project.read("report.html");
    let coverage = |id: &str| {
        let mut rows = report.split("<tr").filter_map(|row| Some(row.split_once("</tr>")?.0));
        let row = rows.find(|row| row.contains(&format!("CX-1:v1:{id}"))).unwrap();
        if row.contains("INCOMPLETE") { "INCOMPLETE" } else { row.find("PASSED").map_or("", |_| "PASSED") }
    };
    let expected = ["PASSED", "INCOMPLETE", "INCOMPLETE", "INCOMPLETE"];
    assert_eq!(["WHOLE", "BROKEN", "UNREACHED", "TEARDOWN"].map(coverage), expected);
}

#[test]
fn validate_prints_a_document_even_for_a_missing_manifest() {
    let outcome = Project::empty().testlab(&["validate", "--json", "nope.yaml"]);
    let document: Value = serde_json::from_str(&outcome.exits(1).stdout).unwrap();
    assert!(document["valid"] == false && document["error"].as_str().unwrap().contains("nope.yaml"), "{document}");
}
