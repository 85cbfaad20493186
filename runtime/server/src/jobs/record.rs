//! A job as clients see it. This is also its stored form, so a new field needs a default.

use jiff::Timestamp;
use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;
use serde_json::{Map, Value};
use testlab::events::{Caveat, Endpoint, Selection};
use utoipa::ToSchema;

use super::Frame;
use super::results::TckResult;
use crate::packages::Label;

/// A job in a wait or a choice is `RUNNING`; `WAITING` is never set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub(crate) enum Status {
    #[default]
    Queued,
    Running,
    Waiting,
    Paused,
    Completed,
    Failed,
    Cancelled,
    TimedOut,
}

/// One run of a TCK.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub(crate) struct Job {
    /// 32 hex digits, which are also the id of its run.
    pub job_id: String,
    pub status: Status,
    /// The TCK's id, if its package opens; for posted YAML, its name.
    pub tck_id: Option<String>,
    pub tck_name: Option<String>,
    pub tck_version: Option<String>,
    pub package_id: Option<String>,
    /// From the package's file name, as is `package_version`.
    pub package_name: Option<String>,
    pub package_version: Option<String>,
    /// Whose job it is; null for an administrator's.
    pub participant: Option<String>,
    /// The files of the tests that it skips. Null until its inputs have been read.
    pub skipped_tests: Option<Vec<String>>,
    /// As sent, with secrets masked. All are masked in a job that is queued, was refused or was lost in a crash.
    #[schema(value_type = Object)]
    pub runtime_vars: Box<RawValue>,
    #[schema(value_type = String, format = DateTime)]
    pub created_at: Timestamp,
    #[schema(value_type = Option<String>, format = DateTime)]
    pub started_at: Option<Timestamp>,
    /// For a cancelled job, when its teardown ended.
    #[schema(value_type = Option<String>, format = DateTime)]
    pub finished_at: Option<Timestamp>,
    /// For a job that was lost in a crash, until its last event.
    pub total_duration_s: Option<f64>,
    /// The name of the latest test.
    pub current_test: Option<String>,
    /// The label of the latest setup or execution step.
    pub current_step: Option<String>,
    /// The latest wait or choice that is open.
    #[serde(default, deserialize_with = "long_over")]
    pub waiting_for: Option<WaitingFor>,
    /// Null until the job has finished, and for one that was refused.
    #[schema(value_type = Option<TckResult>)]
    pub result: Option<Box<RawValue>>,
    /// Why it failed.
    pub error: Option<String>,
    /// `{tck: {digest, signer}, player: {version}, checks, bindings}`, once its run has started. Its inputs are
    /// `runtime_vars`.
    #[schema(value_type = Option<Object>)]
    pub identity: Option<Box<RawValue>>,
    /// `{kind, names, text}` for each thing that keeps a pass from being a clean one. Null until its run has ended.
    #[schema(value_type = Option<Vec<Object>>)]
    pub caveats: Option<Vec<Caveat>>,
    pub memory: Memory,
}

/// What a stored job was waiting for.
fn long_over<'de, D: Deserializer<'de>>(stored: D) -> Result<Option<WaitingFor>, D::Error> {
    IgnoredAny::deserialize(stored).map(|_| None)
}

/// A wait or a choice.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub(crate) struct WaitingFor {
    /// `call` or `choice`.
    pub kind: &'static str,
    pub test_id: String,
    pub step_id: String,
    /// The time that was left at `since`.
    pub timeout_s: f64,
    #[schema(value_type = String, format = DateTime)]
    pub since: Timestamp,
    /// For a call: `{method, url, path, via, offer, action}`.
    #[schema(value_type = Option<Object>)]
    pub listener: Option<Endpoint>,
    /// For a choice: `{presentation, options, action}`.
    #[schema(value_type = Option<Object>)]
    pub selection: Option<Selection>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub(crate) struct Memory {
    /// Always empty.
    #[schema(value_type = Object)]
    state: Map<String, Value>,
    /// One for each change of status.
    events: Vec<StatusChange>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
struct StatusChange {
    #[schema(value_type = String, format = DateTime)]
    timestamp: Timestamp,
    /// Always `lifecycle`.
    event_type: String,
    description: String,
    /// Always null.
    data: Option<Value>,
}

impl Status {
    pub const ALL: [Self; 8] = [
        Self::Queued,
        Self::Running,
        Self::Waiting,
        Self::Paused,
        Self::Completed,
        Self::Failed,
        Self::Cancelled,
        Self::TimedOut,
    ];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Queued => "QUEUED",
            Self::Running => "RUNNING",
            Self::Waiting => "WAITING",
            Self::Paused => "PAUSED",
            Self::Completed => "COMPLETED",
            Self::Failed => "FAILED",
            Self::Cancelled => "CANCELLED",
            Self::TimedOut => "TIMED_OUT",
        }
    }

    pub fn is_final(self) -> bool {
        matches!(self, Self::Completed | Self::Failed | Self::Cancelled | Self::TimedOut)
    }
}

impl Job {
    pub fn queued(job_id: String) -> Self {
        let mut job = Self { job_id, created_at: crate::now(), ..Self::default() };
        job.set_status(Status::Queued, job.created_at);
        job
    }

    pub fn set_status(&mut self, status: Status, timestamp: Timestamp) {
        self.status = status;
        let (event_type, description) = ("lifecycle".to_owned(), format!("The job is {}", status.as_str()));
        self.memory.events.push(StatusChange { timestamp, event_type, description, data: None });
    }

    /// Gives the job its final status, and returns the frame that announces it. `None` if the status is already final,
    /// as after a cancel.
    pub fn conclude(&mut self, status: Status, error: Option<String>) -> Option<Frame> {
        if self.status.is_final() {
            return None;
        }
        let now = crate::now();
        self.set_status(status, now);
        self.error = error;
        Some(Frame::last_of(self, now))
    }

    /// As [`Job::conclude`], for a job in which nothing runs any more.
    pub fn finish(&mut self, status: Status, error: Option<String>) -> Option<Frame> {
        let frame = self.conclude(status, error);
        let now = crate::now();
        self.finished_at = Some(now);
        self.ran_until(now);
        frame
    }

    pub fn ran_until(&mut self, end: Timestamp) {
        self.total_duration_s = self.started_at.map(|start| end.duration_since(start).as_secs_f64().max(0.0));
    }

    pub fn name_tck(&mut self, label: Label) {
        self.tck_id = self.tck_id.take().or(label.tck_id);
        (self.tck_name, self.tck_version) = (label.tck_name, label.tck_version);
    }
}
