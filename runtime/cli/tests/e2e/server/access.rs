//! Who may use what.

use serde_json::json;

use super::client::test;
use super::{JOBS, QUICK, Server, WAITING, text};
use crate::harness::{Project, free_port};

const BEARER: (&str, &str) = ("Authorization", "Bearer open-sesame");

#[test]
fn with_a_token_every_described_route_needs_it_but_mocks_and_pages_do_not() {
    let project = Project::empty();
    let server = Server::start(&project, json!({"api_token": "open-sesame"}));
    let description = server.get("/openapi.json").json(200);
    let paths = description["paths"].as_object().unwrap();
    assert_eq!(paths.len(), 21);
    for (path, methods) in paths.iter().filter(|(path, _)| *path != "/testlab/health") {
        for method in methods.as_object().unwrap().keys() {
            let request = format!("{} {}", method.to_uppercase(), path.replace(['{', '}'], ""));
            let refused = server.send(&request, &[], "");
            assert_eq!(refused.header("www-authenticate"), Some("Bearer"), "{request}");
            refused.refuses(401, "token");
            server.send(&request, &[("Authorization", "Bearer open")], "").refuses(401, "token");
            assert_ne!(server.send(&request, &[BEARER], "").status, 401, "{request}");
        }
    }
    for path in ["/", "/testlab/health", "/testlab/ui/index.html", "/docs", "/redoc"] {
        assert_eq!(server.get(path).status, 200, "{path}");
    }

    let job = server.send(&format!("POST {JOBS}/run"), &[BEARER], test(WAITING)).json(202);
    let id = text(&job["job_id"]);
    let mut stream = server.send(&format!("GET {JOBS}/{id}/stream"), &[BEARER], "");
    stream.until("step.waiting");
    let as_a_stranger = [("Host", "lab.example"), ("Origin", "https://sut.example")];
    assert_eq!(server.send(&format!("POST /runs/{id}/done"), &as_a_stranger, "{}").status, 200);
    stream.until("job.completed");
}

#[test]
fn another_site_cannot_start_a_run_or_read_one() {
    let project = Project::empty();
    let server = Server::start(&project, json!({"allowed_hosts": ["lab.example"]}));
    let foreign: [&[(&str, &str)]; 6] = [
        &[("Origin", "https://other.example")],
        &[("Origin", "null")],
        &[("Origin", "http://localhost:1")],
        &[("Sec-Fetch-Site", "cross-site")],
        &[("Sec-Fetch-Site", "same-site")],
        &[("Host", "other.example"), ("Origin", "http://other.example"), ("Sec-Fetch-Site", "same-origin")],
    ];
    for headers in foreign {
        for request in [format!("POST {JOBS}/run"), format!("GET {JOBS}"), format!("OPTIONS {JOBS}/run")] {
            let refused = server.send(&request, headers, test(QUICK));
            assert_eq!((refused.status, refused.header("access-control-allow-origin")), (403, None), "{headers:?}");
        }
    }
    assert!(server.listed("").is_empty());

    let own = [("Host", "lab.example"), ("Origin", "https://lab.example"), ("Sec-Fetch-Site", "same-origin")];
    assert_eq!(server.send(&format!("POST {JOBS}/run"), &own, test(QUICK)).status, 202);
}

#[test]
fn the_pages_load_nothing_from_elsewhere() {
    let project = Project::empty();
    let server = Server::start(&project, json!({}));
    let page = server.get("/");
    let policy = page.header("content-security-policy").unwrap();
    assert!(policy.starts_with("default-src 'none'; script-src 'self';") && !policy.contains("unsafe"), "{policy}");
    server.get("/testlab/ui/../Cargo.toml").refuses(404, "no such file");

    let (docs, description) = (server.get("/docs").text(200), server.get("/openapi.json").text(200));
    assert!(!docs.contains("<script") && !docs.contains("src=") && !docs.contains("href=\"http"));
    let types = description.split("#/components/schemas/").skip(1).map(|rest| rest.split('"').next().unwrap());
    for name in types.chain(["TckResult", "StepResult", "cancel"]) {
        assert!(docs.contains(&format!("<section id=\"{name}\">")), "{name}");
    }
}

#[test]
fn the_docs_have_an_example_required_marks_and_every_event_of_a_stream() {
    let project = Project::empty();
    let docs = Server::start(&project, json!({})).get("/docs").text(200);
    for part in ["curl -N", "<code>waiting_for</code>", "<code>value</code> <small>required</small>", "path, required"]
    {
        assert!(docs.contains(part), "{part}");
    }
    let stream = include_str!("expected/stream.jsonl");
    let kinds: Vec<_> = stream.split(r#""kind":""#).skip(1).map(|rest| rest.split('"').next().unwrap()).collect();
    let events: Vec<_> =
        kinds.iter().filter(|kind| ["job_", "step_", "test_"].iter().any(|it| kind.starts_with(it))).collect();
    assert!(events.len() > 20);
    for kind in events {
        assert!(docs.contains(&format!("<code>{}</code>", kind.replacen('_', ".", 1))), "{kind}");
    }
}

#[test]
fn in_mock_mode_there_is_no_api() {
    let project = Project::empty();
    let server = Server::start(&project, json!({"server_mode": "mock"}));
    assert_eq!(server.get("/testlab/health").json(200)["status"], "ok");
    assert_eq!([server.get("/").status, server.post(&format!("{JOBS}/run"), test(QUICK)).status], [404, 404]);
}

#[test]
fn in_full_mode_a_run_offers_the_api_beside_its_mocks() {
    let project = Project::with_test("", WAITING);
    project.write("testlab.config.yaml", json!({"server_mode": "full", "server_port": free_port()}).to_string());
    let server = Server::of_command(&project, &["run", "index.yaml", "--yes", "--quiet"]);
    assert_eq!(server.finished(&server.start_test(QUICK))["status"], "COMPLETED");
    super::client::eventually(|| (server.post("/done", "{}").status == 200).then_some(()));
    assert!(server.exit().success());
}
