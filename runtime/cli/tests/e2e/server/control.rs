//! Pausing, cancelling, choosing and running out of time.

use serde_json::json;

use super::{JOBS, Server, WAITING, steps, text, waiting_with_teardown};
use crate::harness::{Project, Reply, Service};

#[test]
fn a_pause_withdraws_offers_and_mocks_until_the_job_is_resumed() {
    let connector = Service::start(|_| Reply::json(json!({"@id": "made"})));
    let engine = json!({"management_url": format!("{}/management", connector.url), "name": "lab"});
    let project = Project::empty();
    let server = Server::start(&project, json!({"infrastructure": {"engine": {"connector": engine}}}));
    let offer = "setup:
  - uses: connector/provider/create_contract_definition
    with: {contract_definition_id: deal, asset_id: parts, access_policy_id: terms, contract_policy_id: terms}";
    let id = server.start_test(&WAITING.replace("setup:", offer));
    let (mut stream, mock) = (server.stream(&id), format!("/runs/{id}/done"));
    stream.until("step.waiting");
    let waiting = &server.job(&id)["waiting_for"];
    assert_eq!([&waiting["kind"], &waiting["step_id"], &waiting["listener"]["path"]], ["call", "wait", "/done"]);

    assert_eq!(server.steer(&id, "pause").json(200)["status"], "PAUSED");
    assert_eq!(server.listed("status=paused"), [&*id]);
    let deal = json!([format!("testlab:{id}:deal")]);
    assert_eq!(stream.until("job.held")["withdrawn"], deal);
    assert_eq!(server.post(&mock, "{}").status, 404);
    server.steer(&id, "pause").refuses(409, "PAUSED");

    assert_eq!(server.steer(&id, "resume").json(200)["status"], "RUNNING");
    assert_eq!(stream.until("job.restored")["restored"], deal);
    assert_eq!(stream.until("step.waiting")["pauses"], 1);
    assert_eq!(server.post(&mock, "{}").status, 200);

    let job = server.finished(&id);
    assert_eq!([&job["status"], &job["waiting_for"]], [&json!("COMPLETED"), &json!(null)]);
    assert_eq!(job["memory"]["events"].as_array().unwrap().len(), 5);
    let calls = connector.received();
    assert_eq!(calls.iter().map(|call| call.method.as_str()).collect::<Vec<_>>(), ["POST", "DELETE", "POST"]);
    assert_eq!(calls[0].body, calls[2].body);
}

#[test]
fn a_choice_takes_one_offered_answer_also_across_a_pause() {
    let project = Project::empty();
    let server = Server::start(&project, json!({}));
    let id = server.start_test("execution: [{id: pick, uses: flow/select, with: {options: [red, green]}}]");
    let mut stream = server.stream(&id);
    let select = |answer| server.post(&format!("{JOBS}/{id}/select"), answer);
    let asked = stream.until("step.selecting");
    assert_eq!(server.job(&id)["waiting_for"]["selection"], asked["selection"]);

    select(json!({"value": 1})).refuses(400, "value");
    select(json!({"value": ""})).refuses(400, "empty");
    select(json!({"value": "blue", "step_id": "other"})).refuses(409, "another step");
    select(json!({"value": "blue"})).refuses(400, "offered");
    server.steer(&id, "pause").json(200);
    stream.until("job.held");
    server.steer(&id, "resume").json(200);
    assert_eq!(stream.until("step.selecting")["pauses"], 1);
    select(json!({"value": "green"})).json(200);
    select(json!({"value": "red"})).refuses(409, "no open question");

    assert_eq!(stream.until("step.selected")["option"]["id"], "green");
    assert_eq!(server.finished(&id)["status"], "COMPLETED");
}

#[test]
fn cancelling_a_paused_job_ends_its_stream_and_tears_down() {
    let (service, project) = (Service::ok(), Project::empty());
    let server = Server::start(&project, json!({}));
    let id = server.start_waiting(&waiting_with_teardown(&service));
    server.steer(&id, "pause").json(200);
    server.stream(&id).until("job.held");

    assert_eq!(server.steer(&id, "cancel").json(200)["status"], "CANCELLED");
    let job = server.finished(&id);
    assert_eq!([&job["status"], &job["error"]], [&json!("CANCELLED"), &json!(null)]);
    assert_eq!(steps(&job), ["setup:hook PASSED", "wait FAILED", "teardown:clean PASSED"]);
    assert_eq!(service.requests(), ["GET /cleanup"]);
    server.steer(&id, "cancel").json(200);
    let events: Vec<_> = server.stream(&id).map(|frame| frame.event).collect();
    assert_eq!(events[events.len() - 2..], ["job.held", "job.cancelled"]);
}

#[test]
fn a_job_past_the_run_limit_has_timed_out() {
    let project = Project::empty();
    let server = Server::start(&project, json!({"limits": {"run_s": 0.5}}));
    let id = server.start_test(WAITING);
    assert_eq!(server.stream(&id).until("job.failed")["status"], "TIMED_OUT");
    assert!(text(&server.job(&id)["error"]).contains("limits.run_s"));
    assert_eq!(server.listed("status=timed_out"), [&*id]);
    assert_eq!(server.steer(&id, "cancel").json(200)["status"], "TIMED_OUT");
}
