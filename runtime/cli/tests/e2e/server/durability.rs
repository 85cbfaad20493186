//! What a server leaves to the next one.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use rustix::process::{Resource, Rlimit, Signal, prlimit};
use serde_json::json;

use super::client::eventually;
use super::{
    JOBS, PACKAGES, QUICK, Server, WAITING, add_user, assert_failed, compiled, steps, text, waiting_with_teardown,
};
use crate::harness::{Project, Service};

const DATABASE: &str = "home/.testlab/data/server.sqlite";
const ENDLESS_TEARDOWN: &str = "\nteardown: [{uses: flow/delay, with: {seconds: 500}}]";

#[test]
fn after_a_kill_finished_jobs_are_whole_and_the_others_have_failed() {
    let project = Project::with_test("", QUICK);
    let (package, settings) = (compiled(&project, &[]), json!({"max_concurrent_jobs": 2}));
    let server = Server::start(&project, settings.clone());
    let package = server.store(&package);
    let done = server.start_package(&package, json!({}));
    let (frames, job): (Vec<_>, _) = (server.stream(&done).collect(), server.job(&done));
    let running = server.start_waiting(WAITING);
    let tearing_down = server.start_waiting(&format!("{WAITING}{ENDLESS_TEARDOWN}"));
    server.steer(&tearing_down, "cancel").json(200);
    server.stream(&tearing_down).until("job.cancelled");
    let (queued, packages) = (server.start_test(QUICK), server.get(PACKAGES).json(200));
    server.signal(Signal::KILL);
    server.exit();

    let server = Server::start(&project, settings);
    assert_eq!((server.stream(&done).collect::<Vec<_>>(), server.job(&done)), (frames, job));
    for id in [&running, &queued] {
        assert_failed(&server.job(id), "stopped abruptly");
        let frames: Vec<_> = server.stream(id).collect();
        assert!(frames.iter().map(|frame| frame.id).eq(1..=frames.len()));
        assert_eq!(frames.last().unwrap().data["error"], server.job(id)["error"]);
    }
    let frames: Vec<_> = server.stream(&running).collect();
    let [started, last_alive] =
        [0, frames.len() - 2].map(|at| text(&frames[at].data["time"]).parse::<jiff::Timestamp>().unwrap());
    assert_eq!(server.job(&running)["total_duration_s"], last_alive.duration_since(started).as_secs_f64());
    server.stream(&running).until("step.waiting");
    let cancelled = server.finished(&tearing_down);
    assert!(cancelled["status"] == "CANCELLED" && text(&cancelled["error"]).contains("teardown"), "{cancelled}");
    assert_eq!(server.stream(&tearing_down).last().unwrap().event, "job.cancelled");
    assert_eq!(server.get(PACKAGES).json(200), packages);
    assert_eq!(server.run_package(&package, json!({}))["status"], "COMPLETED");
}

#[test]
fn sigterm_lets_jobs_tear_down() {
    let (service, project) = (Service::ok(), Project::empty());
    let server = Server::start(&project, json!({"max_concurrent_jobs": 1}));
    let running = server.start_waiting(&waiting_with_teardown(&service));
    let (queued, stream) = (server.start_test(QUICK), server.stream(&running));
    server.signal(Signal::TERM);
    assert_eq!(stream.last().unwrap().event, "job.failed");
    assert!(server.exit().success());
    assert_eq!(service.requests(), ["GET /cleanup"]);

    let server = Server::start(&project, json!({}));
    [&running, &queued].iter().for_each(|id| assert_failed(&server.job(id), "shut down"));
    assert_eq!(steps(&server.job(&running)), ["setup:hook PASSED", "wait FAILED", "teardown:clean PASSED"]);
    assert!(server.job(&queued)["started_at"].is_null());
}

#[test]
fn a_stopping_server_takes_no_job_and_a_second_signal_ends_it() {
    let project = Project::empty();
    let server = Server::start(&project, json!({}));
    let id = server.start_waiting(&format!("{WAITING}{ENDLESS_TEARDOWN}"));
    server.signal(Signal::TERM);
    server.stream(&id).until("step.failed");
    server.post("/testlab/tck-execution/run", super::client::test(QUICK)).refuses(503, "shutting down");
    server.signal(Signal::INT);
    assert_eq!(server.exit().code(), Some(1));
}

