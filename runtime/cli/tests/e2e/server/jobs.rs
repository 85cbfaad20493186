//! The queue, lists, streams, reports and retention.

use serde_json::json;

use super::client::{eventually, test};
use super::{JOBS, QUICK, Server, WAITING};
use crate::harness::Project;

#[test]
fn jobs_beyond_the_bound_queue_in_order_until_the_queue_is_full() {
    let project = Project::empty();
    let server = Server::start(&project, json!({"max_concurrent_jobs": 1, "max_queued_jobs": 3}));
    let running = server.start_waiting(WAITING);
    let [dropped, next, last] = [QUICK, WAITING, QUICK].map(|phases| server.start_test(phases));
    server.post(&format!("{JOBS}/run"), test(QUICK)).refuses(429, "max_queued_jobs");
    assert_eq!(server.listed("status=queued"), [&*dropped, &*next, &*last]);
    server.steer(&next, "pause").refuses(409, "QUEUED");
    server.get(&format!("{JOBS}/{next}/report")).refuses(409, "no trace");

    server.steer(&dropped, "cancel").json(200);
    assert!(server.finished(&dropped)["started_at"].is_null());
    assert_eq!(server.stream(&dropped).map(|frame| frame.event).collect::<Vec<_>>(), ["job.cancelled"]);

    server.post(&format!("/runs/{running}/done"), "{}").json(200);
    server.stream(&next).until("step.waiting");
    assert_eq!(server.job(&last)["status"], "QUEUED");
    server.post(&format!("/runs/{next}/done"), "{}").json(200);
    assert_eq!(server.finished(&last)["status"], "COMPLETED");
}

#[test]
fn a_list_is_paged_from_the_newest_job() {
    let project = Project::empty();
    let server = Server::start(&project, json!({}));
    let ids = [(); 4].map(|()| server.start_test(QUICK));
    ids.iter().for_each(|id| drop(server.finished(id)));
    assert_eq!(server.listed("limit=3"), ids[1..]);
    assert_eq!(server.listed("limit=2&offset=1"), ids[1..3]);
    assert!(server.listed("offset=4").is_empty());

    let page = server.get(&format!("{JOBS}?limit=1"));
    assert_eq!(page.header("x-total-count"), Some("4"));
    assert_eq!(page.json(200), json!([server.job(&ids[3])]));
    assert!(server.get(&format!("{JOBS}?results=false")).json(200)[0]["result"].is_null());
}

#[test]
fn a_reader_that_lags_holds_up_nothing_and_misses_nothing() {
    let project = Project::empty();
    let server = Server::start(&project, json!({}));
    let step = format!("\n  - {{uses: util/base64, with: {{input: {}}}}}", "x".repeat(10_000));
    let id = server.start_test(&format!("execution:{}", step.repeat(150)));
    let unread = server.stream(&id);
    assert_eq!(server.finished(&id)["status"], "COMPLETED");

    let frames: Vec<_> = unread.collect();
    assert!(frames.iter().map(|frame| frame.id).eq(1..=304));
    let after = |last| server.send(&format!("GET {JOBS}/{id}/stream"), &[("Last-Event-ID", last)], "");
    assert!(after("300").eq(frames[300..].iter().cloned()));
    assert_eq!([after("304").count(), after("soon").count()], [0, 304]);
}

#[test]
fn each_job_has_its_own_records_and_reports() {
    let project = Project::empty();
    let server = Server::start(&project, json!({}));
    let waiting = server.start_waiting(WAITING);
    let done = server.start_test(QUICK);
    server.finished(&done);
    let report = |id: &str, format: &str| server.get(&format!("{JOBS}/{id}/report?format={format}"));

    assert_eq!(report(&waiting, "json").json(200)["status"], "UNFINISHED");
    let json = report(&done, "json").json(200);
    assert_eq!([&json["run_id"], &json["status"]], [&done, "PASSED"]);
    assert!(report(&done, "junit").text(200).contains("<testsuites"));
    let html = report(&done, "html");
    assert_eq!(html.header("content-security-policy"), Some("sandbox"));
    assert!(html.text(200).contains(&done));
    report(&done, "pdf").refuses(400, "junit");

    let transcripts = project.files("home/.testlab/logs");
    let tells = |id: &str, step| {
        let own = transcripts.iter().find(|file| file.to_str().unwrap().contains(id)).unwrap();
        std::fs::read_to_string(own).unwrap().contains(step)
    };
    assert!(tells(&done, "util/log") && tells(&waiting, "mock/api") && !tells(&waiting, "util/log"));
}

#[test]
fn only_the_jobs_that_finished_last_are_kept_with_their_files() {
    let project = Project::empty();
    let server = Server::start(&project, json!({"job_retention": 2}));
    let long = server.start_waiting(WAITING);
    let ids = [(); 3].map(|()| {
        let id = server.start_test(QUICK);
        server.finished(&id);
        id
    });
    server.post("/done", "{}").json(200);

    eventually(|| (server.listed("") == [&*long, &*ids[2]]).then_some(()));
    server.stream(&ids[0]).refuses(404, "no job");
    let files_of = |id: &str| project.files("home").iter().filter(|file| file.to_str().unwrap().contains(id)).count();
    eventually(|| ([&long, &ids[0], &ids[1], &ids[2]].map(|id| files_of(id)) == [3, 0, 0, 3]).then_some(()));
}

#[test]
fn a_job_says_what_it_ran_and_refuses_a_replaced_schema() {
    let project = Project::with_test("env: {variables: {extra: own}}", QUICK);
    let package = super::compiled(&project, &[]);
    let server = Server::start(&project, json!({}));
    let package = server.store(&package);
    let job = server.finished(&server.start_package(&package, json!({"extra": "shown"})));
    assert_eq!(job["identity"]["tck"]["digest"].as_str().map(str::len), Some(64));
    assert_eq!((&job["caveats"][0]["names"], &job["caveats"][1]["kind"]), (&json!(["extra"]), &json!("no_checks")));
    let report = server.get(&format!("{JOBS}/{}/report?format=json", job["job_id"].as_str().unwrap())).json(200);
    assert_eq!(report["inputs"], json!({"extra": "shown"}));

    let refused = server.finished(&server.start_package(&package, json!({"schemas.part": {}})));
    assert!(
        refused["status"] == "FAILED" && refused["error"].as_str().unwrap().contains("leave out `schemas.part`"),
        "{refused}"
    );
}
