//! The masked results that the recorder builds.

use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use testlab_contract::{Failure, Origin, Phase};
use testlab_language::Shared;

use crate::{
    ApiCoverage, AssertionSummary, Caveat, CaveatKind, Check, Criterion, Doubt, Exchange, Identity, Location, RunInfo,
    Severity, StepRef, TestInfo,
};

/// The code of a test, or of its open step, that was stopped before its end.
pub const TEST_CANCELLED: &str = "TEST_CANCELLED";

/// The member of an error's context that names the setting which caused it.
pub const WRONG_SETTING: &str = "wrong_setting";

/// A step is never `Cancelled`, and a run never `Skipped`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Verdict {
    Passed,
    Failed,
    Skipped,
    Cancelled,
}

impl Verdict {
    pub fn as_str(self) -> &'static str {
        match self {
            Verdict::Passed => "PASSED",
            Verdict::Failed => "FAILED",
            Verdict::Skipped => "SKIPPED",
            Verdict::Cancelled => "CANCELLED",
        }
    }
}

/// When something started and finished.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    pub started_at: Timestamp,
    pub finished_at: Timestamp,
}

impl Span {
    pub fn seconds(&self) -> f64 {
        self.microseconds() / 1e6
    }

    pub fn milliseconds(&self) -> f64 {
        self.microseconds() / 1e3
    }

    fn microseconds(&self) -> f64 {
        (self.finished_at.as_microsecond() - self.started_at.as_microsecond()).max(0) as f64
    }
}

/// A top-level step.
#[derive(Clone, Debug, PartialEq)]
pub struct StepResult {
    pub step: Arc<StepRef>,
    pub verdict: Verdict,
    pub span: Span,
    pub inputs: Option<Arc<Value>>,
    pub output: Option<Arc<Value>>,
    /// The call that its checks saw.
    pub call: Option<Arc<Exchange>>,
    /// Its latest [`KEPT_EXCHANGES`] calls, those of nested steps included.
    pub exchanges: Vec<Arc<Exchange>>,
    pub checks: Vec<Check>,
    pub assertions: AssertionSummary,
    pub failure: Option<Failure>,
    /// Where `failure` arose: at this step, or at one nested in it.
    pub failed_at: Option<Location>,
    /// Its own and its nested steps', not those of its checks.
    pub doubts: Vec<Doubt>,
    /// The criteria of which its error kept checks from running.
    pub left_incomplete: Vec<String>,
}

/// A step that polls may make thousands of calls. Each is an event, and its result repeats only this many.
pub const KEPT_EXCHANGES: usize = 100;

impl StepResult {
    /// The reasons of its doubts as one text.
    pub fn doubt(&self) -> Option<String> {
        let reasons: Vec<&str> = self.doubts.iter().map(|doubt| doubt.reason.as_str()).collect();
        (!reasons.is_empty()).then(|| reasons.join("; "))
    }

    /// What a summary needs: no calls, and only the checks that failed or are doubtful. One that has no words for why
    /// keeps its values.
    pub(crate) fn outline(&self) -> Self {
        let failed = self.checks.iter().filter(|check| check.needs_attention());
        let without_values = |check: &Check| match !check.passed && check.message.is_empty() {
            true => check.clone(),
            false => Check { expected: Shared::default(), actual: Shared::default(), ..check.clone() },
        };
        Self {
            step: Arc::clone(&self.step),
            inputs: None,
            output: None,
            call: None,
            exchanges: Vec::new(),
            checks: failed.map(without_values).collect(),
            failure: self.failure.clone(),
            failed_at: self.failed_at.clone(),
            doubts: self.doubts.clone(),
            left_incomplete: self.left_incomplete.clone(),
            ..*self
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct TestResult {
    pub test: Arc<TestInfo>,
    pub verdict: Verdict,
    pub span: Span,
    /// The steps of all phases. Unless a listener [wants details](crate::Listener::wants_details), they have no
    /// inputs, output or calls, and only their failed and doubtful checks.
    pub steps: Vec<Arc<StepResult>>,
    pub assertions: AssertionSummary,
    /// The steps that never started. Their `declared_checks` count those of nested steps too.
    pub not_run: Vec<Arc<StepRef>>,
}

impl TestResult {
    /// It failed, and for nothing that the system under test did.
    pub fn could_not_test(&self) -> bool {
        let decides = |step: &&Arc<StepResult>| step.verdict == Verdict::Failed && step.step.phase != Phase::Teardown;
        let clears = |step: &Arc<StepResult>| {
            let failed = step.checks.iter().filter(|check| !check.passed && check.severity == Severity::Hard);
            let are_nested = failed.map(|check| check.step.parent.is_some());
            step.failure.as_ref().is_some_and(|it| clears_the_system(it.origin, it.context.as_deref(), are_nested))
        };
        self.verdict == Verdict::Failed && self.steps.iter().find(decides).is_some_and(clears)
    }
}

/// Whether a step with an error of `origin` says nothing against the system under test. `failed_checks` says of each
/// hard check that failed whether it is a nested step's. The step's own may have failed for the same wrong binding.
pub fn clears_the_system(
    origin: Origin,
    context: Option<&Value>,
    mut failed_checks: impl Iterator<Item = bool>,
) -> bool {
    let names_a_setting = context.is_some_and(|context| context.get(WRONG_SETTING).is_some());
    match origin {
        _ if origin == Origin::Infrastructure || names_a_setting => !failed_checks.any(|is_nested| is_nested),
        Origin::Authoring | Origin::Engine => failed_checks.next().is_none(),
        // What a connector reports may well be the system's doing.
        _ => false,
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct RunResult {
    pub run: Arc<RunInfo>,
    pub verdict: Verdict,
    pub span: Span,
    /// In manifest order.
    pub tests: Vec<Arc<TestResult>>,
    /// Why it failed.
    pub error: Option<String>,
    /// It failed before its first test.
    pub refused: bool,
    pub identity: Option<Arc<Identity>>,
    /// A pass with any of these is not a clean one.
    pub caveats: Vec<Caveat>,
    /// Every criterion that the TCK names.
    pub criteria: Vec<Criterion>,
    /// Every API file of the TCK.
    pub apis: Vec<ApiCoverage>,
}

impl RunResult {
    /// It failed, and for nothing that the system under test did.
    pub fn could_not_test(&self) -> bool {
        self.caveats.iter().any(|caveat| caveat.kind == CaveatKind::CouldNotTest)
    }
}