#[test]
fn a_second_server_on_the_same_data_is_refused_and_harms_nothing() {
    let project = Project::empty();
    let server = Server::start(&project, json!({}));
    let id = server.start_waiting(WAITING);
    project.testlab(&["serve", "-p", "0"]).exits(1).mentions("another testlab server");
    project.testlab(&["serve", "-p", &server.port.to_string()]).exits(1).mentions("cannot listen");
    server.post("/done", "{}").json(200);
    assert_eq!(server.finished(&id)["status"], "COMPLETED");
}

#[test]
fn no_secret_reaches_the_disk_whatever_becomes_of_its_job() {
    let service = Service::ok();
    let variable = "{id: pin, uses: variable/type/string, secret: true, with: {source: input, scope: sut}, \
                    returns: {value: {type: string}}}";
    let request = json!({"method": "POST", "url": service.url, "body": ["${{ env.pin }}", "${{ env.password }}"]});
    let named = variable.replace("pin", "password").replace("secret: true, ", "");
    let manifest = format!("env: {{variables: [{variable}, {named}]}}");
    let project = Project::with_test(&manifest, &format!("execution: [{{uses: http/http_request, with: {request}}}]"));
    let package = compiled(&project, &[]);
    let server = Server::start(&project, json!({"max_concurrent_jobs": 1}));
    let (package, broken) = (server.store(&package), server.store(b"no package"));
    let inputs = json!({
        "pin": "hush-declared", "password": "hush-named", "infrastructure.engine.connector.api_key": "hush-bound",
        "nested": {"client_secret": "hush-nested"}, "note": "has hush-declared in it", "count": 2.5,
    });

    let job = server.run_package(&package, inputs.clone());
    assert_eq!(job["status"], "COMPLETED", "{job}");
    assert_eq!(service.received()[0].body.matches("hush-").count(), 2);
    let shown = &job["runtime_vars"];
    assert_eq!([&shown["pin"], &shown["note"], &shown["count"]], [&json!("***"), &json!("has *** in it"), &json!(2.5)]);
    assert_eq!(server.run_package(&broken, inputs.clone())["status"], "FAILED");
    server.start_waiting(WAITING);
    assert_eq!(server.job(&server.start_package(&package, inputs))["runtime_vars"]["pin"], "***");
    drop(server);

    for file in project.files("home") {
        assert!(!String::from_utf8_lossy(&fs::read(&file).unwrap()).contains("hush-"), "{}", file.display());
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o077, 0, "{}", file.display());
    }
}

fn with_database(sql: &str) -> Project {
    let project = Project::empty();
    project.write(DATABASE, "");
    rusqlite::Connection::open(project.path(DATABASE)).unwrap().execute_batch(sql).unwrap();
    project
}

/// The fixture is what the first release wrote. It is never edited.
#[test]
fn a_database_of_version_1_opens() {
    let project = with_database(include_str!("version-1.sql"));
    let server = Server::start(&project, json!({}));
    let [done, interrupted]: [String; 2] = server.listed("").try_into().unwrap();
    assert_eq!(steps(&server.job(&done)), ["say PASSED"]);
    assert_eq!(server.stream(&done).last().map(|frame| (frame.id, frame.event)), Some((6, "job.completed".into())));
    assert_failed(&server.job(&interrupted), "stopped abruptly");
    assert_eq!(server.get(PACKAGES).json(200)[0]["name"], "kit");
    let new = server.start_test(QUICK);
    eventually(|| (server.listed("status=completed") == [&*done, &*new]).then_some(()));
}

