//! `testlab users`, and what a token opens.

use serde_json::json;

use super::{JOBS, Server, WAITING, add_user, compiled};
use crate::harness::Project;

const ME: &str = "/testlab/me";

#[test]
fn a_running_server_follows_each_change_of_its_users() {
    let project = Project::with_test("", WAITING);
    let package = compiled(&project, &[]);
    let server = Server::start(&project, json!({}));
    let package = server.store(&package);
    assert_eq!(server.get(ME).json(200), json!({"name": null, "admin": true, "origins": []}));

    let token = add_user(&project, "acme", &["--allow", "https://EDC.acme.example"]);
    let acme = server.with_token(&token);
    server.get(JOBS).refuses(401, "token");
    project.testlab(&["users", "allow", "ACME", "http://127.0.0.1:9"]).exits(0);
    project.testlab(&["users", "allow", "acme", "--remove", "https://edc.acme.example:443"]).exits(0);
    assert_eq!(acme.get(ME).json(200), json!({"name": "acme", "admin": false, "origins": ["http://127.0.0.1:9"]}));
    project.testlab(&["users", "list"]).exits(0).mentions("acme").never_shows(&token);
    let holds_token = |file: &_| String::from_utf8_lossy(&std::fs::read(file).unwrap()).contains(&token[4..]);
    assert!(!project.files("home").iter().any(holds_token));

    let job = acme.start_package(&package, json!({}));
    let mut stream = acme.stream(&job);
    stream.until("step.waiting");
    project.testlab(&["users", "remove", "acme"]).exits(0).mentions("no user is left");
    acme.get(JOBS).refuses(401, "token");
    server.post(&format!("/runs/{job}/done"), "{}");
    assert!(stream.all(|frame| frame.event != "step.received"));
    assert_eq!(server.finished(&job)["participant"], "acme");
}

#[test]
fn the_servers_own_token_stays_an_administrators() {
    let project = Project::empty();
    let server = Server::start(&project, json!({"api_token": "öffne dich"}));
    let body = add_user(&project, "body", &["--admin"]);
    for token in ["öffne dich", &body] {
        assert_eq!(server.with_token(token).get(ME).json(200)["admin"], true);
    }
    server.with_token(&format!("{body}0")).get(ME).refuses(401, "token");
}

#[test]
fn a_slip_is_named_and_changes_nothing() {
    let project = Project::empty();
    project.testlab(&["users", "add", "acme"]).exits(0).mentions("--admin").mentions("will not be signed");
    let slips: [(&[&str], &str); 7] = [
        (&["add", "Acme"], "already"),
        (&["add", "Acme GmbH"], "letters, digits"),
        (&["add", "bolt", "--allow", "https://"], "write it like"),
        (&["add", "body", "--admin", "--allow", "https://a.example"], "administrator has no list"),
        (&["allow", "acne", "https://a.example"], "no user"),
        (&["allow", "acme", "--remove", "https://a.example"], "not listed"),
        (&["remove", "acne"], "no user"),
    ];
    for (arguments, cause) in slips {
        project.testlab(&[&["users"], arguments].concat()).exits(1).mentions(cause);
    }
    let listed = project.command(&["users", "list", "--json"]).output().unwrap().stdout;
    let listed: Vec<serde_json::Value> = serde_json::from_slice(&listed).unwrap();
    assert_eq!((listed.len(), &listed[0]["origins"]), (1, &json!([])));
}
