//! The run report. Its JSON is documented in docs/reports.md, and members are only ever added.

use indexmap::IndexMap;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use testlab_contract::CheckMode;
use testlab_events::{ApiCoverage, AssertionSummary, Caveat, Component, Criterion, Fields, Severity, Signer};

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
    /// `None` for a trace that does not name it, which has no digest, signer, inputs or bindings either.
    pub player: Option<Player>,
    pub checks: CheckMode,
    pub inputs: KeyValues,
    pub bindings: IndexMap<String, KeyValues>,
    pub status: Status,
    /// A pass with any of these is not a clean one.
    pub caveats: Vec<Caveat>,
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
    /// In natural order.
    pub criteria: Vec<Criterion>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub apis: Vec<ApiCoverage>,
    pub components: Vec<ComponentReport>,
    pub tests: Vec<TestReport>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Tck {
    pub id: String,
    pub name: String,
    pub version: Option<String>,
    pub digest: Option<String>,
    pub signer: Option<Signer>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Player {
    pub version: String,
}

/// Where a step or a check is written.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    /// From the TCK's root.
    pub file: String,
    pub line: usize,
}

impl std::fmt::Display for Place {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}:{}", self.file, self.line)
    }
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
    pub reached: Vec<ReachedOrigin>,
    pub denials: Vec<Denial>,
}

#[derive(Clone, Debug, Serialize)]
pub struct ReachedOrigin {
    pub origin: String,
    pub calls: usize,
    /// Of the first call, the positions in `tests`, in that test's `steps` and in that step's `calls`.
    pub first: [usize; 3],
}

#[derive(Clone, Debug, Serialize)]
pub struct Denial {
    pub time: Timestamp,
    pub test: String,
    pub step: String,
    pub target: String,
    pub code: String,
    pub message: String,
    /// The positions in `tests`, and in that test's `steps`.
    pub at: Option<[usize; 2]>,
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
    pub not_run: Vec<StepNotRun>,
}

/// A step that never started.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StepNotRun {
    pub id: Option<String>,
    pub label: String,
    pub name: Option<String>,
    pub uses: String,
    pub phase: String,
    pub index: usize,
    /// The checks written on it and on its nested steps.
    pub checks: usize,
    pub source: Option<Place>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DoubtReport {
    pub reason: String,
    /// The step that raised it, which may be a nested one.
    pub source: Option<Place>,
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
    pub source: Option<Place>,
    pub status: Status,
    /// The reasons of `doubts` as one text.
    pub doubt: Option<String>,
    /// Its own and its nested steps', not those of its checks.
    pub doubts: Vec<DoubtReport>,
    /// The criteria of which its error kept checks from running.
    pub left_incomplete: Vec<String>,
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
    /// The step or check, maybe a nested one, at which it arose.
    #[serde(skip_deserializing)]
    pub source: Option<Place>,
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
    pub source: Option<Place>,
    /// Why its pass may be an accident.
    pub doubt: Option<String>,
    /// In a loop, `each.index`.
    pub round: Option<u64>,
    pub item: Option<Payload>,
    /// For one that is nested, failed or is doubtful: the position in its step's `calls` of the call that it judged.
    pub call: Option<usize>,
    /// For one that failed or is doubtful.
    pub reply: Option<ReplyExcerpt>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ReplyExcerpt {
    pub status_code: u16,
    /// The start of a long one, as text.
    pub body: Option<Payload>,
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
