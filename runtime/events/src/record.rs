//! What listeners get. All of it is masked.

use std::io;
use std::sync::Arc;

use jiff::Timestamp;
use serde_json::Value;

use crate::{
    Activity, CheckpointStatus, CheckpointTag, CheckpointUpdate, ComponentSource, Control, Identity, RunInfo,
    RunResult, StepRef, StepResult, TestInfo, TestResult,
};

/// Takes a run's records, one at a time and in order. It must not call the recorder.
pub trait Listener: Send {
    /// An error fails the run, so its text should name the cause and the remedy. Records keep coming after it.
    fn record(&mut self, record: &Record) -> io::Result<()>;

    /// Takes records that have waited. A listener that writes can do so once for all of them.
    fn record_all(&mut self, records: &[Record]) -> io::Result<()> {
        records.iter().map(|record| self.record(record)).fold(Ok(()), io::Result::and)
    }

    /// Announces a wait or a choice in a test whose records are held back, because someone must act on it now. The same
    /// entry reaches `record` later.
    fn preview(&mut self, _record: &Record) {}

    /// Whether test and run results must keep their steps' values, calls and sound checks.
    fn wants_details(&self) -> bool {
        false
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    /// Counts the trace's events from 1. `None` for an entry that the trace leaves out.
    pub sequence: Option<u64>,
    /// When it happened, to the microsecond.
    pub time: Timestamp,
    /// The record was held back until the earlier tests had finished.
    pub delayed: bool,
    pub entry: Entry,
    /// Set on the record of the run's start.
    pub identity: Option<Arc<Identity>>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Entry {
    RunStarted(Arc<RunInfo>),
    CheckpointsPlanned(Vec<CheckpointStatus>),
    CheckpointUpdated(Box<CheckpointUpdate>),
    TestStarted(Arc<TestInfo>),
    /// Nested steps have no start and no finish.
    StepStarted {
        at: StepContext,
        inputs: Option<Arc<Value>>,
    },
    Activity {
        at: StepContext,
        activity: Activity,
    },
    StepFinished {
        at: StepContext,
        result: Arc<StepResult>,
    },
    TestFinished(Arc<TestResult>),
    /// `occurrence` counts each kind from 1.
    Control {
        control: Control,
        occurrence: u32,
    },
    RunFinished(Arc<RunResult>),
}

impl Entry {
    pub(crate) fn is_traced(&self) -> bool {
        match self {
            Entry::Control { control, .. } => matches!(control, Control::Held(_) | Control::Restored(_)),
            Entry::Activity { activity: Activity::Log { component, .. }, .. } => {
                component.source != ComponentSource::BuiltIn
            }
            _ => true,
        }
    }
}

/// The step that a record is about.
#[derive(Clone, Debug, PartialEq)]
pub struct StepContext {
    pub step: Arc<StepRef>,
    /// Counts the times that a nested step ran, from 1.
    pub attempt: u32,
    pub checkpoint: Option<CheckpointTag>,
    /// How often a pause interrupted its wait or choice.
    pub pauses: u32,
}
