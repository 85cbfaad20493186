//! The evidence that a server makes of each job.

use serde_json::json;

use super::{JOBS, QUICK, Server, WAITING, compiled, text, waiting_with_teardown};
use crate::harness::{EVIDENCE, Project, Reply, Service};

fn download(server: &Server, project: &Project, id: &str) {
    server.finished(id);
    project.write(EVIDENCE, server.get(&format!("{JOBS}/{id}/evidence")).bytes());
}

#[test]
fn a_jobs_evidence_is_signed_by_the_server() {
    let check = "validate: [{uses: validate/assert/not_empty, with: {input: value}}]";
    let project =
        Project::with_test("", &format!("execution: [{{uses: util/generate_uuid, {check}}}]")).with_identity();
    let package = compiled(&project, &[]);
    let server = Server::start(&project, json!({}));
    let package = server.store(&package);
    let job = server.run_package(&package, json!({}));
    download(&server, &project, text(&job["job_id"]));
    let (code, found) = project.verify(&[]);
    assert_eq!(code, 0, "{found:#}");
}

#[test]
fn a_pause_in_a_wait_and_in_a_choice_is_reproduced_as_a_caveat() {
    let connector = Service::start(|_| Reply::json(json!({"@id": "made"})));
    let engine = json!({"management_url": format!("{}/management", connector.url), "name": "lab"});
    let project = Project::empty();
    let server = Server::start(&project, json!({"infrastructure": {"engine": {"connector": engine}}}));
    let offer = "setup:
  - uses: connector/provider/create_contract_definition
    with: {contract_definition_id: deal, asset_id: parts, access_policy_id: terms, contract_policy_id: terms}";
    let pick = "\n  - {id: pick, uses: flow/select, with: {options: [red, green]}}";
    let id = server.start_test(&(WAITING.replace("setup:", offer) + pick));
    let mut stream = server.stream(&id);
    let mut pause_at = |event| {
        stream.until(event);
        server.steer(&id, "pause").json(200);
        stream.until("job.held");
        server.steer(&id, "resume").json(200);
        stream.until(event);
    };
    pause_at("step.waiting");
    server.get(&format!("{JOBS}/{id}/evidence")).refuses(409, "no evidence yet");
    assert_eq!(server.post(&format!("/runs/{id}/done"), "{}").status, 200);
    pause_at("step.selecting");
    server.post(&format!("{JOBS}/{id}/select"), json!({"value": "green"})).json(200);

    download(&server, &project, &id);
    assert_eq!(project.reproduces("PASSED")["caveats"][0]["kind"], "paused");
    assert_eq!(connector.requests().len(), 5);
}

#[test]
fn a_job_that_is_cancelled_in_a_pause_is_reproduced() {
    let (service, project) = (Service::ok(), Project::empty());
    let server = Server::start(&project, json!({}));
    let id = server.start_waiting(&waiting_with_teardown(&service));
    server.steer(&id, "pause").json(200);
    server.stream(&id).until("job.held");
    server.steer(&id, "cancel").json(200);
    download(&server, &project, &id);
    project.reproduces("CANCELLED");
}

#[test]
fn a_job_keeps_its_verdict_if_no_evidence_can_be_made() {
    let project = Project::empty();
    project.write("home/.testlab/keys/signing.pem", "not a key");
    let server = Server::start(&project, json!({}));
    let id = server.start_test(QUICK);
    assert_eq!(server.finished(&id)["status"], "COMPLETED");
    server.get(&format!("{JOBS}/{id}/evidence")).refuses(409, "transcript");
    server.get(&format!("{JOBS}/{}/evidence", "0".repeat(32))).refuses(404, "job");
}
