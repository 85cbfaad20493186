//! What the player tells the [`Recorder`](crate::Recorder). Nothing here is masked yet.

use std::sync::Arc;

use indexmap::IndexMap;
use serde_json::Value;
use testlab_contract::Failure;

use crate::{Activity, Check, RunInfo, Severity, StepRef, TestInfo, TestResult, Verdict};

#[derive(Clone, Debug)]
pub enum Event {
    RunStarted(RunInfo),
    /// Also for a skipped test.
    TestStarted(Arc<TestInfo>),
    /// For nested steps too, on every attempt. `inputs` is the resolved `with`, or as written if it does not resolve.
    StepStarted {
        step: Arc<StepRef>,
        inputs: Option<Arc<Value>>,
    },
    /// In place of a start and a finish, for a step whose condition is false.
    StepSkipped {
        step: Arc<StepRef>,
        inputs: Option<Arc<Value>>,
    },
    /// May come after the step has finished, as from a mock that it registered.
    Activity {
        step: Arc<StepRef>,
        activity: Activity,
    },
    /// For nested steps too. The masker must know the secrets in its output by now.
    StepFinished {
        step: Arc<StepRef>,
        outcome: StepOutcome,
    },
    TestFinished {
        test: Arc<TestInfo>,
        end: TestEnd,
    },
    Control(Control),
    /// Closes whatever is still open as cancelled. Later events are dropped.
    RunFinished(RunEnd),
}

/// How a step ended.
#[derive(Clone, Debug, Default)]
pub struct StepOutcome {
    pub output: Option<Arc<Value>>,
    /// The checks of its nested steps that count towards the verdict, followed by the step's own checks.
    pub checks: Vec<Check>,
    pub failure: Option<Failure>,
    /// The [`Exchange::index`](crate::Exchange::index) of the call that checks saw. By default, its last call.
    pub call: Option<u32>,
}

impl StepOutcome {
    pub fn verdict(&self) -> Verdict {
        let failed_hard = |check: &Check| !check.passed && check.severity == Severity::Hard;
        if self.failure.is_some() || self.checks.iter().any(failed_hard) { Verdict::Failed } else { Verdict::Passed }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TestEnd {
    /// It failed if a setup or execution step did.
    Ran,
    Skipped,
    Cancelled,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RunEnd {
    /// It failed if a test did, if a test never ran, or if a listener could not keep its record.
    Ran,
    /// It was refused before its first test, for this reason.
    Refused(String),
    /// It was stopped for this reason, such as a limit on the whole run, and has failed.
    Aborted(String),
    Cancelled,
}

impl RunEnd {
    /// The run's verdict, and why it failed.
    pub(crate) fn judge(self, run: &RunInfo, tests: &[Arc<TestResult>]) -> (Verdict, Option<String>) {
        let failed = tests.iter().filter(|test| matches!(test.verdict, Verdict::Failed | Verdict::Cancelled)).count();
        match self {
            RunEnd::Ran if tests.len() < run.tests.len() => {
                (Verdict::Failed, Some(format!("only {} of {} tests ran", tests.len(), run.tests.len())))
            }
            RunEnd::Ran if failed == 0 => (Verdict::Passed, None),
            RunEnd::Ran => (Verdict::Failed, Some(format!("{failed} of {} tests failed", tests.len()))),
            RunEnd::Refused(reason) | RunEnd::Aborted(reason) => (Verdict::Failed, Some(reason)),
            RunEnd::Cancelled => (Verdict::Cancelled, None),
        }
    }
}

/// What the operator does to a run under way.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Control {
    Paused,
    Resumed,
    /// The pause took effect; `done` was withdrawn and `failed` was kept.
    Held(Changes),
    /// `done` was restored and `failed` was lost.
    Restored(Changes),
    /// The run was asked to stop. Teardown and the run's end follow.
    Cancelling,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Changes {
    pub done: Vec<String>,
    /// Ids, each with the reason.
    pub failed: IndexMap<String, String>,
}
