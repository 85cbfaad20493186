//! Finding jobs and packages, and polling a job's frames.

use serde_json::{Value, json};

use super::{JOBS, PACKAGES, QUICK, Server, WAITING, compiled, text};
use crate::harness::Project;

#[test]
fn packages_and_jobs_are_found_by_what_users_call_them() {
    let project = Project::with_tests("", &[("quick", QUICK), ("called", WAITING)]);
    let package = compiled(&project, &[]);
    let server = Server::start(&project, json!({}));
    let uploads = [("a.tck", &package[..]), ("notes-7.tck", b"no package"), ("download-2.tck", &package)];
    let [first, broken, last] = uploads.map(|(name, content)| server.upload(name, content).json(201));
    assert_eq!([&last["tck_name"], &last["tck_version"], &last["error"]], [&json!("Kit"), &json!("1.0"), &Value::Null]);
    assert!(broken["error"].is_string() && broken["tck_name"].is_null());
    let packages = |query: &str| server.get(&format!("{PACKAGES}?{query}")).json(200);
    assert_eq!(packages("order=newest"), json!([last, broken, first]));
    assert_eq!([packages("order=newest&search=KIT"), packages("search=%25")], [json!([last, first]), json!([])]);
    server.get(&format!("{PACKAGES}?order=new")).refuses(400, "newest");

    let waiting = server.start_package(text(&first["package_id"]), json!({}));
    server.stream(&waiting).until("step.waiting");
    let done = server.run_package(text(&last["package_id"]), json!({"skip_tests": "called.yaml"}));
    let named = json!(["tck_name", "tck_version", "package_version", "skipped_tests"].map(|field| &done[field]));
    assert_eq!(named, json!(["Kit", "1.0", "2", ["called.yaml"]]));
    assert_eq!(server.listed("waiting=true&limit=1"), [&*waiting]);
    assert_eq!(server.listed("search=Download"), [text(&done["job_id"])]);
    assert_eq!(server.listed(&format!("search={}", &waiting[..8])), [waiting]);
}

#[test]
fn a_stream_can_be_polled_and_is_204_after_its_last_frame() {
    let project = Project::empty();
    let server = Server::start(&project, json!({}));
    let id = server.start_waiting(WAITING);
    let after = |last: usize, query: &str| {
        server.send(&format!("GET {JOBS}/{id}/stream{query}"), &[("Last-Event-ID", &last.to_string())], "")
    };
    assert!(after(0, "?follow=false").any(|frame| frame.event == "step.waiting"));
    assert_eq!(after(1000, "?follow=false").text(200), "");

    server.post(&format!("/runs/{id}/done"), "{}");
    let last = server.stream(&id).last().unwrap().id;
    server.finished(&id);
    assert_eq!(after(last - 1, "").count(), 1);
    assert_eq!([after(last, "").status, after(last, "?follow=false").status], [204, 204]);
}
