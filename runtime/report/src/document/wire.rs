//! The parts of a trace's events that a report reads.

use indexmap::IndexMap;
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::value::RawValue;
use testlab_contract::CheckMode;
use testlab_events::{ApiCoverage, AssertionSummary, Caveat, Component, Criterion, Severity, Signer};

use super::{
    CheckReport, DoubtReport, ErrorReport, KeyValues, Payload, Place, Player, ReplyExcerpt, RequestReport,
    ResponseReport, Status, StepNotRun,
};
use crate::text::check_title;
use crate::trace::{CLASHING_KEYS, HOST_MEMBERS, LATER_MEMBERS};

#[derive(Deserialize)]
pub struct Event<'a> {
    pub specversion: String,
    pub id: String,
    pub source: String,
    #[serde(rename = "type")]
    pub kind: String,
    pub time: Timestamp,
    pub sequence: u64,
    #[serde(borrow)]
    pub data: &'a RawValue,
}

impl<'a> Event<'a> {
    pub fn data<T: Deserialize<'a>>(&self) -> serde_json::Result<T> {
        serde_json::from_str(self.data.get())
    }
}

#[derive(Deserialize)]
pub struct RunStart {
    pub tck_id: String,
    pub run_id: String,
    pub tck_name: Option<String>,
    pub tck_version: Option<String>,
    pub network: Option<String>,
    #[serde(default)]
    pub partial: bool,
    #[serde(default)]
    pub tests: usize,
    #[serde(default)]
    pub components: Vec<Component>,
    #[serde(default)]
    pub tck: Provenance,
    pub player: Option<Player>,
    #[serde(default)]
    pub checks: CheckMode,
    #[serde(default)]
    pub inputs: KeyValues,
    #[serde(default)]
    pub bindings: IndexMap<String, KeyValues>,
}

#[derive(Default, Deserialize)]
pub struct Provenance {
    pub digest: Option<String>,
    pub signer: Option<Signer>,
}

/// Which members of a step's or a check's data are the host's.
#[derive(Clone, Copy)]
pub struct Dialect {
    /// The trace names its player, so [`LATER_MEMBERS`] are the host's.
    pub has_later_members: bool,
}

/// The end of the run or of a test.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct End {
    pub status: Option<Status>,
    pub duration_ms: f64,
    pub assertions: AssertionSummary,
    pub errors: Vec<ErrorReport>,
    pub not_run: Vec<StepNotRun>,
    pub inputs: Option<KeyValues>,
    pub caveats: Option<Vec<Caveat>>,
    pub criteria: Vec<Criterion>,
    pub apis: Vec<ApiCoverage>,
}

#[derive(Deserialize)]
pub struct TestStart {
    pub test_id: String,
    pub index: Option<usize>,
    pub name: Option<String>,
    #[serde(default)]
    pub covers: KeyValues,
}

#[derive(Deserialize)]
pub struct StepStart {
    pub index: usize,
    pub phase: String,
    pub step_id: Option<String>,
    pub label: Option<String>,
    pub name: Option<String>,
    pub inputs: Option<Payload>,
    pub written_at: Option<Place>,
}

/// The later members of a step's end, or of a check.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct LaterMembers {
    pub failed_at: Option<Place>,
    pub doubts: Vec<DoubtReport>,
    pub left_incomplete: Vec<String>,
    written_at: Option<Place>,
    doubt: Option<String>,
    loop_round: Option<Round>,
    judged_call: Option<CallKey>,
    judged_reply: Option<ReplyExcerpt>,
}

#[derive(Deserialize)]
struct Round {
    index: u64,
    item: Option<Payload>,
}

/// Tells the calls of one test apart.
#[derive(Deserialize, PartialEq, Eq, Hash)]
pub struct CallKey {
    pub position: String,
    pub attempt: u32,
    pub index: u32,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct StepEnd<'a> {
    pub duration_ms: f64,
    pub inputs: Option<Payload>,
    pub outputs: Option<Payload>,
    pub errors: Vec<ErrorReport>,
    #[serde(borrow)]
    pub validations: Vec<&'a RawValue>,
}

/// Any event between a step's start and its verdict.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Activity {
    pub test_index: Option<usize>,
    pub position: Option<String>,
    pub attempt: u32,
    pub index: u32,
    pub label: Option<String>,
    pub component: Option<Component>,
    pub errors: Vec<ErrorReport>,
    pub started_at: Option<Timestamp>,
    pub request: RequestReport,
    pub response: Option<ResponseReport>,
    pub listener: Listener,
    pub refused: Option<String>,
    pub target: String,
    pub value: String,
    pub name: String,
    pub text: String,
    pub payload: Option<Payload>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Listener {
    pub method: String,
    pub url: String,
}

#[derive(Deserialize)]
struct Validation {
    source: String,
    name: Option<String>,
    component: Option<Component>,
    #[serde(default)]
    field: String,
    inputs: Demand,
    outputs: Finding,
    severity: Option<Severity>,
    #[serde(default)]
    step: Vec<String>,
    #[serde(default)]
    errors: Vec<CheckError>,
}

#[derive(Deserialize)]
struct Demand {
    assertion: String,
    expected: Option<Payload>,
}

#[derive(Deserialize)]
struct Finding {
    actual: Option<Payload>,
    passed: bool,
}

#[derive(Deserialize)]
struct CheckError {
    message: String,
    severity: Severity,
}

impl Dialect {
    pub fn later_members(self, data: &RawValue) -> serde_json::Result<LaterMembers> {
        if self.has_later_members { serde_json::from_str(data.get()) } else { Ok(LaterMembers::default()) }
    }

    /// `find_call` gives a call's position among those of its step.
    pub fn check(
        self,
        raw: &RawValue,
        find_call: impl Fn(&CallKey) -> Option<usize>,
    ) -> serde_json::Result<CheckReport> {
        let (check, later): (Validation, _) = (serde_json::from_str(raw.get())?, self.later_members(raw)?);
        let (error, component) = (check.errors.into_iter().next(), check.component.map(|maker| maker.name));
        let path = check.step.iter().map(String::as_str).collect();
        Ok(CheckReport {
            title: check_title(component.as_deref(), path, check.name.as_ref().unwrap_or(&check.source)),
            name: check.name,
            uses: check.source,
            component,
            step: check.step,
            field: check.field,
            assertion: check.inputs.assertion,
            expected: check.inputs.expected,
            actual: check.outputs.actual,
            passed: check.outputs.passed,
            severity: check.severity.or(error.as_ref().map(|error| error.severity)).unwrap_or_default(),
            message: error.map(|error| error.message),
            keys: self.keys(raw)?,
            source: later.written_at,
            doubt: later.doubt,
            round: later.loop_round.as_ref().map(|round| round.index),
            item: later.loop_round.and_then(|round| round.item),
            call: later.judged_call.as_ref().and_then(find_call),
            reply: later.judged_reply,
        })
    }

    /// The members of `data` that extensions added.
    pub fn keys(self, data: &RawValue) -> serde_json::Result<KeyValues> {
        let members: IndexMap<String, &RawValue> = serde_json::from_str(data.get())?;
        let clashing =
            members.get(CLASHING_KEYS).map(|keys| serde_json::from_str::<KeyValues>(keys.get())).transpose()?;
        let is_hosts =
            |name: &str| HOST_MEMBERS.contains(&name) || (self.has_later_members && LATER_MEMBERS.contains(&name));
        let free = members.into_iter().filter(|(name, _)| !is_hosts(name));
        Ok(free.map(|(name, raw)| (name, Payload::of(raw))).chain(clashing.into_iter().flatten()).collect())
    }
}
