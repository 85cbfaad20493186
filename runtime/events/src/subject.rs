//! The run that events are about, and its components.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use testlab_contract::CheckMode;

use crate::{Provenance, TestInfo};

/// A run, as it is known before its first test.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RunInfo {
    pub run_id: String,
    pub tck_id: String,
    pub tck_name: String,
    pub tck_version: String,
    /// `open` or `strict`.
    pub network: String,
    /// The components that the run may use.
    pub components: Vec<Arc<Component>>,
    /// Some of the TCK's tests were left out of `tests`, so the verdict is not the TCK's.
    pub partial: bool,
    /// In manifest order, skipped ones included.
    pub tests: Vec<Arc<TestInfo>>,
}

/// What is run, by what, and against which system. It is masked.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Identity {
    pub tck: Provenance,
    pub player_version: String,
    /// No system was asked: the replies are those of a recording.
    pub replay: bool,
    pub checks: CheckMode,
    /// The run variables that the operator supplied.
    pub inputs: Map<String, Value>,
    /// The fields of each binding, by its id.
    pub bindings: Map<String, Value>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Component {
    pub name: String,
    pub source: ComponentSource,
    pub digest: String,
    /// What it was allowed, one grant an item, such as `http: https://dtr.example.com`.
    #[serde(default)]
    pub grants: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ComponentSource {
    #[default]
    BuiltIn,
    Shipped,
    Installed,
}
