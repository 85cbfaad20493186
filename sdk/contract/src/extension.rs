use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Step, is_default};

/// All that one component adds.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Extension {
    pub name: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub summary: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub steps: Vec<Step>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub wrappers: Vec<Wrapper>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub keys: Vec<Key>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub reports: Vec<ReportFormat>,
}

/// Parameters added to an existing step, and served by the `around` export.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Wrapper {
    /// The id of the step that is wrapped.
    pub step: String,
    #[serde(default)]
    pub summary: String,
    /// A JSON Schema of an object, whose `properties` are the added keys.
    pub params: Value,
}

/// A key added to the language.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Key {
    pub name: String,
    #[serde(default)]
    pub summary: String,
    pub places: Vec<KeyPlace>,
    /// A JSON Schema of the key's value. It may be annotated with the key's [role](Key::role).
    pub schema: Value,
    /// The component's `check` export judges the values too.
    #[serde(default, skip_serializing_if = "is_default")]
    pub checked: bool,
}

impl Key {
    /// The annotation of [`schema`](Self::schema) that holds a [`KeyRole`].
    pub const ROLE: &str = "x-testlab-role";

    pub fn role(&self) -> Option<KeyRole> {
        KeyRole::deserialize(self.schema.get(Self::ROLE)?).ok()
    }
}

/// What the host does with a key's value, besides recording it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum KeyRole {
    /// On an entry of the manifest's `tests`, `true` marks a test that can be started on demand.
    OnDemand,
    /// A list of the criteria that a test, step or check covers.
    Criteria,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum KeyPlace {
    /// An entry of the manifest's `tests`.
    TestEntry,
    Test,
    Step,
    Check,
}

/// A name for `--report NAME=FILE`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReportFormat {
    pub name: String,
    #[serde(default)]
    pub summary: String,
}