#[test]
fn users_can_be_added_to_a_database_of_version_1_whose_jobs_stay_the_administrators() {
    let project = with_database(include_str!("version-1.sql"));
    let all_rows = |table: &str| {
        let database = rusqlite::Connection::open(project.path(DATABASE)).unwrap();
        database.query_one(&format!("SELECT group_concat({table}"), [], |row| row.get::<_, String>(0)).unwrap()
    };
    let stored = || ["id || status || record) FROM jobs", "result) FROM results", "data) FROM frames"].map(all_rows);
    let before = stored();
    let [admin, participant] = [add_user(&project, "body", &["--admin"]), add_user(&project, "acme", &[])];
    assert_eq!(stored(), before);

    let server = Server::start(&project, json!({}));
    let jobs = server.with_token(&admin).listed("");
    assert_eq!(steps(&server.with_token(&admin).job(&jobs[0])), ["say PASSED"]);
    assert!(server.with_token(&participant).listed("").is_empty());
    server.with_token(&participant).stream(&jobs[0]).refuses(404, "no job");
}

#[test]
fn a_database_of_a_later_release_is_refused() {
    let project = with_database("PRAGMA user_version = 99");
    project.testlab(&["serve", "-p", "0"]).exits(1).mentions("version 99").mentions("upgrade testlab");
}

#[test]
fn a_job_whose_frames_cannot_be_stored_fails_alone() {
    let refusing = "CREATE TRIGGER refusing BEFORE INSERT ON frames WHEN NEW.data LIKE '%\"step_id\":\"doomed\"%'
                    BEGIN SELECT RAISE(ABORT, 'no room'); END";
    let project = with_database(&format!("{}{refusing}", include_str!("version-1.sql")));
    let server = Server::start(&project, json!({}));
    let [doomed, spared] = [&QUICK.replace("say", "doomed"), QUICK].map(|phases| server.start_test(phases));
    assert_failed(&server.finished(&doomed), "no room");
    assert_eq!(server.stream(&doomed).last().unwrap().event, "job.failed");
    assert_eq!(server.finished(&spared)["status"], "COMPLETED");
}

/// A limit of 0 on the size of files stands in for the full disk.
#[cfg(target_os = "linux")]
#[test]
fn after_a_full_disk_the_queue_takes_jobs_again_and_lists_those_that_failed() {
    let project = Project::empty();
    project.write("testlab.config.yaml", json!({"max_concurrent_jobs": 1, "max_queued_jobs": 1}).to_string());
    let (serve, mut shell) = (project.command(&[]), Command::new("/bin/sh"));
    shell.args(["-c", "trap '' XFSZ; exec \"$0\" serve -p 0"]).arg(serve.get_program()).stdout(Stdio::piped());
    shell
        .env_clear()
        .envs(serve.get_envs().filter_map(|(name, value)| Some((name, value?))))
        .current_dir(project.path(""));
    let server = Server::of(shell);
    let jobs = [server.start_waiting(WAITING), server.start_test(QUICK)];

    let full = Rlimit { current: Some(0), maximum: None };
    let room = prlimit(Some(server.pid()), Resource::Fsize, full).unwrap();
    server.post(&format!("/runs/{}/done", jobs[0]), "{}");
    jobs.iter().for_each(|job| assert_failed(&server.finished(job), "has room"));
    prlimit(Some(server.pid()), Resource::Fsize, room).unwrap();

    eventually(|| (server.listed("status=FAILED") == jobs).then_some(()));
    assert_eq!(server.stream(&jobs[1]).last().unwrap().event, "job.failed");
    eventually(|| (server.post(&format!("{JOBS}/run"), super::client::test(QUICK)).status == 202).then_some(()));
}

#[test]
fn a_large_result_is_read_whole_from_the_job_the_list_and_the_stream() {
    let (project, long) = (Project::empty(), "ü".repeat(300_000));
    let server = Server::start(&project, json!({}));
    let id = server.start_test(&format!("execution: [{{uses: util/log, with: {{value: {long}}}}}]"));
    let job = server.finished(&id);
    assert_eq!(job["result"]["tests"][0]["execution"][0]["output"], long);
    assert_eq!(server.get(JOBS).json(200), json!([job]));
    assert!(server.stream(&id).any(|frame| frame.data.to_string().contains(&long)));
}
