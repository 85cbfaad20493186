//! The recorder, as a player and a listener use it.

mod checkpoints;
mod masking;
mod order;
mod results;

use std::io;
use std::sync::Arc;

use jiff::Timestamp;
use parking_lot::Mutex;
use serde_json::Value;
use testlab_contract::{Failure, Phase, Via};
use testlab_events::{
    Activity, Endpoint, Entry, Event, Exchange, Listener, Record, Recorder, Request, Response, RunEnd, RunInfo,
    RunResult, StepOutcome, StepRef, TestEnd, TestInfo,
};
use testlab_mask::Masker;

#[derive(Clone, Default)]
struct Tape {
    records: Arc<Mutex<Vec<Record>>>,
    previews: Arc<Mutex<Vec<Record>>>,
    wants_details: bool,
}

impl Listener for Tape {
    fn record(&mut self, record: &Record) -> io::Result<()> {
        self.records.lock().push(record.clone());
        Ok(())
    }

    fn preview(&mut self, record: &Record) {
        self.previews.lock().push(record.clone());
    }

    fn wants_details(&self) -> bool {
        self.wants_details
    }
}

struct Run {
    masker: Arc<Masker>,
    recorder: Recorder,
    tape: Tape,
    tests: Vec<Arc<TestInfo>>,
}

fn test(index: usize, id: &str) -> TestInfo {
    TestInfo { index, id: id.to_owned(), name: id.to_uppercase(), ..TestInfo::default() }
}

impl Run {
    /// A run whose only test has started.
    fn of_one(test: TestInfo) -> Self {
        let run = Self::start(vec![test], Vec::new(), Tape::default());
        run.start_test(0);
        run
    }

    fn start(tests: Vec<TestInfo>, mut listeners: Vec<Box<dyn Listener>>, tape: Tape) -> Self {
        let (masker, tests) = (Arc::new(Masker::new()), tests.into_iter().map(Arc::new).collect::<Vec<_>>());
        listeners.push(Box::new(tape.clone()));
        let recorder = Recorder::new(Arc::clone(&masker), listeners);
        recorder.emit(Event::RunStarted(RunInfo { tests: tests.clone(), ..RunInfo::default() }));
        Self { masker, recorder, tape, tests }
    }

    fn start_test(&self, test: usize) {
        self.recorder.emit(Event::TestStarted(Arc::clone(&self.tests[test])));
    }

    fn finish_test(&self, test: usize, end: TestEnd) {
        self.recorder.emit(Event::TestFinished { test: Arc::clone(&self.tests[test]), end });
    }

    fn step(&self, test: usize, index: usize, id: &str) -> StepRef {
        StepRef::new(&self.tests[test], Phase::Execution, index, Some(id), "acme/step")
    }

    fn begin(&self, step: StepRef) -> Arc<StepRef> {
        let step = Arc::new(step);
        self.recorder.emit(Event::StepStarted { step: Arc::clone(&step), inputs: None });
        step
    }

    fn act(&self, step: &Arc<StepRef>, activity: Activity) {
        self.recorder.emit(Event::Activity { step: Arc::clone(step), activity });
    }

    fn end(&self, step: &Arc<StepRef>, outcome: StepOutcome) {
        self.recorder.emit(Event::StepFinished { step: Arc::clone(step), outcome });
    }

    fn finish(&self, end: RunEnd) -> Arc<RunResult> {
        self.recorder.emit(Event::RunFinished(end));
        self.recorder.result().unwrap()
    }

    fn records(&self) -> Vec<Record> {
        self.tape.records.lock().clone()
    }

    /// A few words for each record after the run's start.
    fn story(&self) -> Vec<String> {
        self.records()[1..].iter().map(|record| describe(&record.entry)).collect()
    }
}

fn describe(entry: &Entry) -> String {
    match entry {
        Entry::RunStarted(_) => "run".to_owned(),
        Entry::CheckpointsPlanned(plan) => format!("plan {:?}", plan.iter().map(|it| it.state).collect::<Vec<_>>()),
        Entry::CheckpointUpdated(update) => format!("#{} {:?}", update.index, update.checkpoint.state),
        Entry::TestStarted(test) => format!("test {}", test.id),
        Entry::StepStarted { at, .. } => format!("start {}", at.step.step_id()),
        Entry::Activity { at, .. } => format!("activity {}", at.step.step_id()),
        Entry::StepFinished { at, result } => format!("{:?} {}", result.verdict, at.step.step_id()),
        Entry::TestFinished(result) => format!("{:?} test {}", result.verdict, result.test.id),
        Entry::Control { control, occurrence } => format!("{control:?} {occurrence}"),
        Entry::RunFinished(result) => format!("{:?} run", result.verdict),
    }
}

fn passed() -> StepOutcome {
    StepOutcome::default()
}

fn failed() -> StepOutcome {
    StepOutcome { failure: Some(Failure::sut("no")), ..StepOutcome::default() }
}

fn call(index: u32, url: &str, reply: Value) -> Activity {
    Activity::Call(Arc::new(Exchange {
        index,
        component: None,
        started_at: Timestamp::UNIX_EPOCH,
        request: Request { method: "DELETE".to_owned(), url: url.to_owned(), ..Request::default() },
        response: Ok(Response { status_code: 200, body: Some(Arc::new(reply)), ..Response::default() }),
    }))
}

fn endpoint() -> Endpoint {
    let (method, url, path) = ("POST".to_owned(), "http://localhost/hook".to_owned(), "/hook".to_owned());
    Endpoint { method, url, path, via: Via::Direct, offer: None, action: None }
}

fn waiting() -> Activity {
    Activity::Waiting { listener: endpoint(), timeout_s: 5.0 }
}
