//! A run with a little of everything, played into any listeners.

use std::sync::Arc;

use jiff::Timestamp;
use serde_json::{Value, json};
use testlab_contract::{Failure, Phase, Via, code};
use testlab_events::{
    Activity, Check, Component, ComponentSource, Endpoint, Event, Exchange, Keys, Level, Listener, Recorder, Request,
    Response, RunEnd, RunInfo, Severity, StepOutcome, StepRef, TestEnd, TestInfo, fields,
};
use testlab_mask::{Masker, Source};

pub const RUN_ID: &str = "0123456789abcdef0123456789abcdef";
pub const SECRET: &str = "violet-kettle-91";
/// What a careless or hostile party might put in any text.
pub const UNRULY: &str = "</pre><script>alert(1)</script>]]>\x1b[2J\r\0\u{ffff}";

pub struct Sample {
    pub recorder: Recorder,
    tests: Vec<Arc<TestInfo>>,
    http: Arc<Component>,
    acme: Arc<Component>,
}

fn keys(keys: Value) -> Keys {
    keys.as_object().cloned().unwrap()
}

impl Sample {
    pub fn play(listeners: Vec<Box<dyn Listener>>, partial: bool) -> Recorder {
        let sample = Self::start(listeners, partial);
        sample.test(0, TestEnd::Ran, Self::good);
        sample.test(1, TestEnd::Ran, Self::bad);
        sample.test(2, TestEnd::Skipped, |_| {});
        sample.recorder.emit(Event::RunFinished(RunEnd::Ran));
        sample.recorder
    }

    /// Plays a run whose tests all pass, the first by doing what `steps` does.
    pub fn pass(listeners: Vec<Box<dyn Listener>>, steps: impl FnOnce(&Self)) -> Recorder {
        let sample = Self::start(listeners, false);
        sample.test(0, TestEnd::Ran, steps);
        (1..3).for_each(|index| sample.test(index, TestEnd::Ran, |_| {}));
        sample.recorder.emit(Event::RunFinished(RunEnd::Ran));
        sample.recorder
    }

    pub fn start(listeners: Vec<Box<dyn Listener>>, partial: bool) -> Self {
        let masker = Arc::new(Masker::new());
        masker.add(SECRET, Source::Operator);
        let test = |(index, (id, name, cac)): (usize, (&str, &str, &str))| {
            let keys = keys(json!({"cac": [format!("CX-0002:2.2:{cac}")]}));
            Arc::new(TestInfo {
                index,
                id: id.into(),
                name: name.into(),
                skipped: index == 2,
                keys,
                ..Default::default()
            })
        };
        let tests =
            [("good", "Finds a twin", "A"), ("bad", "Rejects a part 部品", "B"), ("later", "Deletes a twin", "C")];
        let component = |name: &str, source, grant: &str| {
            let digest = format!("blake2b:{}", "5a".repeat(32));
            Arc::new(Component { name: name.into(), source, digest, grants: vec![grant.into()] })
        };
        let this = Self {
            recorder: Recorder::new(masker, listeners),
            tests: tests.into_iter().enumerate().map(test).collect(),
            http: component("http", ComponentSource::BuiltIn, "http: any"),
            acme: component("acme", ComponentSource::Shipped, "http: http://sut.test"),
        };
        this.recorder.emit(Event::RunStarted(RunInfo {
            run_id: RUN_ID.into(),
            tck_id: "twins".into(),
            tck_name: "Twin registry".into(),
            tck_version: "1.2.0".into(),
            network: "strict".into(),
            components: vec![Arc::clone(&this.http), Arc::clone(&this.acme)],
            partial,
            tests: this.tests.clone(),
        }));
        this
    }

    pub fn test(&self, index: usize, end: TestEnd, steps: impl FnOnce(&Self)) {
        self.recorder.emit(Event::TestStarted(Arc::clone(&self.tests[index])));
        steps(self);
        self.recorder.emit(Event::TestFinished { test: Arc::clone(&self.tests[index]), end });
    }

    pub fn step(&self, test: usize, phase: Phase, index: usize, id: Option<&str>, uses: &str) -> StepRef {
        StepRef::new(&self.tests[test], phase, index, id, uses)
    }

    pub fn run(&self, step: StepRef, activities: Vec<Activity>, outcome: impl FnOnce(&Arc<StepRef>) -> StepOutcome) {
        let step = Arc::new(step);
        self.recorder.emit(Event::StepStarted { step: Arc::clone(&step), inputs: None });
        for activity in activities {
            self.recorder.emit(Event::Activity { step: Arc::clone(&step), activity });
        }
        self.recorder.emit(Event::StepFinished { outcome: outcome(&step), step });
    }

