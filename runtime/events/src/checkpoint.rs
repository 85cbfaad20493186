//! Steps at which a person or the system under test must act.

use jiff::Timestamp;
use serde::Serialize;
use testlab_contract::Direction;

use crate::CheckpointEntry;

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
