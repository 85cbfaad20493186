//! The step inside a [`Wrapper`](crate::Wrapper).

use std::time::Duration;

use crate::{Json, Result, host};

#[derive(Clone, Debug, Default)]
pub struct StepResult {
    pub output: Json,
    /// The step's `status_code`, if it has one.
    pub status: Option<u16>,
    pub duration: Duration,
}

/// Runs the next wrapper, or the step. It may be called again.
pub fn proceed() -> Result<StepResult> {
    host::proceed()
}
