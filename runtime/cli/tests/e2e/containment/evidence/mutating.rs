//! What breaking recorded answers shows an author of their kit.

use serde_json::json;

use super::*;
use crate::harness::EVIDENCE;

fn check(name: &str, operator: &str, path: &str, value: impl Into<Value>) -> Value {
    json!({"name": name, "uses": format!("validate/field/{operator}"), "with": {"input": "body", "path": path, "value": value.into()}})
}

fn checked(mut step: Value, checks: &[Value]) -> Value {
    step["validate"] = checks.into();
    step
}

fn mutated(kit: Kit) -> (Project, Value) {
    let project = kit.project();
    project.record(&[]).mentions("Evidence:");
    let found = mutate(&project, &[]);
    (project, found)
}

#[track_caller]
fn mutate(project: &Project, arguments: &[&str]) -> Value {
    serde_json::from_str(&project.testlab(&[&["mutate", EVIDENCE, "--json"], arguments].concat()).exits(0).stdout)
        .unwrap()
}

/// The kinds of the survivors in this part.
fn surviving<'a>(found: &'a Value, part: &str) -> Vec<&'a str> {
    let all = found["survivors"].as_array().unwrap().iter();
    all.filter(|survivor| survivor["part"] == part).map(|survivor| survivor["kind"].as_str().unwrap()).collect()
}

fn idle(found: &Value) -> Vec<&str> {
    found["idle_checks"].as_array().unwrap().iter().map(|check| check["name"].as_str().unwrap()).collect()
}

#[test]
fn idle_checks_come_first_then_weak_ones_then_what_nothing_checks() {
    let service =
        Service::start(|_| Reply::json(json!({"state": "ready", "id": "P-1", "extra": {"a": 1, "b": [true]}})));
    let checks = [
        check("exact", "equals", "id", "P-1"),
        check("weak", "contains", "state", "ready"),
        check("typo", "not_equals", "staet", "lost"),
    ];
    let (project, found) =
        mutated(Kit::plain().test("main", json!({"execution": [checked(get("get", &*service.url), &checks)]})));
    assert_eq!(
        (idle(&found), surviving(&found, "/id"), surviving(&found, "/state")),
        (vec!["typo"], vec![], vec!["longer_text"])
    );
    assert_eq!(surviving(&found, "the status"), ["other_success", "refusal", "server_error"]);
    assert_eq!(found["idle_checks"][0]["source"], json!({"file": "tests/main.yaml", "line": 6}));
    let [mutants, caught, survived] = ["mutants", "caught", "survived"].map(|name| found[name].as_f64().unwrap());
    assert!(mutants == caught + survived && (found["score"].as_f64().unwrap() - 100.0 * caught / mutants).abs() < 0.1);
    assert_eq!(mutate(&project, &[]), found);

    let text = project.testlab(&["mutate", EVIDENCE, "--report", "html=m.html"]).stdout;
    let order = ["typo: `body.staet`", "/state (\"ready\"): goes on", "end the pattern with", "/extra and all in it"]
        .map(|it| text.find(it));
    assert!(order[0].is_some() && order.is_sorted(), "{text}");
    assert!(project.read("m.html").contains("goes on with &quot;-x&quot;"));
    project.testlab(&["mutate", EVIDENCE, "--min-score", "99"]).exits(1).mentions("--min-score asks for 99%");
    project.testlab(&["mutate", EVIDENCE, "--deny-idle"]).exits(1).mentions("1 check");
    assert_eq!(service.requests().len(), 1);
}