    pub fn call(&self, index: u32, status_code: u16, reply: Value) -> Activity {
        let request = Request {
            method: "POST".into(),
            url: "http://sut.test/shells?limit=2".into(),
            headers: fields([("Content-Type", "application/json"), ("X-Api-Key", SECRET)]),
            body: Some(Arc::new(json!({"id": "it's", "note": null}))),
        };
        let headers = fields([("Vary", "Accept"), ("Vary", "Origin")]);
        let response = Ok(Response { status_code, headers, body: Some(Arc::new(reply)), duration_ms: 12.5 });
        let (component, started_at) = (Some(Arc::clone(&self.http)), Timestamp::UNIX_EPOCH);
        Activity::Call(Arc::new(Exchange { index, component, started_at, request, response }))
    }

    fn status_check(&self, step: &Arc<StepRef>, name: &str, expected: u16, actual: u16) -> Check {
        Check {
            uses: "validate/assert".into(),
            component: None,
            field: "status_code".into(),
            assertion: "equals".into(),
            expected: json!(expected).into(),
            actual: json!(actual).into(),
            message: if expected == actual { String::new() } else { format!("expected {expected}, got {actual}") },
            ..Check::of_component(step, &self.acme, name, expected == actual)
        }
    }

    fn good(&self) {
        let action = json!({"label": "Send a twin", "recommendation": "Open the portal", "fields": [{"label": "BPN", "value": "BPNL1"}]});
        let (method, url, path) = ("POST".into(), "http://localhost:8100/hook".into(), "/hook".into());
        let listener = Endpoint { method, url, path, via: Via::Direct, offer: None, action: Some(Arc::new(action)) };
        let waiting = Activity::Waiting { listener, timeout_s: 30.0 };
        self.run(self.step(0, Phase::Setup, 0, None, "mock/wait"), vec![waiting], |_| StepOutcome::default());

        let reply: Value = serde_json::from_str(r#"{"serial": 123456789012345678901234567890, "mass": 1.50}"#).unwrap();
        let find = self.step(0, Phase::Execution, 0, Some("find"), "http/http_request");
        self.run(find, vec![self.call(1, 200, reply.clone())], |step| StepOutcome {
            output: Some(Arc::new(reply)),
            checks: vec![self.status_check(step, "is found", 200, 200)],
            ..StepOutcome::default()
        });
        let step = Arc::new(self.step(0, Phase::Execution, 1, Some("rescue"), "util/log"));
        self.recorder.emit(Event::StepSkipped { step, inputs: None });
    }

    fn bad(&self) {
        let log =
            Activity::Log { component: Arc::clone(&self.acme), level: Level::Info, text: format!("hi\n{UNRULY}") };
        let activities = vec![self.call(1, 503, json!("")), self.call(2, 200, json!(format!("{SECRET}{UNRULY}"))), log];
        let forged = keys(json!({"errors": ["forged"]}));
        let send = StepRef { keys: forged, ..self.step(1, Phase::Execution, 0, Some("send"), "acme/send") };
        self.run(send, activities, |step| {
            let inner = Arc::new(StepRef::nested(step, "steps", 0, Some("inner"), "http/http_request"));
            let own = Check::of_component(step, &self.acme, "is tidy", false);
            let own = Check { severity: Severity::Soft, message: UNRULY.into(), actual: json!(UNRULY).into(), ..own };
            let checks = vec![self.status_check(&inner, "is refused", 400, 200), own];
            StepOutcome { output: Some(Arc::new(json!("text"))), checks, ..StepOutcome::default() }
        });

        let failure = Failure::denied("add https://far.test to allow.http");
        let target = "GET https://far.test".into();
        let denied = Activity::Denied { component: Arc::clone(&self.acme), target, failure: failure.clone() };
        let clean = StepRef { declared_checks: 1, ..self.step(1, Phase::Teardown, 0, Some("clean"), "acme/clean") };
        self.run(clean, vec![denied], |_| StepOutcome { failure: Some(failure), ..StepOutcome::default() });

        let offer = json!({"asset_id": "twins", "offer_id": "o1", "offered_not_expected": ["Membership eq active"]});
        let context = json!({"expected_policies": [["Purpose eq a"]], "offers": [offer]});
        let failure = Some(Failure::sut("no offer matches").with_code(code::POLICY_MISMATCH).with_context(context));
        let pull = self.step(1, Phase::Teardown, 1, Some("pull"), "connector/consumer/pull_data_filtered_by_policy");
        self.run(pull, Vec::new(), |_| StepOutcome { failure, ..StepOutcome::default() });
    }
}
