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
