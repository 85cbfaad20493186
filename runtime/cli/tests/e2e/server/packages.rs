//! Describing and opening stored packages.

use std::fs;

use serde_json::json;

use super::{PACKAGES, QUICK, Server, WAITING, assert_failed, compiled, text};
use crate::harness::Project;

#[test]
fn a_package_is_described_with_its_tests_inputs_and_checkpoints() {
    let manifest = "
infrastructure: {sut: {dtr: {required: true}}}
env:
  variables:
    - {id: base, uses: variable/type/string, with: {source: input, scope: sut, placeholder: 'https://…'}, returns: {value: {type: string}}}
    - {id: pin, uses: variable/type/string, secret: true, with: {source: input, scope: sut, value: hush-hush}, returns: {value: {type: string}}}";
    let project = Project::with_tests(manifest, &[("quick", QUICK), ("called", WAITING)]);
    let package = compiled(&project, &[]);
    let server = Server::start(&project, json!({}));
    let (id, broken) = (server.store(&package), server.store(b"no package"));

    let described = server.get(&format!("{PACKAGES}/{id}")).json(200);
    let tck = &described["tck"];
    assert_eq!([&described["package_id"], &tck["id"], &tck["network"]], [&id, "kit", "open"]);
    assert_eq!([&tck["tests"][1]["file"], &tck["tests"][1]["steps"][0]["phase"]], ["called.yaml", "setup"]);
    let facts = |at: usize| json!(["required", "secret", "placeholder", "default"].map(|it| &tck["inputs"][at][it]));
    assert_eq!([facts(0), facts(1)], [json!([true, false, "https://…", null]), json!([false, true, null, null])]);
    let field = json!({"name": "base_url", "needed": true, "set": false, "secret": false});
    assert_eq!(
        tck["infrastructure"],
        json!([{"binding": "sut.dtr", "required": true, "bound": false, "fields": [field]}])
    );
    assert_eq!(tck["checkpoints"][0]["step_id"], "wait");

    let described = server.get(&format!("{PACKAGES}/{broken}")).json(200);
    assert!(described["tck"].is_null() && !text(&described["error"]).is_empty());
    let page = server.get(&format!("{PACKAGES}?limit=1&offset=1"));
    assert_eq!(page.header("x-total-count"), Some("2"));
    assert_eq!(page.json(200)[0]["package_id"], id.clone().max(broken));
    assert_failed(&server.run_package(&id, json!({"skip_tests": ["absent.yaml"]})), "absent.yaml");

    server.send(&format!("DELETE {PACKAGES}/{id}"), &[], "").text(204);
    server.get(&format!("{PACKAGES}/{id}")).refuses(404, "no package");
    assert_eq!(project.files("home/.testlab/packages").len(), 1);
}

#[test]
fn an_encrypted_package_runs_only_while_its_signer_is_trusted() {
    let project = Project::with_test("", QUICK);
    for label in ["author", "server"] {
        project.testlab(&["keygen", "-l", label]).exits(0);
    }
    let package = compiled(&project, &["-c", ".keys/author", "-p", ".keys/server/encryption.pub"]);
    let server = Server::start(&project, json!({"keys_dir": ".keys/server", "trust_store_dir": "trusted"}));
    let id = server.store(&package);
    assert_failed(&server.run_package(&id, json!({})), "trust");

    project.write("trusted/author.pub", project.read(".keys/author/signing.pub"));
    assert!(server.get(PACKAGES).json(200)[0]["error"].is_string());
    let signer = &server.get(&format!("{PACKAGES}/{id}")).json(200)["signer"];
    assert_eq!([&signer["verified"], &signer["name"]], [&json!(true), &json!("author")]);
    assert_eq!(server.get(PACKAGES).json(200)[0]["tck_name"], "Kit");
    let job = server.run_package(&id, json!({}));
    assert_eq!([&job["status"], &job["package_id"], &job["package_name"]], ["COMPLETED", &id, "kit"]);

    fs::remove_file(project.path("trusted/author.pub")).unwrap();
    assert_failed(&server.run_package(&id, json!({})), "trust");
}

#[test]
fn packages_that_are_already_in_the_storage_folder_are_adopted() {
    let project = Project::with_test("", QUICK);
    let package = compiled(&project, &[]);
    let server = Server::start(&project, json!({"storage_dir": "shelf"}));
    let uploaded = server.upload("old-kit-2.0.tck", &package).json(201);
    drop(server);
    for stray in ["not-an-id/kit-1.0.tck", "00000000000a/notes.txt", "00000000000b/notes.txt"] {
        project.write(&format!("shelf/packages/{stray}"), &package);
    }
    std::os::unix::fs::symlink(project.path("kit.tck"), project.path("shelf/packages/00000000000b/kit-1.0.tck"))
        .unwrap();
    fs::rename(project.path("shelf"), project.path("moved")).unwrap();

    let id = text(&uploaded["package_id"]);
    for settings in [json!({"storage_dir": "moved"}), json!({"storage_dir": "moved", "data_dir": "new"})] {
        let server = Server::start(&project, settings);
        let listed = server.get(PACKAGES).json(200);
        assert_eq!(listed.as_array().unwrap().len(), 1, "{listed}");
        for field in ["package_id", "name", "version", "format", "size_bytes", "checksum"] {
            assert_eq!(listed[0][field], uploaded[field]);
        }
        assert_eq!(server.run_package(id, json!({}))["status"], "COMPLETED");
    }
}

#[test]
fn a_queued_job_runs_its_own_package_though_that_is_deleted() {
    let project = Project::with_test("", QUICK);
    let passing = compiled(&project, &[]);
    let failing =
        "execution: [{uses: util/generate_uuid, validate: [{uses: validate/assert/is_null, with: {input: value}}]}]";
    let failing = compiled(&Project::with_test("", failing), &[]);
    let server = Server::start(&project, json!({"max_concurrent_jobs": 1}));
    let ahead = server.start_waiting(WAITING);
    let jobs = [passing, failing].map(|package| {
        let id = server.store(&package);
        let job = server.start_package(&id, json!({}));
        server.send(&format!("DELETE {PACKAGES}/{id}"), &[], "").text(204);
        job
    });
    server.steer(&ahead, "cancel").json(200);
    assert_eq!(jobs.map(|job| server.finished(&job)["result"]["status"].take()), ["COMPLETED", "FAILED"]);
}
