//! Requests that are malformed, too large or never end.

use std::io::Write;

use serde_json::json;

use super::client::{FORM, Response, eventually, form, test};
use super::{JOBS, PACKAGES, QUICK, Server, text};
use crate::harness::Project;

const STORE: &str = "home/.testlab/packages";

#[test]
fn malformed_and_oversized_requests_are_refused_and_leave_nothing() {
    let project = Project::empty();
    let server = Server::start(&project, json!({"max_upload_bytes": 1000}));
    let (run, upload) = (format!("{JOBS}/run"), format!("POST {PACKAGES}"));
    let deep = format!(r#"{{"runtime_vars": {{"a": {}}}}}"#, "[".repeat(100_000));
    for body in ["", "{", r#"["a", null, null]"#, r#"{"package_id": 7}"#, r#"{"runtime_vars": "x"}"#, &deep] {
        server.post("/testlab/run/package", body).refuses(400, "must be JSON");
    }
    for path in [&run, "/testlab/compile", "/testlab/run/package"] {
        server.post(path, "#".repeat(3 << 20)).refuses(413, "bytes");
    }
    server.send(&format!("POST {run}"), &[], [0xff, 0, 0x80]).refuses(400, "not valid");
    server.post(&run, "kind: poem").refuses(422, "kind");
    let manifest = "kind: tck\nsyntax: v1-alpha\nid: kit\nmetadata: {name: Kit, version: '1.0'}\n";
    server.post(&run, manifest).refuses(422, "package");
    server.post(&run, format!("{manifest}tests: [{{id: a.yaml}}]")).refuses(422, "package");

    server.upload("big-1.tck", &[0; 1001]).refuses(413, "max_upload_bytes");
    server.upload("big-1.tck", &vec![0; 3 << 20]).refuses(413, "max_upload_bytes");
    server.upload("../up-1.tck", b"x").refuses(400, "slash");
    server.send(&upload, &[FORM], &form("cut-1.tck", &[0; 500])[..400]).refuses(400, "malformed");
    server.send(&upload, &[FORM], "--cut-here--\r\n").refuses(422, "no file");
    server.post(PACKAGES, "{}").refuses(422, "no file");

    for query in ["limit=0", "limit=1001", "limit=x", "offset=-1"] {
        server.get(&format!("{JOBS}?{query}")).refuses(400, query.split('=').next().unwrap());
    }
    server.get(&format!("{JOBS}/%ff")).refuses(404, "no job");
    server.send(&format!("PUT {PACKAGES}"), &[], "").refuses(405, "method");
    assert!(server.listed("").is_empty() && project.files(STORE).is_empty());
    assert_eq!(server.upload("fits.tck", &[0; 1000]).json(201)["version"], "1.0");
}

#[test]
fn a_stalled_body_times_out_while_others_are_served() {
    let project = Project::empty();
    let server = Server::start(&project, json!({}));
    let silent = server.begin(&format!("POST {JOBS}/run"), &[], 100);
    let mut half_sent = server.begin(&format!("POST {PACKAGES}"), &[FORM], 100_000);
    half_sent.write_all(&form("slow-1.tck", &[0; 5000])[..4000]).unwrap();
    eventually(|| project.files(STORE).pop());

    assert_eq!(server.finished(&server.start_test(QUICK))["status"], "COMPLETED");
    Response::read(silent).refuses(408, "stalled");
    Response::read(half_sent).refuses(408, "stalled");
    assert!(project.files(STORE).is_empty());
}

#[test]
fn a_path_must_resolve_inside_the_package_store() {
    let project = Project::empty();
    let server = Server::start(&project, json!({}));
    let stored = server.upload("kit-1.tck", b"any bytes").json(201);
    let (folder, _) = text(&stored["file_path"]).rsplit_once('/').unwrap();
    project.write("outside.tck", "x");
    std::os::unix::fs::symlink(project.path("outside.tck"), format!("{folder}/link.tck")).unwrap();

    let run = |path: &str| server.post("/testlab/run/package", json!({"path": path}));
    for path in ["outside.tck", "absent.tck", &format!("{folder}/link.tck"), &format!("{folder}/../../x.tck")] {
        run(path).refuses(403, "package store");
    }
    run(&format!("{folder}/absent.tck")).refuses(404, "no package");
    run(&format!("{folder}/kit.zip")).refuses(400, ".tck");
    assert_eq!(run(text(&stored["file_path"])).status, 202);
}

#[test]
fn a_server_that_demands_signatures_runs_no_posted_test() {
    let project = Project::empty();
    let server = Server::start(&project, json!({"require_signature": true}));
    server.post(&format!("{JOBS}/run"), test(QUICK)).refuses(403, "require_signature");
}
