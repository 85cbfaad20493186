//! The run report. Its JSON is documented in docs/reports.md, and members are only ever added.

use indexmap::IndexMap;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use testlab_events::{AssertionSummary, Component, Fields, Severity};

use super::Payload;

/// The keys that extensions added, such as `cac`.
pub type KeyValues = IndexMap<String, Payload>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Status {
    Passed,
    Failed,
    Skipped,
    Cancelled,
    /// The trace does not hold its end, or lacks events.
    #[default]
    Unfinished,
}

impl Status {
    pub fn as_str(self) -> &'static str {
        match self {
            Status::Passed => "PASSED",
            Status::Failed => "FAILED",
            Status::Skipped => "SKIPPED",
            Status::Cancelled => "CANCELLED",
            Status::Unfinished => "UNFINISHED",
        }
    }
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct RunReport {
    /// `testlab-report/1`
    pub format: &'static str,
    pub run_id: String,
    pub tck: Tck,
    pub status: Status,
    /// Why it failed or is unfinished.
    pub error: Option<String>,
    /// Some of the TCK's tests were left out.
    pub partial: bool,
    pub network: Option<String>,
    pub started_at: Timestamp,
    /// The time of the trace's last event.
    pub finished_at: Timestamp,
    pub duration_ms: f64,
    pub totals: Totals,
    pub assertions: AssertionSummary,
    pub components: Vec<ComponentReport>,
    pub tests: Vec<TestReport>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Tck {
    pub id: String,
    pub name: String,
    pub version: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Totals {
    pub tests: usize,
    pub passed: usize,
    /// Cancelled ones included.
    pub failed: usize,
    pub skipped: usize,
    /// Includes the tests that never started.
    pub unfinished: usize,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct ComponentReport {
    #[serde(flatten)]
    pub component: Component,
    pub calls: usize,
    pub denials: Vec<Denial>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Denial {
    pub time: Timestamp,
    pub test: String,
    pub step: String,
    pub target: String,
    pub code: String,
    pub message: String,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct TestReport {
    pub id: String,
    pub name: String,
    pub status: Status,
    pub started_at: Timestamp,
    pub duration_ms: f64,
    pub assertions: AssertionSummary,
    pub keys: KeyValues,
    /// The requirements that its steps and checks name, whether they ran or not.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub covers: KeyValues,
    pub steps: Vec<StepReport>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct StepReport {
    pub id: Option<String>,
    pub label: String,
    pub name: Option<String>,
    pub uses: String,
    pub phase: String,
    /// Its position in its phase, from 0.
    pub index: usize,
    pub status: Status,
    pub started_at: Timestamp,
    pub duration_ms: f64,
    pub keys: KeyValues,
    pub inputs: Option<Payload>,
    pub outputs: Option<Payload>,
    pub errors: Vec<ErrorReport>,
    pub checks: Vec<CheckReport>,
    pub calls: Vec<CallReport>,
    pub notes: Vec<Note>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ErrorReport {
    pub code: String,
    pub origin: Option<String>,
    pub message: String,
    pub context: Option<Payload>,
    /// The context in words, for a policy that did not match.
    #[serde(skip_deserializing)]
    pub explanation: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct CheckReport {
    /// What to call it: the nested steps that lead to it, then its name or `uses`.
    pub title: String,
    pub name: Option<String>,
    pub uses: String,
    /// The component that made the check itself.
    pub component: Option<String>,
    pub step: Vec<String>,
    pub field: String,
    pub assertion: String,
    pub expected: Option<Payload>,
    pub actual: Option<Payload>,
    pub passed: bool,
    pub severity: Severity,
    pub message: Option<String>,
    pub keys: KeyValues,
}

#[derive(Clone, Debug, Serialize)]
pub struct CallReport {
    /// The label of the step that made it, which may be a nested one.
    pub step: String,
    pub component: Option<String>,
    pub started_at: Timestamp,
    pub request: RequestReport,
    pub response: Option<ResponseReport>,
    pub error: Option<String>,
    pub curl: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct RequestReport {
    pub method: String,
    #[serde(alias = "path")]
    pub url: String,
    pub headers: Fields,
    pub body: Option<Payload>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ResponseReport {
    pub status_code: u16,
    pub headers: Fields,
    pub body: Option<Payload>,
    pub duration_ms: f64,
}

/// Something besides a call that happened during a step.
#[derive(Clone, Debug, Serialize)]
pub struct Note {
    pub time: Timestamp,
    pub kind: NoteKind,
    /// The component that wrote `text`; `None` is the host.
    pub component: Option<String>,
    pub text: String,
    pub payload: Option<Payload>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum NoteKind {
    Waiting,
    Received,
    Selected,
    Denied,
    Log,
    Event,
}
