//! The frames of a job's event stream, which are made from each record's [`Form`].

use jiff::Timestamp;
use testlab::events::form::{Form, Json, Kind, Object, object};
use testlab::events::{Record, Verdict};

use super::results::{AssertionResult, Criteria, Exchange, StepResult, TestResult};
use super::{Job, Status};
use crate::json_text;

pub(crate) struct Frame {
    pub event: &'static str,
    /// A JSON object, on one line.
    pub data: String,
}

impl Frame {
    pub fn all_of(job_id: &str, record: &Record, criteria: &Criteria) -> Vec<Self> {
        let Form { kind, step, data } = Form::of(&record.entry);
        // The log lines of built-in steps are for the console alone.
        let is_shown = kind != Kind::Log || record.sequence.is_some();
        let Some(event) = event_of(kind).filter(|_| is_shown) else { return Vec::new() };
        let Some(step) = step else {
            return vec![Self::new(event, job_id, record.time, of_run(kind, data, criteria))];
        };
        let head = step.clone().without(&["phase", "label", "pauses"]).renamed("uses", "step_type");
        let frame = |event, data| Self::new(event, job_id, record.time, head.clone().followed_by(data));

        let mut frames = Vec::new();
        if let Kind::StepFinished(_) = kind {
            let checks = data.get("validations").into_items().into_iter().filter_map(Json::into_object);
            frames.extend(checks.enumerate().map(|(index, check)| {
                let assertion = AssertionResult::of(&check, criteria);
                frame(
                    "assertion.result",
                    object!["step_name": step.get("label"), "index": index, "assertion": assertion],
                )
            }));
        }
        frames.push(frame(event, of_step(kind, &step, data, criteria)));
        frames
    }

    pub fn last_of(job: &Job, time: Timestamp) -> Self {
        let (event, data) = match job.status {
            Status::Completed => ("job.completed", object!["caveats": Json::of(&job.caveats)]),
            Status::Cancelled => ("job.cancelled", Object::default()),
            _ => ("job.failed", object!["error": job.error.as_ref(), "caveats": Json::of(&job.caveats)]),
        };
        Self::new(event, &job.job_id, time, data.followed_by(object!["status": Json::of(&job.status)]))
    }

    fn new(event: &'static str, job_id: &str, time: Timestamp, data: Object) -> Self {
        let data = object!["kind": event.replace('.', "_"), "job_id": job_id, "time": time].followed_by(data);
        Self { event, data: Box::<str>::from(json_text(&data)).into() }
    }
}

/// The end of the run has no frame, since the job's own end follows it.
fn event_of(kind: Kind) -> Option<&'static str> {
    Some(match kind {
        Kind::RunStarted => "job.started",
        Kind::CheckpointsPlanned => "checkpoints.planned",
        Kind::CheckpointUpdated => "checkpoint.updated",
        Kind::TestStarted => "test.started",
        Kind::StepStarted => "step.started",
        Kind::Call => "step.call",
        Kind::Denied => "step.denied",
        Kind::Listening => "step.listening",
        Kind::Waiting => "step.waiting",
        Kind::Suspended => "step.suspended",
        Kind::Received => "step.received",
        Kind::Selecting => "step.selecting",
        Kind::Selected => "step.selected",
        Kind::Log => "step.log",
        Kind::Custom => "step.event",
        Kind::StepFinished(Verdict::Passed) => "step.completed",
        Kind::StepFinished(Verdict::Skipped) => "step.skipped",
        Kind::StepFinished(Verdict::Failed | Verdict::Cancelled) => "step.failed",
        Kind::TestFinished(_) => "test.completed",
        Kind::Paused => "job.paused",
        Kind::Resumed => "job.resumed",
        Kind::Held => "job.held",
        Kind::Restored => "job.restored",
        Kind::Cancelling | Kind::RunFinished => return None,
    })
}

fn of_run<'a>(kind: Kind, data: Object<'a>, criteria: &Criteria) -> Object<'a> {
    match kind {
        Kind::RunStarted => data.without(&["run_id", "tck_version", "partial", "components"]),
        Kind::TestStarted => data.without(&["name", "covers", "keys"]).followed_by(object!["attempt": 1u32]),
        Kind::TestFinished(_) => {
            object!["index": data.get("index"), "attempt": 1u32, "result": TestResult::of(&data, criteria)]
        }
        _ => data,
    }
}

fn of_step<'a>(kind: Kind, step: &Object<'a>, mut data: Object<'a>, criteria: &Criteria) -> Object<'a> {
    let by_name = |data: Object<'a>| {
        let name = data.get("component.name");
        data.map("component", |_| name)
    };
    match kind {
        Kind::StepStarted => data.without(&["step_id"]).renamed("index", "step_index").renamed("label", "step_name"),
        Kind::Call => object!["index": data.get("index"), "call": Exchange::of(&data, criteria)],
        Kind::Denied => {
            let cause = object!["code": data.get("errors.0.code"), "message": data.get("errors.0.message")];
            by_name(data).without(&["errors"]).followed_by(cause)
        }
        Kind::Waiting | Kind::Suspended | Kind::Selecting => data.followed_by(object!["pauses": step.get("pauses")]),
        Kind::Received => {
            let sent = data.take("request").into_object().unwrap_or_default().renamed("body", "payload");
            let request = object!["listener_name": data.get("listener.path")].followed_by(sent).followed_by(object![
                "received_at": data.take("received_at"),
                "timed_out": false,
                "refused": data.take("refused"),
                "response": data.take("response"),
            ]);
            data.followed_by(object!["request": request])
        }
        Kind::Selected => data.without(&["value"]),
        Kind::Log => by_name(data),
        Kind::Custom => by_name(data).renamed("payload", "data"),
        Kind::StepFinished(_) => object!["result": StepResult::of(&data, criteria)],
        _ => data,
    }
}
