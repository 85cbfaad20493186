//! From a run's records to the frames of its job's stream.

use jiff::Timestamp;
use serde::Serialize;
use serde_json::{Value, json};
use testlab::events::{
    Activity, ComponentSource, Control, Entry, InboundCall, Record, RunInfo, StepContext, StepResult, Verdict,
};

use super::results::{self, AssertionResult, Exchange, TestResult};
use super::{Job, Status};
use crate::json_text;

pub(crate) struct Frame {
    pub event: &'static str,
    /// A JSON object, on one line.
    pub data: String,
}

/// What all frames of one record have in common.
struct Stamp<'a> {
    job_id: &'a str,
    time: Timestamp,
}

impl Frame {
    /// The frames of a record. The end of the run has none: the job's own end follows it.
    pub(super) fn all_of(job_id: &str, record: &Record) -> Vec<Self> {
        let stamp = Stamp { job_id, time: record.time };
        let frame = match &record.entry {
            Entry::RunStarted(run) => Some(stamp.run_started(run)),
            Entry::CheckpointsPlanned(plan) => Some(stamp.frame("checkpoints.planned").with("checkpoints", plan)),
            Entry::CheckpointUpdated(update) => Some(
                (stamp.frame("checkpoint.updated").with("index", update.index).with("revision", update.revision))
                    .with("cause", update.cause)
                    .with("cause_sequence", update.cause_sequence)
                    .with("checkpoint", &update.checkpoint),
            ),
            Entry::TestStarted(test) => {
                Some(stamp.frame("test.started").with("test_id", &test.id).with("index", test.index).with("attempt", 1))
            }
            Entry::StepStarted { at, inputs } => Some(
                (stamp.step("step.started", at).with("step_index", at.step.index).with("step_name", &at.step.label))
                    .with("name", &at.step.name)
                    .with("phase", at.step.phase)
                    .with("inputs", inputs),
            ),
            Entry::Activity { at, activity } => stamp.activity(at, activity),
            Entry::StepFinished { at, result } => return stamp.step_finished(at, result),
            Entry::TestFinished(result) => Some(
                (stamp.frame("test.completed").with("index", result.test.index).with("attempt", 1))
                    .with("result", TestResult::from(&**result)),
            ),
            Entry::Control { control, occurrence } => {
                stamp.control(control).map(|frame| frame.with("occurrence", occurrence))
            }
            Entry::RunFinished(_) => None,
        };
        frame.into_iter().collect()
    }

    pub(super) fn last_of(job: &Job, time: Timestamp) -> Self {
        let stamp = Stamp { job_id: &job.job_id, time };
        let frame = match job.status {
            Status::Completed => stamp.frame("job.completed"),
            Status::Cancelled => stamp.frame("job.cancelled"),
            _ => stamp.frame("job.failed").with("error", &job.error),
        };
        frame.with("status", job.status)
    }

    /// Adds a member as text, so that a large value is never copied.
    fn with(mut self, name: &'static str, value: impl Serialize) -> Self {
        self.data.pop();
        self.data.extend([",\"", name, "\":", json_text(&value).get(), "}"]);
        self
    }
}

impl Stamp<'_> {
    fn frame(&self, event: &'static str) -> Frame {
        let data = json!({"kind": event.replace('.', "_"), "job_id": self.job_id, "time": self.time});
        Frame { event, data: data.to_string() }
    }

    fn step(&self, event: &'static str, at: &StepContext) -> Frame {
        let step = &at.step;
        (self.frame(event).with("test_id", &step.test.id).with("test_index", step.test.index))
            .with("step_id", step.step_id())
            .with("step_type", &step.uses)
            .with("position", &step.position)
            .with("top_position", step.lineage().last().map(|top| &top.position))
            .with("attempt", at.attempt)
            .with("checkpoint", at.checkpoint)
    }

    fn run_started(&self, run: &RunInfo) -> Frame {
        let tests = run.tests.iter().map(|test| {
            json!({
                "index": test.index, "test_id": test.id, "test_name": test.name,
                "steps": test.steps, "skipped": test.skipped,
            })
        });
        (self.frame("job.started").with("tck_id", &run.tck_id).with("network", &run.network))
            .with("tck_name", &run.tck_name)
            .with("tests", tests.collect::<Vec<_>>())
    }

    fn activity(&self, at: &StepContext, activity: &Activity) -> Option<Frame> {
        let frame = |event| self.step(event, at);
        let timed = |event, name, seconds| frame(event).with(name, seconds).with("pauses", at.pauses);
        Some(match activity {
            Activity::Call(call) => frame("step.call").with("index", call.index).with("call", Exchange::from(&**call)),
            Activity::Denied { component, target, failure } => {
                let frame = frame("step.denied").with("component", &component.name).with("target", target);
                frame.with("code", &failure.code).with("message", &failure.message)
            }
            Activity::Listening(listener) => frame("step.listening").with("listener", listener),
            Activity::Waiting { listener, timeout_s } => {
                timed("step.waiting", "timeout_s", timeout_s).with("listener", listener)
            }
            Activity::Suspended { listener, remaining_s, waited_ms } => {
                timed("step.suspended", "remaining_s", remaining_s)
                    .with("listener", listener)
                    .with("waited_ms", waited_ms)
            }
            Activity::Received { listener, call, waited_ms } => {
                let frame = frame("step.received").with("listener", listener).with("waited_ms", waited_ms);
                frame.with("request", inbound(call, &listener.path))
            }
            Activity::Selecting { selection, timeout_s } => {
                timed("step.selecting", "timeout_s", timeout_s).with("selection", selection)
            }
            Activity::Selected { option, waited_ms } => {
                frame("step.selected").with("option", option).with("waited_ms", waited_ms)
            }
            Activity::Log { component, .. } if component.source == ComponentSource::BuiltIn => return None,
            Activity::Log { component, level, text } => {
                frame("step.log").with("component", &component.name).with("level", level).with("text", text)
            }
            Activity::Custom { component, name, data } => {
                frame("step.event").with("component", &component.name).with("name", name).with("data", data)
            }
        })
    }

    fn step_finished(&self, at: &StepContext, result: &StepResult) -> Vec<Frame> {
        let checks = result.checks.iter().enumerate().map(|(index, check)| {
            let frame = self.step("assertion.result", at).with("step_name", &at.step.label).with("index", index);
            frame.with("assertion", AssertionResult::from(check))
        });
        let event = match result.verdict {
            Verdict::Passed => "step.completed",
            Verdict::Skipped => "step.skipped",
            Verdict::Failed | Verdict::Cancelled => "step.failed",
        };
        checks.chain([self.step(event, at).with("result", results::StepResult::from(result))]).collect()
    }

    fn control(&self, control: &Control) -> Option<Frame> {
        Some(match control {
            Control::Paused => self.frame("job.paused"),
            Control::Resumed => self.frame("job.resumed"),
            Control::Held(offers) => {
                self.frame("job.held").with("withdrawn", &offers.done).with("kept", &offers.failed)
            }
            Control::Restored(offers) => {
                self.frame("job.restored").with("restored", &offers.done).with("lost", &offers.failed)
            }
            Control::Cancelling => return None,
        })
    }
}

fn inbound(call: &InboundCall, listener_path: &str) -> Value {
    json!({
        "listener_name": listener_path,
        "path": call.path,
        "method": call.method,
        "headers": call.headers,
        "query_params": call.query_params,
        "payload": call.body,
        "received_at": call.received_at,
        "timed_out": false,
        "refused": call.refused,
        "response": call.response.as_ref().map(|(status, body)| json!({"status_code": status, "body": body})),
    })
}
