//! The trace's form of the events of a run, its tests and its checkpoints.

use testlab_events::{Changes, Control, Entry, RunInfo, RunResult, TEST_CANCELLED, TestInfo, TestResult, Verdict};

use super::json::{Json, Members, members};
use super::steps::{self, add_keys};

const LIFECYCLE: &str = "testlab/player/lifecycle";
const CHECKPOINTS: &str = "testlab/player/checkpoints";

pub struct CloudEvent<'a> {
    pub kind: &'static str,
    pub source: &'a str,
    pub scope: String,
    pub data: Json<'a>,
}

impl<'a> CloudEvent<'a> {
    pub fn of(entry: &'a Entry) -> Self {
        match entry {
            Entry::RunStarted(run) => lifecycle("tck.start", "", run_started(run)),
            Entry::CheckpointsPlanned(plan) => {
                let data = members!["kind": "checkpoints_planned", "checkpoints": Json::of(plan)];
                Self { source: CHECKPOINTS, ..lifecycle("checkpoints.planned", "checkpoints", data) }
            }
            Entry::CheckpointUpdated(update) => {
                let data = members![
                    "kind": "checkpoint_updated",
                    "index": update.index,
                    "revision": update.revision,
                    "cause": update.cause,
                    "cause_sequence": update.cause_sequence,
                    "checkpoint": Json::of(&update.checkpoint),
                ];
                let scope = format!("checkpoints/{}", update.index);
                Self { source: CHECKPOINTS, ..lifecycle("checkpoint.updated", &scope, data) }
            }
            Entry::TestStarted(test) => test_started(test),
            Entry::StepStarted { at, inputs } => steps::started(at, inputs.as_deref()),
            Entry::Activity { at, activity } => steps::activity(at, activity),
            Entry::StepFinished { at, result } => steps::finished(at, result),
            Entry::TestFinished(result) => test_finished(result),
            Entry::Control { control: change, occurrence } => control(change, *occurrence),
            Entry::RunFinished(result) => run_finished(result),
        }
    }
}

fn lifecycle<'a>(kind: &'static str, scope: &str, data: Members<'a>) -> CloudEvent<'a> {
    CloudEvent { kind, source: LIFECYCLE, scope: scope.to_owned(), data: data.into() }
}

fn run_started(run: &RunInfo) -> Members<'_> {
    members![
        "tck_id": &run.tck_id,
        "run_id": &run.run_id,
        "tck_name": &run.tck_name,
        "tck_version": &run.tck_version,
        "network": &run.network,
        "partial": run.partial.then_some(true),
        "tests": run.tests.len(),
        "components": Json::of(&run.components),
    ]
}

fn run_finished(result: &RunResult) -> CloudEvent<'_> {
    let data = members![
        "status": result.verdict.as_str(),
        "run_id": &result.run.run_id,
        "partial": result.run.partial.then_some(true),
        "refused": result.refused.then_some(true),
        "errors": result.error.as_ref().map(|message| error("RUN_FAILED", message)),
    ];
    lifecycle("tck.end", "", data)
}

fn test_started(test: &TestInfo) -> CloudEvent<'_> {
    let covers = (!test.covers.is_empty()).then(|| Json::of(&test.covers));
    let mut data = members!["test_id": &test.id, "index": test.index, "name": &test.name, "covers": covers];
    add_keys(&mut data, [&test.keys]);
    lifecycle("tck.test.start", &test.id, data)
}

fn test_finished(result: &TestResult) -> CloudEvent<'_> {
    let cancelled = result.verdict == Verdict::Cancelled;
    let data = members![
        "test_id": &result.test.id,
        "duration_ms": result.span.milliseconds(),
        "assertions": Json::of(&result.assertions),
        "passed": result.assertions.passed,
        "failed": result.assertions.failed(),
        "status": cancelled.then_some(result.verdict.as_str()),
        "errors": cancelled.then(|| error(TEST_CANCELLED, "the run was stopped before the test ended")),
    ];
    let kind = match result.verdict {
        Verdict::Passed => "tck.test.passed",
        Verdict::Skipped => "tck.test.skipped",
        Verdict::Failed | Verdict::Cancelled => "tck.test.failed",
    };
    lifecycle(kind, &result.test.id, data)
}

fn control(control: &Control, occurrence: u32) -> CloudEvent<'_> {
    let (kind, names, Changes { done, failed }) = match control {
        Control::Held(changes) => ("tck.held", ["withdrawn", "kept"], changes),
        Control::Restored(changes) => ("tck.restored", ["restored", "lost"], changes),
        Control::Paused | Control::Resumed | Control::Cancelling => unreachable!("these records have no sequence"),
    };
    let values = [Json::list(done), (!failed.is_empty()).then_some(failed).into()];
    lifecycle(kind, "", names.into_iter().zip(values).chain(members!["occurrence": occurrence]).collect())
}

fn error<'a>(code: &'a str, message: &'a str) -> Json<'a> {
    Json::list([members!["code": code, "message": message, "retryable": false]])
}
