//! Where the step is running.

use testlab_contract::Phase;

use crate::{Seconds, host};

#[derive(Clone, Debug, PartialEq)]
pub struct Context {
    pub run_id: String,
    pub test_id: String,
    /// The step's `id`, else its label.
    pub step_id: String,
    pub phase: Phase,
    /// The setting `default_timeout_s`.
    pub default_timeout: Seconds,
}

pub fn get() -> Context {
    host::context()
}
