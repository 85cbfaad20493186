//! How steps end, nest and keep their secrets.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::json;

use crate::harness::{Outcome, Project, Reply, Service};

fn run_against(service: &Service, manifest: &str, phases: &str) -> Outcome {
    Project::with_test(manifest, &phases.replace("URL", &service.url)).run(&[])
}

/// Answers `{"count": N, "ticket": "ticket-number-N"}`, from 1.
fn counting() -> Service {
    let calls = AtomicUsize::new(1);
    Service::start(move |_| {
        let count = calls.fetch_add(1, Ordering::Relaxed);
        Reply::json(json!({"count": count, "ticket": format!("ticket-number-{count}")}))
    })
}

#[test]
fn a_failed_setup_leaves_out_execution_and_a_failed_teardown_changes_nothing() {
    let (fails, passes) = ("uses: util/parse_kv, with: {input: a=1, select: b}", "uses: util/generate_uuid");
    let first =
        format!("setup: [{{id: s, {fails}}}]\nexecution: [{{id: e, {passes}}}]\nteardown: [{{id: t, {passes}}}]");
    let second = format!("execution: [{{id: e, {passes}}}]\nteardown: [{{id: t, {fails}}}, {{id: u, {passes}}}]");
    let outcome = Project::with_tests("", &[("a", &first), ("b", &second)]).run(&[]);

    let of_first = ["a/setup/s failed", "a/teardown/t passed", "a failed"];
    let of_second = ["b/execution/e passed", "b/teardown/t failed", "b/teardown/u passed", "b passed"];
    assert_eq!(outcome.exits(1).verdicts(), [&of_first[..], &of_second].concat());
}

#[test]
fn a_missing_return_is_blamed_on_whoever_kept_its_step_from_publishing() {
    let phases = "execution:
  - id: branch
    uses: flow/if
    with:
      conditions: [{input: 1, operator: equals, value: 2}]
      then: [{id: untaken, uses: util/generate_uuid, returns: {value: {type: string}}}]
  - {id: broken, uses: connector/provider/delete_asset, with: {asset_id: a}, returns: {status_code: {type: integer}}}
  - {id: unreached, uses: util/generate_uuid, returns: {value: {type: string}}}
teardown:
  - {id: of_untaken, uses: util/log, with: {value: '${{ execution.untaken.value }}'}}
  - {id: of_broken, uses: util/log, with: {value: '${{ execution.broken.status_code }}'}}
  - {id: of_unreached, uses: util/log, with: {value: '${{ execution.unreached.value }}'}}";
    let outcome = Project::with_test("", phases).run(&[]);

    let codes = ["of_untaken", "of_broken", "of_unreached"].map(|step| outcome.error_code(step));
    assert_eq!(codes, ["AUTHORING_ERROR", "INFRASTRUCTURE_ERROR", "INFRASTRUCTURE_ERROR"]);
}

#[test]
fn only_the_last_attempt_counts_and_every_attempt_keeps_its_hidden_return() {
    let phases = "execution:
  - id: poll
    uses: flow/retry
    with:
      max_attempts: 5
      delay_s: 0
      steps:
        - uses: http/http_request
          with: {url: 'URL'}
          returns: {body.ticket: {type: string, hidden: true}}
          validate: [{uses: validate/assert, with: {input: count, operator: equals, value: 3}}]";
    let outcome = run_against(&counting(), "", phases);

    assert_eq!(outcome.exits(0).never_shows("ticket-number").events("tck.test.step.call").len(), 3);
    assert_eq!(outcome.step("poll")["validations"].as_array().unwrap().len(), 1);
}

#[test]
fn a_hidden_return_stays_hidden_when_a_wrapper_repeats_the_step() {
    let phases = "execution:
  - uses: connector/dataplane/http_request
    with: {dataplane_url: 'URL', edr_token: plain, retry_on: [200], retry_attempts: 3, retry_delay_s: 0}
    returns: {body.ticket: {type: string, hidden: true}}";
    let outcome = run_against(&counting(), "extensions: [labs]", phases);

    assert_eq!(outcome.exits(0).never_shows("ticket-number").events("tck.test.step.call").len(), 3);
}

#[test]
fn a_deadline_covers_nested_steps_and_keeps_their_checks() {
    let phases = "execution:
  - id: bounded
    uses: flow/retry
    timeout_s: 3
    with:
      steps:
        - {uses: util/generate_uuid, validate: [{uses: validate/assert, with: {input: value}}]}
        - {uses: flow/delay, with: {seconds: 600}}";
    let outcome = Project::with_test("", phases).run(&[]);

    assert_eq!(outcome.exits(1).error_code("bounded"), "STEP_TIMEOUT");
    assert_eq!(outcome.step("bounded")["validations"][0]["outputs"]["passed"], true);
}

#[test]
fn a_schema_reference_is_fetched_once_and_a_broken_one_is_the_authors_fault() {
    let service = Service::start(|request| match request.path.as_str() {
        "/text.json" => Reply::new(200, r#"{"type": "string"}"#),
        _ => Reply::new(404, ""),
    });
    let step = |id, file| {
        let check =
            format!("{{uses: validate/schema, with: {{input: value, schema: {{items: {{$ref: 'URL/{file}'}}}}}}}}");
        format!("{{id: {id}, uses: util/log, with: {{value: [a]}}, validate: [{check}]}}")
    };
    let steps = [step("first", "text.json"), step("again", "text.json"), step("broken", "gone.json")];
    let outcome = run_against(&service, "", &format!("execution: [{}]", steps.join(", ")));

    assert_eq!(["first", "again", "broken"].map(|step| outcome.error_code(step)), ["", "", "AUTHORING_ERROR"]);
    assert_eq!(service.requests(), ["GET /text.json", "GET /gone.json"]);
}

#[test]
fn a_reply_that_never_ends_fails_its_step_at_the_limit() {
    let service = Service::start(|_| {
        let endless = futures::stream::repeat_with(|| std::io::Result::Ok(vec![b'x'; 1 << 16]));
        Reply::new(200, axum::body::Body::from_stream(endless))
    });
    let outcome = run_against(&service, "", "execution: [{id: read, uses: http/http_request, with: {url: 'URL'}}]");

    assert_eq!(outcome.exits(1).mentions("limits.reply_bytes").error_code("read"), "LIMIT_EXCEEDED");
    assert_eq!(outcome.step("read")["errors"][0]["origin"], "sut");
}

#[test]
fn a_secret_parameter_is_masked_in_a_step_that_never_runs() {
    let phases = "execution:
  - uses: security/oauth2/client_credentials
    if: failure()
    with: {token_url: 'URL', client_id: me, client_secret: never-sent-secret}
  - {uses: util/log, with: {value: {password: logged-secret-99}}}";
    run_against(&Service::ok(), "", phases).exits(0).never_shows("never-sent-secret").never_shows("logged-secret-99");
}
