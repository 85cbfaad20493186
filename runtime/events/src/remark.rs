//! What the player tells the [`Recorder`](crate::Recorder) ahead of an [`Event`](crate::Event), whose record it joins.

use std::sync::Arc;

use crate::{ApiCoverage, CaveatKind, Criterion, Identity, Location, StepRef};

#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Remark {
    /// Before the run starts, and again before it finishes, when more secrets are known.
    Identity(Arc<Identity>),
    /// Before the first test: tests will be played one at a time, in any order and maybe again. No record is held back.
    AnyOrder,
    /// Before a top-level step finishes: the members of its [`StepResult`](crate::StepResult) that have these names.
    Step { step: Arc<StepRef>, doubts: Vec<Doubt>, failed_at: Option<Location>, left_incomplete: Vec<String> },
    /// Before a test finishes: its steps that never started.
    NotRun { test: usize, steps: Vec<Arc<StepRef>> },
    /// Before the run finishes: one name for a caveat.
    Caveat(CaveatKind, String),
    /// Before the run finishes: every criterion of the TCK.
    Criteria(Vec<Criterion>),
    /// Before the run finishes: every API file of the TCK.
    Apis(Vec<ApiCoverage>),
}

/// Why a step's pass may be an accident.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Doubt {
    pub reason: String,
    /// The step that raised it, which may be a nested one.
    pub source: Option<Location>,
}
