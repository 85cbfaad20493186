//! What an extension can add besides steps.

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;
use testlab_contract::{KeyPlace, KeyRole};

use crate::Result;
use crate::mocks::{InboundCall, MockReply};

/// Parameters added to existing steps. The type's fields are those parameters, and its doc comment is the summary.
pub trait Wrapper: DeserializeOwned + JsonSchema {
    /// The ids of the steps that are wrapped. An extension has at most one wrapper for a step.
    const STEPS: &[&str];

    /// Runs in place of the step when the test wrote one of the parameters, and must call
    /// [`wrapped::proceed`](crate::wrapped::proceed). The step's result is that of the last such call, unless this
    /// function fails.
    fn around(self) -> Result<()>;
}

/// A key added to the language. The type is the key's value, and its doc comment is the summary.
pub trait Key: DeserializeOwned + JsonSchema {
    const NAME: &str;
    const PLACES: &[KeyPlace];

    /// Set it to false if the schema is check enough. The compiler then need not load the component.
    const CHECKED: bool = true;

    /// What the host does with the value, besides recording it.
    const ROLE: Option<KeyRole> = None;

    /// Judges one use of the key at compile time, with no capability. The argument is the manifest's `metadata`.
    fn check(self, _metadata: &Value) -> Vec<Finding> {
        Vec::new()
    }
}

/// What [`Key::check`] found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    /// A warning leaves the TCK valid.
    pub warning: bool,
    pub message: String,
}

impl Finding {
    pub fn error(message: impl Into<String>) -> Self {
        Self { warning: false, message: message.into() }
    }

    pub fn warning(message: impl Into<String>) -> Self {
        Self { warning: true, message: message.into() }
    }
}

/// A format for `--report NAME=FILE`. The type holds what it needs of the run's JSON report.
pub trait Report: DeserializeOwned {
    const NAME: &str;
    const SUMMARY: &str;

    fn render(self) -> Result<Vec<u8>>;
}

/// Serves the mocks that were registered with [`Responder::Computed`](crate::mocks::Responder::Computed).
pub trait Answers {
    /// Runs in a fresh instance, so what it needs comes from `tag` or [`state`](crate::state). The caller gets
    /// status 500 for a failure.
    fn answer(tag: &str, call: InboundCall) -> Result<MockReply>;
}

/// Withdraws what the extension's steps offer while a run is paused, and restores it.
pub trait Pausing {
    fn pause() -> Changes;
    fn resume() -> Changes;
}

/// What [`Pausing`] did.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Changes {
    /// The ids of what was withdrawn or restored.
    pub done: Vec<String>,
    /// The ids of what could not be, each with the reason.
    pub failed: Vec<(String, String)>,
}