#[test]
fn a_check_that_forbids_bounds_or_picks_something_is_not_taken_for_idle() {
    let items: Vec<_> = (100..400).map(|n| json!({"id": format!("P{n}"), "n": n})).collect();
    let body = json!({"state": "ready", "count": 3, "tags": ["a"], "owner": {"id": 1}, "items": items});
    let service = Service::start(move |_| Reply::json(body.clone()).with_header("x-version", "2"));
    let of = |input: &str, operator: &str, value: Value| json!({"name": input, "uses": format!("validate/assert/{operator}"), "with": {"input": input, "value": value}});
    let checks = [
        check("forbids", "not_equals", "state", "lost"),
        check("bounds", "lt", "count", 100),
        check("lacks item", "not_contains", "tags", "secret"),
        check("lacks key", "not_has_key", "owner", "email"),
        check("by position", "equals", "items.77.n", 177),
        check("by filter", "equals", "items[id=P222].n", 222),
        of("headers.x-version", "equals", json!("2")),
        of("status_code", "not_equals", json!(418)),
        of("duration_ms", "lt", json!(600_000)),
    ];
    let (project, found) =
        mutated(Kit::plain().test("main", json!({"execution": [checked(get("get", &*service.url), &checks)]})));
    assert_eq!(idle(&found), [""; 0]);
    assert_eq!(idle(&mutate(&project, &["--per-test", "2"])), [""; 0]);
    assert!(found["mutants"].as_u64().unwrap() < 300, "{}", found["mutants"]);
}

#[test]
fn an_answer_that_leads_elsewhere_is_undecided_and_one_that_is_retried_is_caught() {
    let service = shop("ready");
    let first = returning(get("first", &*service.url), &["body.owner"]);
    let next =
        expecting(get("next", format!("{}/${{{{ execution.first.body.owner }}}}", service.url)), "state", "ready");
    let retry = step("retry", "flow/retry", json!({"steps": [next], "delay_s": 0}));
    let (_, found) = mutated(Kit::plain().test("main", json!({"execution": [first, retry]})));
    let of_step = |id: &str| {
        Vec::from_iter(
            found["survivors"].as_array().unwrap().iter().filter(|it| it["step"] == id).map(|it| &it["part"]),
        )
    };
    assert!(!of_step("first").contains(&&json!("/owner")) && !of_step("next").contains(&&json!("/state")), "{found:#}");
    assert!(found["undecided"].as_u64().unwrap() >= 3 && found["caught"].as_u64().unwrap() >= 5);
}

#[test]
fn setup_the_engines_own_answers_and_failing_tests_are_left_out() {
    let (connector, system) = (Service::start(|_| Reply::json(json!({"@id": "made", "dataset": []}))), shop("ready"));
    let at_connector =
        |id: &str, path: &str| expecting(get(id, format!("{}/management/v3/{path}", connector.url)), "@id", "made");
    let phases = json!({"setup": [expecting(get("prepare", &*system.url), "state", "ready")], "execution": [at_connector("own", "assets/a"), at_connector("catalog", "catalog/request")]});
    let failing = json!({"execution": [expecting(get("wrong", &*system.url), "state", "lost")]});
    let (_, found) =
        mutated(Kit::plain().engine_connector(&connector).test("main", phases).test("failing", failing.clone()));
    assert!(found["survivors"].as_array().unwrap().iter().all(|survivor| survivor["step"] == "catalog"), "{found:#}");
    assert_eq!(
        [&found["idle_checks"], &found["untried_checks"], &found["failing_tests"]],
        [&json!([]), &json!(2), &json!(["failing"])]
    );

    let project = Kit::plain().test("failing", failing).project();
    project.record(&[]).exits(1);
    project.testlab(&["mutate", EVIDENCE]).exits(1).mentions("no test passes");
}

#[test]
fn a_test_that_needs_an_earlier_one_is_played_after_it() {
    let service = shop("ready");
    let keep = step(
        "keep",
        "util/json_path_extract",
        json!({"input": {"a": {"b": "c"}}, "path": "a", "store_in_variable": "kept"}),
    );
    let keep = json!({"execution": [keep]});
    let take = step("take", "util/json_path_extract", json!({"input": "kept", "path": "b"}));
    let read = json!({"execution": [take, expecting(get("read", &*service.url), "state", "ready")]});
    let (project, found) = mutated(Kit::plain().test("keep", keep).test("read", read));
    assert_eq!((&found["failing_tests"], surviving(&found, "/state").len()), (&json!([]), 0));
    assert!(!surviving(&found, "/owner").is_empty());

    let few = mutate(&project, &["--only", "read.yaml", "--per-test", "3"]);
    assert_eq!(
        (few["mutants"].as_u64(), few["left_out"].as_u64()),
        (Some(3), found["mutants"].as_u64().map(|all| all - 3))
    );
    assert_eq!(mutate(&project, &["--only", "keep"])["mutants"], 0);
    project.testlab(&["mutate", EVIDENCE, "--only", "raed.yaml"]).exits(1).mentions("read.yaml");
}

