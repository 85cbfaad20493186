//! The form of the events of a run, its tests and its checkpoints.

use std::sync::Arc;

use super::step::location;
use super::{Defer, Json, Kind, Object, object};
use crate::{
    Changes, CheckpointUpdate, Control, Identity, RunInfo, RunResult, StepRef, TEST_CANCELLED, TestInfo, TestResult,
    Verdict, inherited_keys,
};

pub(super) fn run_started(run: &RunInfo) -> Object<'_> {
    let tests = run.tests.iter().map(|test| {
        object!["index": test.index, "test_id": &test.id, "test_name": &test.name, "steps": test.steps, "skipped": test.skipped]
    });
    object![
        "tck_id": &run.tck_id,
        "run_id": &run.run_id,
        "tck_name": &run.tck_name,
        "tck_version": &run.tck_version,
        "network": &run.network,
        "partial": run.partial.then_some(true),
        "tests": Json::list(tests),
        "components": Json::of(&run.components),
    ]
}

pub fn identity(identity: &Identity) -> Object<'_> {
    object![
        "tck": object!["digest": identity.tck.digest.as_ref(), "signer": Json::of(&identity.tck.signer)],
        "player": object!["version": &identity.player_version],
        "replay": identity.replay.then_some(true),
        "checks": identity.checks.as_str(),
        "inputs": Object::from_iter(&identity.inputs),
        "bindings": Object::from_iter(&identity.bindings),
    ]
}

/// The data of a run's last event.
pub fn run_result(result: &RunResult) -> Object<'_> {
    object![
        "status": result.verdict.as_str(),
        "run_id": &result.run.run_id,
        "partial": result.run.partial.then_some(true),
        "refused": result.refused.then_some(true),
        "errors": result.error.as_ref().map(|message| errors("RUN_FAILED", message)),
        "inputs": result.identity.as_ref().filter(|it| !it.inputs.is_empty()).map(|it| Object::from_iter(&it.inputs)),
        "caveats": Json::of(&result.caveats),
        "criteria": (!result.criteria.is_empty()).then(|| Json::of(&result.criteria)),
        "apis": (!result.apis.is_empty()).then(|| Json::of(&result.apis)),
        "tck_name": &result.run.tck_name,
        "started_at": result.span.started_at,
        "finished_at": result.span.finished_at,
        "tests": Json::Deferred(&result.tests),
    ]
}

pub(super) fn checkpoint_updated(update: &CheckpointUpdate) -> Object<'_> {
    object![
        "index": update.index,
        "revision": update.revision,
        "cause": update.cause,
        "cause_sequence": update.cause_sequence,
        "checkpoint": Json::of(&update.checkpoint),
    ]
}

pub(super) fn test_started(test: &TestInfo) -> Object<'_> {
    object![
        "test_id": &test.id,
        "index": test.index,
        "name": &test.name,
        "covers": (!test.covers.is_empty()).then(|| Object::from_iter(&test.covers)),
        "keys": Object::from_iter(inherited_keys([&test.keys])),
    ]
}

pub(super) fn test_result(result: &TestResult) -> Object<'_> {
    let cancelled = result.verdict == Verdict::Cancelled;
    object![
        "test_id": &result.test.id,
        "duration_ms": result.span.milliseconds(),
        "assertions": Json::of(&result.assertions),
        "passed": result.assertions.passed,
        "failed": result.assertions.failed(),
        "status": result.verdict.as_str(),
        "errors": cancelled.then(|| errors(TEST_CANCELLED, "the run was stopped before the test ended")),
        "not_run": (!result.not_run.is_empty()).then(|| Json::list(result.not_run.iter().map(|step| not_run(step)))),
        "index": result.test.index,
        "name": &result.test.name,
        "dataspace_version": result.test.dataspace_version.as_ref(),
        "started_at": result.span.started_at,
        "finished_at": result.span.finished_at,
        "duration_s": result.span.seconds(),
        "steps": Json::Deferred(&result.steps),
    ]
}

fn not_run(step: &StepRef) -> Object<'_> {
    object![
        "id": step.id.as_ref(),
        "label": &step.label,
        "name": step.name.as_ref(),
        "uses": &step.uses,
        "phase": step.phase.as_str(),
        "index": step.index,
        "checks": step.declared_checks,
        "source": location(&step.source),
    ]
}

impl Defer for Vec<Arc<TestResult>> {
    fn json(&self) -> Json<'_> {
        Json::list(self.iter().map(|test| test_result(test)))
    }
}

pub(super) fn control(control: &Control, occurrence: u32) -> (Kind, Object<'_>) {
    let (kind, data) = match control {
        Control::Paused => (Kind::Paused, Object::default()),
        Control::Resumed => (Kind::Resumed, Object::default()),
        Control::Cancelling => (Kind::Cancelling, Object::default()),
        Control::Held(Changes { done, failed }) => (Kind::Held, object!["withdrawn": Json::list(done), "kept": failed]),
        Control::Restored(Changes { done, failed }) => {
            (Kind::Restored, object!["restored": Json::list(done), "lost": failed])
        }
    };
    (kind, data.followed_by(object!["occurrence": occurrence]))
}

fn errors<'a>(code: &'a str, message: &'a str) -> Json<'a> {
    Json::list([object!["code": code, "message": message, "retryable": false]])
}
