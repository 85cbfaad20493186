//! An author's edits, played on recorded replies.

use serde_json::json;

use super::*;
use crate::harness::{EVIDENCE, Outcome};

fn replay(project: &Project, edited: Kit) -> Outcome {
    let edited = edited.project();
    project.testlab(&["replay", EVIDENCE, "--kit", edited.path("").to_str().unwrap()])
}

#[test]
fn its_records_say_that_it_is_a_replay() {
    let project = recorded(&shop("lost"));
    let outcome = project.testlab(&["replay", EVIDENCE, "--only", "second", "--report", "json=report.json"]);
    assert_eq!(outcome.exits(1).mentions("REPLAY").verdicts(), ["second/execution/get failed", "second failed"]);
    assert_eq!(outcome.events("tck.start")[0]["replay"], true);
    let report: Value = serde_json::from_str(&project.read("report.json")).unwrap();
    assert_eq!([&report["caveats"][0]["kind"], &report["caveats"][1]["kind"]], ["partial", "replay"]);
}

#[test]
fn requests_are_answered_by_what_they_ask_and_repeated_ones_in_order() {
    let count = std::sync::atomic::AtomicUsize::new(0);
    let service =
        Service::start(move |_| Reply::json(json!({"n": count.fetch_add(1, std::sync::atomic::Ordering::SeqCst)})));
    let ask = |id: &str, path: &str, n: usize| expecting(get(id, format!("{}/{path}", service.url)), "n", n);
    let kit = |steps: &[Value]| Kit::plain().test("main", json!({"execution": steps}));
    let project = kit(&[ask("a", "same", 0), ask("b", "other", 1), ask("c", "same", 2)]).project();
    project.record(&[]).exits(0);

    replay(&project, kit(&[ask("x", "other", 1), ask("y", "same", 0), ask("z", "same", 2)])).exits(0);
    replay(&project, kit(&[ask("x", "other", 1), ask("y", "other", 1)])).fails("y", "NOT_RECORDED", "no further reply");
    replay(&project, kit(&[ask("x", "othre", 1)])).fails(
        "x",
        "NOT_RECORDED",
        &format!("The nearest is the reply to GET {}/other", service.url),
    );
    let retried = step("retry", "flow/retry", json!({"steps": [ask("x", "new", 0)], "max_attempts": 5}));
    let outcome = replay(&project, kit(&[retried]));
    assert_eq!(outcome.fails("retry", "NOT_RECORDED", "/new").events("tck.test.step.call").len(), 1);
}

#[test]
fn an_added_step_changes_no_other_steps_random_values_or_times() {
    let (uuid, now) = (|id| step(id, "util/generate_uuid", json!({})), |id| step(id, "labs/util/now", json!({})));
    let kit = |steps: &[Value]| {
        Kit::plain().manifest("extensions", json!(["labs"])).test("main", json!({"execution": steps}))
    };
    let project = kit(&[uuid("own_id"), now("time")]).project();
    let run = project.record(&[]);
    run.exits(0);
    let longer = [
        now("new_time"),
        uuid("new_id"),
        step("rest", "flow/delay", json!({"seconds": 3600})),
        uuid("own_id"),
        now("time"),
    ];
    let [first, second] = [(); 2].map(|()| replay(&project, kit(&longer)));
    assert_eq!([first.output("own_id"), first.output("time")], [run.output("own_id"), run.output("time")]);
    assert_eq!(first.output("new_id"), second.output("new_id"));
    assert_ne!(first.output("new_id"), first.output("own_id"));
}

#[test]
fn a_wait_or_a_choice_that_was_not_recorded_fails_its_step() {
    let pick = |options: Value| Kit::plain().step("pick", "flow/select", json!({"options": options}));
    let project = pick(json!(["red", "green"])).project();
    project.record(&["--choose", "pick=green"]).exits(0);
    assert_eq!(replay(&project, pick(json!(["green", "blue"]))).output("pick")["value"], "green");
    replay(&project, pick(json!(["red", "blue"]))).fails("pick", "NOT_RECORDED", "`green`");

    let hook =
        json!({"id": "hook", "uses": "mock/api", "with": {"path": "/done"}, "returns": {"mock": {"type": "object"}}});
    let wait = step("wait", "mock/wait/http_request", json!({"mock": "${{ execution.hook.mock }}"}));
    replay(&project, Kit::plain().test("pick", json!({"execution": [hook, wait]}))).fails(
        "wait",
        "NOT_RECORDED",
        "/done",
    );
}

#[test]
fn watching_replays_after_each_edit_and_outlives_a_broken_one() {
    let project = recorded(&shop("lost"));
    let running =
        project.start(&mut project.command(&["replay", EVIDENCE, "--kit", ".", "--watch", "--only", "first"]));
    running.until_logged("Watching");
    let test = project.read("tests/first.yaml");
    project.write("tests/first.yaml", "kind: [");
    std::thread::sleep(std::time::Duration::from_millis(600));
    project.write("tests/first.yaml", test.replace("ready", "lost"));
    running.until_traced("tck.test.passed");
}
