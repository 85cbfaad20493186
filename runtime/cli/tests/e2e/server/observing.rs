//! The server's log and its metrics.

use std::fs::File;

use serde_json::Value;

use super::client::eventually;
use super::{JOBS, QUICK, Server, WAITING, add_user};
use crate::harness::Project;

#[test]
fn the_log_and_the_metrics_tell_of_jobs_refusals_and_errors_but_of_no_token() {
    let project = Project::empty();
    project.write("home/.testlab/keys/signing.pem", "not a key");
    let token = add_user(&project, "body", &["--admin"]);
    let serve = project.command(&["serve", "-p", "0", "--log-level", "debug", "--log-format", "json"]);
    let server = Server::logging_to(serve, File::create(project.path("log")).unwrap());
    let admin = server.with_token(&token);
    server.get(&format!("{JOBS}?token={token}")).refuses(401, "token");
    admin.start_waiting(WAITING);
    let done = admin.start_test(QUICK);

    let metrics = || admin.get("/testlab/metrics").text(200);
    let metrics =
        eventually(|| Some(metrics()).filter(|it| it.contains(r#"jobs_finished_total{status="COMPLETED"} 1"#)));
    let refused = r#"testlab_http_requests_total{code="401",route="/testlab/tck-execution"} 1"#;
    for line in [r#"testlab_jobs{status="WAITING"} 1"#, "testlab_job_duration_seconds_count 1", refused] {
        assert!(metrics.lines().any(|it| it == line), "{line} is not in {metrics}");
    }

    let log = project.read("log");
    let lines: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let line = |message: &str| lines.iter().find(|line| line["message"] == message).expect(message);
    assert_eq!([&line("job finished")["job"], &line("job finished")["status"]], [&*done, "COMPLETED"]);
    assert_eq!([&line("cannot write a job's evidence")["level"], &line("request")["user"]], ["ERROR", "body"]);
    assert_eq!(line("request refused")["code"], 401);
    assert!(!log.contains(&token) && !metrics.contains(&done));
}
