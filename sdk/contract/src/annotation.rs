//! What a step's contract says in annotations of its `params` schema.

use serde::{Deserialize, Serialize};

use crate::Step;

/// On a parameter: what it has to do with `env.apis`.
pub const API: &str = "x-testlab-api";
/// On the whole: `true` lets a test list the step under `validate`.
pub const CHECK: &str = "x-testlab-check";
/// On the whole: `true` says that the step adds checks of its own.
pub const MAKES_CHECKS: &str = "x-testlab-makes-checks";
/// On the whole: a list of [`Omission`]s.
pub const OMISSIONS: &str = "x-testlab-omissions";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ApiUse {
    /// It takes `${{ env.apis.ID }}`. The step receives the file's summary, and asks the import `apis` for the rest.
    Document,
    /// It names an operation of that file, or a list of them.
    Operation,
}

/// A compile warning about something that a test has left out.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Omission {
    pub message: String,
    /// There is no warning if one of these parameters is written and not empty.
    pub unless_written: Vec<String>,
    /// Nor if an earlier step of the test has an output of this name.
    pub unless_output: Option<String>,
}

impl Step {
    pub fn api_use(&self, parameter: &str) -> Option<ApiUse> {
        ApiUse::deserialize(self.params["properties"][parameter].get(API)?).ok()
    }

    /// Under `validate`, such a step gets what it is to judge as its parameter `input`. The check passes unless the step
    /// fails or adds a hard check that fails.
    pub fn is_check(&self) -> bool {
        self.params[CHECK] == true
    }

    pub fn makes_checks(&self) -> bool {
        self.is_check() || self.params[MAKES_CHECKS] == true
    }

    pub fn omissions(&self) -> Vec<Omission> {
        Vec::deserialize(&self.params[OMISSIONS]).unwrap_or_default()
    }
}
