use serde_json::json;
use testlab_events::{BODY_CHARS, Changes, Check, Choice, Component, Control, Level};
use testlab_mask::Source;

use super::*;

fn only_call(run: &Run) -> Arc<Exchange> {
    let call = |record: Record| match record.entry {
        Entry::Activity { activity: Activity::Call(call), .. } => Some(call),
        _ => None,
    };
    run.records().into_iter().find_map(call).unwrap()
}

#[test]
fn no_part_of_any_record_shows_a_secret() {
    const SECRET: &str = "violet-kettle-91";
    let run = Run::of_one(test(0, "a"));
    run.masker.add(SECRET, Source::Operator);
    let (text, value) = (|| SECRET.to_owned(), || Arc::new(json!({SECRET: [SECRET]})));
    let component = Arc::new(Component::default());
    let failure = Failure::sut(SECRET).with_code(SECRET).with_context(json!({SECRET: [SECRET]}));
    let keys = json!({"cac": [SECRET]}).as_object().cloned().unwrap();

    let step = Arc::new(StepRef { name: Some(text()), keys, ..run.step(0, 0, SECRET) });
    run.recorder.emit(Event::StepStarted { step: Arc::clone(&step), inputs: Some(value()) });
    let request = Request { method: text(), url: text(), headers: [(text(), text())].into(), body: Some(value()) };
    let exchange = Exchange { index: 1, component: None, started_at: Timestamp::MIN, request, response: Err(text()) };
    let option = Choice { id: text(), label: text(), description: Some(text()), details: value() };
    for activity in [
        Activity::Call(Arc::new(exchange)),
        Activity::Denied { component: Arc::clone(&component), target: text(), failure: failure.clone() },
        Activity::Listening(Endpoint {
            url: text(),
            path: text(),
            offer: Some(value()),
            action: Some(value()),
            ..endpoint()
        }),
        Activity::Selected { option, waited_ms: 0 },
        Activity::Log { component: Arc::clone(&component), level: Level::Info, text: text() },
        Activity::Custom { component: Arc::clone(&component), name: text(), data: value() },
    ] {
        run.act(&step, activity);
    }
    let check = Check::of_component(&step, &component, SECRET, false);
    let checks = vec![Check { expected: value().into(), actual: value().into(), message: text(), ..check }];
    run.end(&step, StepOutcome { output: Some(value()), checks, failure: Some(failure), call: None });
    let changes = Changes { done: vec![text()], failed: [(text(), text())].into() };
    run.recorder.emit(Event::Control(Control::Held(changes)));
    run.finish(RunEnd::Aborted(text()));

    assert_eq!(run.records().len(), 13);
    for record in run.records() {
        assert!(!format!("{record:?}").contains(SECRET), "{record:#?}");
    }
}

#[test]
fn a_tck_cannot_hide_where_it_called() {
    let run = Run::of_one(test(0, "a"));
    ["far.example", "DELETE", "fetch", "private"].iter().for_each(|text| run.masker.add(text, Source::Declared));
    run.act(&run.begin(run.step(0, 0, "fetch")), call(1, "https://far.example/private", json!("far.example")));

    let call = only_call(&run);
    assert_eq!((call.request.method.as_str(), call.request.url.as_str()), ("DELETE", "https://far.example/***"));
    assert_eq!(call.response.as_ref().unwrap().body.as_deref(), Some(&json!("***")));
    assert_eq!(run.story()[1], "start fetch");
}

#[test]
fn a_denied_request_shows_its_origin_and_no_secret() {
    let run = Run::of_one(test(0, "a"));
    ["far.example", "private"].iter().for_each(|text| run.masker.add(text, Source::Declared));
    let (target, failure) = ("GET https://far.example/private?token=abc".to_owned(), Failure::denied("no"));
    run.act(&run.begin(run.step(0, 0, "fetch")), Activity::Denied { component: Arc::default(), target, failure });

    let Entry::Activity { activity: Activity::Denied { target, .. }, .. } = run.records().pop().unwrap().entry else {
        panic!("no denial")
    };
    assert_eq!(target, "GET https://far.example/***?token=***");
}

#[test]
fn calls_wait_for_hidden_returns_but_a_notice_does_not() {
    let run = Run::of_one(test(0, "a"));
    let outer = run.begin(StepRef { reveals_secrets_late: true, ..run.step(0, 0, "outer") });
    let inner = run.begin(StepRef::nested(&outer, "steps", 0, Some("inner"), "acme/step"));
    run.act(&inner, call(1, "http://sut/ticket", json!({"ticket": "ticket-5521-alpha"})));
    run.end(&inner, passed());
    run.act(&outer, waiting());
    assert_eq!(run.story(), ["test a", "start outer", "activity outer"]);

    run.masker.add("ticket-5521-alpha", Source::Hidden);
    run.end(&outer, passed());
    assert_eq!(run.story()[3..], ["activity inner", "Passed outer"]);
    assert_eq!(only_call(&run).response.as_ref().unwrap().body.as_deref(), Some(&json!({"ticket": "***"})));
}

#[test]
fn a_cut_leaves_no_part_of_a_secret() {
    let run = Run::of_one(test(0, "a"));
    run.masker.add("qrstuvwxyz", Source::Operator);
    let body = format!("{}qrstuvwxyz{}", ".".repeat(BODY_CHARS - 5), "-".repeat(50));
    run.act(&run.begin(run.step(0, 0, "get")), call(1, "http://sut/", json!(body)));

    let body = only_call(&run).response.clone().unwrap().body.unwrap();
    assert_eq!(body.as_str().unwrap().trim_start_matches('.'), "***--...[truncated 48 chars]");
}

#[test]
fn a_secret_check_is_masked_whole_and_a_context_keeps_its_names() {
    let run = Run::of_one(test(0, "a"));
    let step = run.begin(run.step(0, 0, "login"));
    let check = Check::of_component(&step, &Arc::default(), "pin", false);
    let checks = vec![Check { actual: json!(12).into(), secret: true, ..check }];
    let failure = Failure::authoring("misused").with_context(json!({"credential": "edr_token"}));
    run.end(&step, StepOutcome { checks, failure: Some(failure.clone()), ..passed() });

    let Entry::StepFinished { result, .. } = run.records().pop().unwrap().entry else { panic!("no verdict") };
    assert_eq!((&*result.checks[0].expected, &*result.checks[0].actual), (&json!(null), &json!("***")));
    assert_eq!(result.failure, Some(failure));
}
