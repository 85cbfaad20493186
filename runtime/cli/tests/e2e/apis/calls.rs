use serde_json::{Value, json};
use testlab_test_guests::surveyor;

use super::{API, MANIFEST, PARTS, RESPONSE, call, kit, kit_with, parts, passed, read, step};
use crate::harness::{EVIDENCE, Reply, Service};

#[test]
fn a_request_is_built_from_its_operation_and_a_value_stays_one_segment() {
    let service = parts();
    let steps = [
        call("list", &service, "get /parts", json!({"query": {"kind": ["gear", "a shaft"], "none": null}})),
        call("odd", &service, "getPart", json!({"path_params": {"id": "../a?b"}, "expect": "4xx"})),
        call("add", &service, "addPart", json!({"body": {"id": "P-2", "weight": 1}, "expect": "success"})),
    ];
    let outcome = kit(&[&steps]).run(&[]);

    outcome.exits(0).never_shows("exclusiveMinimum");
    assert_eq!(
        service.requests(),
        ["GET /v1/parts?kind=gear&kind=a%20shaft", "GET /v1/parts/..%2Fa%3Fb", "POST /v1/parts"]
    );
    let received = service.received();
    assert_eq!(received[0].header("accept"), Some("application/json"));
    assert_eq!(received[2].body, r#"{"id":"P-2","weight":1}"#);
    assert_eq!(outcome.step("list")["outputs"]["operation"]["id"], "listParts");
}

#[test]
fn an_invalid_request_lists_every_problem_and_is_not_sent() {
    let service = parts();
    let outcome = kit(&[
        &[call("dots", &service, "getPart", json!({"path_params": {"id": "..", "other": 1}}))],
        &[call("bodiless", &service, "addPart", json!({}))],
    ])
    .run(&[]);

    assert_eq!([outcome.error_code("dots"), outcome.error_code("bodiless")], ["API_REQUEST_INVALID"; 2]);
    assert_eq!(outcome.step("dots")["errors"][0]["context"]["problems"].as_array().unwrap().len(), 2);
    assert_eq!(service.requests(), [""; 0]);
}

#[test]
fn the_check_fails_each_departure_from_the_file_and_quotes_no_secret() {
    let service = parts();
    let ids = ["gear", "unknown", "weightless", "untagged", "page"];
    let steps = ids.map(|id| [read(id, &service)]);
    let outcome = kit(&steps.each_ref().map(|it| &it[..])).run(&[]);

    assert_eq!(ids.map(|id| passed(&outcome, id)), [true, true, false, false, false], "{}", outcome.console());
    outcome.mentions("at /weight").mentions("#/components/schemas/Part/properties/weight").never_shows("hush-4711");
    outcome.mentions("the required header `ETag` is missing").mentions("the body is text/html");
}

#[test]
fn exact_rules_assert_formats_and_do_not_take_a_documented_outage_for_a_pass() {
    let service = parts();
    let project = kit(&[&[read("undated", &service)], &[read("broken", &service)]]);
    project.run(&[]).exits(0).mentions("503 is documented, but is the server's failure");
    let exact = project.run(&["--exact"]);
    assert!(!passed(&exact, "undated") && !passed(&exact, "broken"), "{}", exact.console());
}

#[test]
fn a_status_that_is_not_expected_fails_the_call() {
    let service = parts();
    let steps = [call("gone", &service, "getPart", json!({"path_params": {"id": "x"}, "expect": 200}))];
    assert_eq!(kit(&[&steps]).run(&[]).error_code("gone"), "API_STATUS_UNEXPECTED");
}

#[test]
fn as_a_step_the_check_reads_the_last_answer_and_keeps_its_output_when_it_fails() {
    let service = parts();
    let judge = |id: &str| json!({"id": id, "uses": RESPONSE});
    let faulty = call("faulty", &service, "getPart", json!({"path_params": {"id": "weightless"}}));
    let outcome = kit(&[&[judge("early")], &[faulty, judge("late")]]).run(&[]);

    assert_eq!(outcome.error_code("early"), "API_RESPONSE_UNCHECKABLE");
    let problem = &outcome.step("late")["outputs"]["problems"][0];
    assert_eq!([&problem["pointer"], &problem["keyword"]], ["/weight", "exclusiveMinimum"]);
    assert!(!passed(&outcome, "late"));
}

#[test]
fn through_a_data_plane_the_base_path_is_cut_and_the_token_sent() {
    let service = parts();
    let with = json!({"operation": "listParts", "dataplane_url": service.url, "edr_token": "edr-4711"});
    let mut cut = step("cut", "labs/connector/dataplane/api_request", with.clone());
    cut["with"]["base_path"] = "/parts".into();
    kit(&[&[step("whole", "labs/connector/dataplane/api_request", with), cut]])
        .run(&[])
        .exits(0)
        .never_shows("edr-4711");

    assert_eq!(service.requests(), ["GET /parts", "GET /"]);
    assert_eq!(service.received()[0].header("authorization"), Some("edr-4711"));
}

#[test]
fn a_sweep_calls_reads_and_only_the_writes_that_it_is_told_to() {
    let service = parts();
    let sweep = |id, mut with: Value| {
        (with["base_url"], with["methods"]) = (service.url.clone().into(), json!(["GET", "POST"]));
        [step(id, "labs/http/api_sweep", with)]
    };
    let write = json!({"operations": ["addPart"], "include_writes": true, "bodies": {"addPart": {"weight": 1}}});
    let faulty = json!({"tags": ["reads"], "params": {"id": "weightless"}});
    let outcome = kit(&[&sweep("all", json!({})), &sweep("write", write), &sweep("faulty", faulty)]).run(&[]);

    let verdicts = |id| {
        let rows = outcome.step(id)["outputs"]["results"].as_array().unwrap();
        rows.iter().map(|row| row["verdict"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(["all", "write", "faulty"].map(verdicts), ["passed skipped skipped", "passed", "passed failed"]);
    assert_eq!(["all", "write", "faulty"].map(|id| passed(&outcome, id)), [true, true, false]);
    assert_eq!(service.requests().iter().filter(|it| it.starts_with("POST")).count(), 1);
}

#[test]
fn error_answers_are_judged_together_and_only_within_their_test() {
    let service = parts();
    let errors = |id: &str, with| json!({"id": id, "uses": "labs/validate/api_errors", "with": with});
    let wrong = json!({"operation": "addPart", "body": {}});
    let responses = json!({"responses": [{"status_code": 500, "response_body": {}, "expect": "4XX"}], "schema": {}});
    let outcome = kit(&[
        &[call("wrong", &service, "addPart", wrong), errors("leaky", json!({"format": "problem+json"}))],
        &[read("unknown", &service), errors("tidy", json!({}))],
        &[errors("given", responses)],
    ])
    .run(&[]);

    let found = |id, member: &str| {
        let problems = outcome.step(id)["outputs"]["problems"].as_array().unwrap();
        problems.iter().map(|problem| problem[member].as_str().unwrap()).collect::<Vec<_>>()
    };
    assert_eq!(found("leaky", "kind"), ["exception_class", "private_address"]);
    assert_eq!(found("given", "check"), ["client_errors"]);
    assert!(passed(&outcome, "tidy") && outcome.step("tidy")["outputs"]["checked"] == 1);
}

#[test]
fn validate_schema_takes_one_schema_of_an_api() {
    let service = parts();
    let checked = |id: &str, schema: &str| {
        let check = json!({"uses": "validate/schema", "with": {"input": "body", "api": API, "schema": schema}});
        let url = format!("{}/parts/{id}", service.url);
        [json!({"id": id, "uses": "http/http_request", "with": {"url": url}, "validate": [check]})]
    };
    let outcome = kit(&[&checked("gear", "Part"), &checked("weightless", "Part")]).run(&[]);
    assert!(passed(&outcome, "gear") && !passed(&outcome, "weightless"), "{}", outcome.console());
    kit(&[&checked("gear", "Prat")]).run(&[]).exits(1).mentions("no `Prat` under `components.schemas`");
}

#[test]
fn credentials_of_the_security_steps_are_sent_and_never_recorded() {
    let service = parts();
    let scheme = |id: &str, with, name: &str| {
        let returns = json!({name: {"type": "object", "hidden": false}});
        json!({"id": id, "uses": format!("security/{id}"), "with": with, "returns": returns})
    };
    let with = json!({"headers": "${{ execution.basic.headers }}", "query": "${{ execution.api_key.query }}"});
    let steps = [
        scheme("basic", json!({"username": "ann", "password": "pass-4711"}), "headers"),
        scheme("api_key", json!({"key": "${{ env.k }}", "name": "k", "in": "query"}), "query"),
        call("list", &service, "listParts", with),
    ];
    let input =
        "{id: k, uses: variable/type/string, with: {source: input, scope: sut}, returns: {value: {type: string}}}";
    let project = kit_with(&MANIFEST.replace("]}", &format!("], variables: [{input}]}}")), &[&steps]).with_identity();
    let outcome = project.record(&["--var", "k=key-0815"]);

    outcome.exits(0).never_shows("key-0815").never_shows("YW5uOnBhc3MtNDcxMQ");
    assert_eq!(service.requests(), ["GET /v1/parts?k=key-0815"]);
    assert_eq!(service.received()[0].header("authorization"), Some("Basic YW5uOnBhc3MtNDcxMQ=="));
    project.entries().lack(&["key-0815"]);
    project.reproduces("PASSED");
}

#[test]
fn reports_say_what_was_exercised_and_the_evidence_replays_and_mutates() {
    let service = parts();
    let sweep = step("sweep", "labs/http/api_sweep", json!({"base_url": service.url, "params": {"id": "gear"}}));
    let project = kit(&[&[read("gear", &service)], &[sweep]]).with_identity();
    let outcome = project.record(&["--report", "json=run.json", "--report", "html=run.html"]);
    outcome.exits(0).mentions("API parts: 2 of 3 operations and 2 of 5 responses");
    drop(service);

    let report: Value = serde_json::from_str(&project.read("run.json")).unwrap();
    let last = &report["apis"][0]["operations"][2];
    assert_eq!([&last["exercised"], &last["unexercised"]], [&json!(["200"]), &json!(["default"])]);
    assert!(project.read("run.html").contains("Parts &lt;b&gt;"));
    assert_eq!(project.verify(&[]).0, 0);
    project.testlab(&["mutate", EVIDENCE, "--kit", ".", "--min-score", "40", "--deny-idle"]).exits(0);
    project.write("apis/parts.yaml", super::PARTS.replace("minimum: 0", "minimum: -1"));
    assert_eq!(project.verify(&[]).0, 1);
}

#[test]
fn a_shipped_component_has_the_same_means_within_its_grant() {
    let (service, other) = (parts(), Service::ok());
    let call_all = |id, base_urls, part| {
        let mut step = step(id, "surveyor/call_all", json!({"operation": "listParts", "base_urls": base_urls}));
        let with = json!({"api": API, "pointer": "/components/schemas/Part", "input": part});
        step["validate"] = json!([{"uses": "surveyor/fits", "with": with}]);
        [step]
    };
    let allow = json!({"http": [service.url]});
    let project = kit_with(
        &format!("{MANIFEST}\ncomponents: [{{id: surveyor, source: surveyor.wasm, allow: {allow}}}]"),
        &[
            &call_all("fits", json!([service.url, service.url]), json!({"id": "a", "weight": 1})),
            &call_all("misfits", json!([service.url]), json!({"id": 4711, "weight": 1})),
            &call_all("strays", json!([service.url, other.url]), json!({})),
        ],
    );
    let outcome = project.write("components/surveyor.wasm", surveyor()).run(&["--allow", &service.url]);

    assert!(passed(&outcome, "fits") && !passed(&outcome, "misfits"), "{}", outcome.console());
    outcome.mentions("/id is a number: type").mentions("API parts: 1 of 3 operations");
    assert_eq!(outcome.error_code("strays"), "CAPABILITY_DENIED");
    assert_eq!(other.requests(), [""; 0]);
}

#[test]
fn the_check_never_falls_back_on_an_earlier_answer() {
    let service = parts();
    let check = |with: Value| json!([{"uses": RESPONSE, "with": with}]);
    let plain = json!({"url": format!("{}/v1/parts/weightless", service.url)});
    let mistyped = json!({"id": "mistyped", "uses": "http/http_request", "with": plain, "validate": check(json!({"input": "respons"}))});
    let as_step = |id| step(id, RESPONSE, json!({"operation": "getPart"}));
    let outcome = kit(&[&[read("gear", &service), as_step("own"), mistyped], &[as_step("stale")]]).run(&[]);
    assert_eq!(["own", "mistyped", "stale"].map(|id| passed(&outcome, id)), [true, false, false]);
    assert_eq!(outcome.mentions("`respons` finds nothing").error_code("stale"), "API_RESPONSE_UNCHECKABLE");
}

#[test]
fn what_is_not_json_does_not_pass_for_it() {
    let service = Service::start(|request| match request.path.as_str() {
        "/v1/parts" => Reply::new(200, "<p>Sign in</p>").with_header("content-type", "text/html"),
        _ => Reply::new(404, r#"{"title": NaN}"#).with_header("content-type", "application/problem+json"),
    });
    let list = call("list", &service, "listParts", json!({}));
    let project = kit(&[&[read("nan", &service)], &[list, step("page", RESPONSE, json!({}))]]);
    project.write("apis/parts.yaml", PARTS.replacen("{application/json:", "{'*/*':", 1));
    let outcome = project.run(&["--exact"]);
    assert!(!passed(&outcome, "nan") && !passed(&outcome, "page"));
    outcome.mentions("not the JSON that its type promises").mentions("not held against its schema");
}

#[test]
fn a_sweep_that_misses_an_operation_that_it_names_is_no_clean_pass() {
    let with = json!({"operations": ["listParts", "getPart"], "params": {"ID": "gear"}});
    let (service, mut sweep) = (parts(), step("sweep", "labs/http/api_sweep", with));
    sweep["with"]["base_url"] = format!("{}/v1", service.url).into();
    kit(&[&[sweep]]).run(&["--exact"]).exits(1).mentions("`getPart` is under `operations` and was not called");
}
