//! Steps at which a person or the system under test must act.

use jiff::Timestamp;
use serde::Serialize;
use testlab_contract::{CheckpointKind, Direction, Phase, Via};

/// A checkpoint as the compiler finds it. Its JSON is what `inspect --checkpoints` prints.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct CheckpointEntry {
    pub test_id: String,
    pub test_name: String,
    pub phase: Phase,
    /// As [`StepRef::position`](crate::StepRef::position).
    pub position: String,
    pub step_id: Option<String>,
    pub uses: String,
    pub direction: Direction,
    pub kind: CheckpointKind,
    pub via: Option<Via>,
    pub name: Option<String>,
    pub label: Option<String>,
    pub description: Option<String>,
    pub timeout_s: Option<u64>,
    /// It is inside a branch.
    pub conditional: bool,
    /// It is inside a loop or a retry.
    pub repeated: bool,
    /// The step's contract makes it a checkpoint, so it opens when it asks. A merely marked step opens as it begins.
    #[serde(skip)]
    pub by_contract: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct CheckpointStatus {
    #[serde(flatten)]
    pub entry: CheckpointEntry,
    pub state: CheckpointState,
    pub attempts: u32,
    pub asked_at: Option<Timestamp>,
    pub answered_at: Option<Timestamp>,
    pub response_s: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum CheckpointState {
    Ahead,
    Now,
    Cleared,
    TimedOut,
    Failed,
    Skipped,
    NotReached,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct CheckpointUpdate {
    /// Its position in the plan, from 0.
    pub index: usize,
    /// Counts this checkpoint's updates from 1.
    pub revision: u32,
    /// The kind of event that caused it, such as `step_waiting`.
    pub cause: Option<&'static str>,
    pub cause_sequence: Option<u64>,
    pub checkpoint: CheckpointStatus,
}

/// Says, on a step's events, which checkpoint the step is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct CheckpointTag {
    pub index: usize,
    pub attempt: u32,
    pub direction: Direction,
}