#[test]
fn advice_names_a_soft_check_and_an_item_that_is_passed_over() {
    let service = Service::start(|_| Reply::json(json!({"note": "a", "items": [{"n": 1}, {"n": 2}]})));
    let mut soft = check("soft", "equals", "note", "a");
    soft["with"]["severity"] = "soft".into();
    let checks = [soft, check("first", "equals", "items.0.n", 1)];
    let (project, _) =
        mutated(Kit::plain().test("main", json!({"execution": [checked(get("get", &*service.url), &checks)]})));
    let text = project.testlab(&["mutate", EVIDENCE]).stdout;
    let advice = |part: &str| text.lines().skip_while(|line| !line.contains(part)).nth(1).unwrap_or_default().trim();
    assert!(advice("/note (").starts_with("only a soft check fails"), "{text}");
    assert!(advice("/items/*/n (2)").starts_with("only other items"), "{text}");
}

#[test]
fn two_steps_that_do_the_same_are_told_apart() {
    let service = shop("ready");
    let unnamed =
        |checks: &[Value]| json!({"uses": "http/http_request", "with": {"url": *service.url}, "validate": checks});
    let steps = [
        unnamed(&[check("first", "equals", "state", "ready")]),
        unnamed(&[check("second", "not_equals", "owner", "nobody")]),
    ];
    let (_, found) = mutated(Kit::plain().test("main", json!({"execution": steps})));
    let all = found["survivors"].as_array().unwrap().iter();
    let steps: Vec<_> = all.filter(|it| it["part"] == "/state").map(|it| it["step"].as_str().unwrap()).collect();
    assert!(!steps.is_empty() && steps.iter().all(|step| step.starts_with("main[1]")), "{steps:?}");
}

#[test]
fn a_long_loop_is_sampled() {
    let service = shop("ready");
    let round = expecting(get("each", format!("{}/${{{{ each.item }}}}", service.url)), "state", "ready");
    let all = step("all", "labs/flow/for_each", json!({"items": (0..12).collect::<Vec<_>>(), "steps": [round]}));
    let (project, found) =
        mutated(Kit::plain().manifest("extensions", json!(["labs"])).test("main", json!({"execution": [all]})));
    project.testlab(&["mutate", EVIDENCE]).mentions("the reply to GET /0, and 4 like it");
    assert_eq!(surviving(&found, "the status").len(), 3 * 5);
}

#[test]
fn an_author_accepts_survivors_in_a_file_beside_the_kit() {
    let service = shop("ready");
    let checks = [
        check("state", "equals", "state", "ready"),
        json!({"name": "no error", "uses": "validate/field/is_null", "with": {"input": "body", "path": "error"}}),
    ];
    let (project, before) =
        mutated(Kit::plain().test("main", json!({"execution": [checked(get("get", &*service.url), &checks)]})));
    let accept = |text: &str| project.write("accepted-mutants.yaml", text);
    accept(
        "- {step: get, pointer: /*, reason: free}\n- {check: no error, reason: absent}\n- {test: gone, reason: stale}",
    );
    let after = mutate(&project, &["--kit", "."]);
    assert_eq!((idle(&before), idle(&after), surviving(&after, "/owner").len()), (vec!["no error"], vec![], 0));
    assert_eq!([&after["accepted"], &after["unused_acceptances"]], [&json!(5), &json!(["item 3: stale"])]);
    assert!(after["score"].as_f64() > before["score"].as_f64());

    for (text, cause) in [
        ("- {pointer: /a}", "reason"),
        ("- {ponter: /a, reason: x}", "ponter"),
        ("a: b", "a list"),
        ("- {reason: x}", "everything"),
    ] {
        accept(text).testlab(&["mutate", EVIDENCE, "--kit", "."]).exits(1).mentions(cause);
    }
}
