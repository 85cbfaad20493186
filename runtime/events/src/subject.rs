//! What events are about: the run, its components, its tests and their steps.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use testlab_contract::Phase;

use crate::CheckpointEntry;

/// The keys that extensions add to a test, step or check, such as `cac`.
pub type Keys = Map<String, Value>;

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

#[derive(Clone, Debug, Default, PartialEq)]
pub struct TestInfo {
    /// Its position in [`RunInfo::tests`]. Ids need not be unique.
    pub index: usize,
    pub id: String,
    pub name: String,
    pub dataspace_version: Option<String>,
    /// The number of top-level steps in all phases.
    pub steps: usize,
    /// The operator chose to skip it.
    pub skipped: bool,
    pub keys: Keys,
    /// What its steps and checks name, whether they run or not: see [`requirements`].
    pub covers: Keys,
    pub checkpoints: Vec<CheckpointEntry>,
}

/// One step of a test. Make it with [`StepRef::new`] or [`StepRef::nested`], then set the fields that apply.
#[derive(Clone, Debug, PartialEq)]
pub struct StepRef {
    pub test: Arc<TestInfo>,
    /// The step under which this one is written.
    pub parent: Option<Arc<StepRef>>,
    pub phase: Phase,
    /// Its position in its own list, from 0.
    pub index: usize,
    /// `execution/3`, or `execution/3/steps/0` for a nested step.
    pub position: String,
    pub id: Option<String>,
    pub uses: String,
    /// `TEST[STEP]:USES`, where STEP is the id or index, after `setup:` or `teardown:` in those phases.
    pub label: String,
    pub name: Option<String>,
    /// Its own keys. [`StepRef::all_keys`] adds the inherited ones.
    pub keys: Keys,
    /// The number of checks written on it.
    pub declared_checks: usize,
    /// It has hidden returns or secret outputs, so what it sees is recorded only when it ends and those are known.
    pub reveals_secrets_late: bool,
}

impl StepRef {
    pub fn new(test: &Arc<TestInfo>, phase: Phase, index: usize, id: Option<&str>, uses: &str) -> Self {
        let number = index.to_string();
        let step = id.unwrap_or(&number);
        let label = match phase {
            Phase::Execution => format!("{}[{step}]:{uses}", test.id),
            _ => format!("{}[{}:{step}]:{uses}", test.id, phase.as_str()),
        };
        Self {
            test: Arc::clone(test),
            parent: None,
            phase,
            index,
            position: format!("{}/{number}", phase.as_str()),
            id: id.map(str::to_owned),
            uses: uses.to_owned(),
            label,
            name: None,
            keys: Keys::new(),
            declared_checks: 0,
            reveals_secrets_late: false,
        }
    }

    /// The step at `index` of the list `parameter` of `parent`.
    pub fn nested(parent: &Arc<StepRef>, parameter: &str, index: usize, id: Option<&str>, uses: &str) -> Self {
        Self {
            parent: Some(Arc::clone(parent)),
            position: format!("{}/{parameter}/{index}", parent.position),
            ..Self::new(&parent.test, parent.phase, index, id, uses)
        }
    }

    /// What events call the step: its id, else its label.
    pub fn step_id(&self) -> &str {
        self.id.as_deref().unwrap_or(&self.label)
    }

    /// Its own keys, and its test's where it has none or an empty one.
    pub fn all_keys(&self) -> Keys {
        owned(inherited_keys([&self.keys, &self.test.keys]))
    }

    /// This step, then those that enclose it, from the inside out.
    pub fn lineage(&self) -> impl Iterator<Item = &StepRef> {
        std::iter::successors(Some(self), |step| step.parent.as_deref())
    }
}

/// Each key of `owners`, from the first that sets it. Lists are never merged.
pub fn inherited_keys<const N: usize>(owners: [&Keys; N]) -> impl Iterator<Item = (&String, &Value)> {
    (0..N).flat_map(move |rank| {
        let set_nearer = move |name: &str| owners[..rank].iter().any(|nearer| nearer.get(name).is_some_and(is_set));
        owners[rank].iter().filter(move |(name, value)| is_set(value) && !set_nearer(name))
    })
}

/// For each key that holds lists of text, as `cac` does, the distinct items of all `owners`.
pub fn requirements<'a>(owners: impl Iterator<Item = &'a Keys>) -> Keys {
    let mut named = BTreeMap::<&str, BTreeSet<&str>>::new();
    for (name, value) in owners.flatten() {
        for item in value.as_array().into_iter().flatten().filter_map(Value::as_str) {
            named.entry(name).or_default().insert(item);
        }
    }
    named.into_iter().map(|(name, items)| (name.to_owned(), items.into_iter().collect())).collect()
}

pub(crate) fn owned<'a>(keys: impl Iterator<Item = (&'a String, &'a Value)>) -> Keys {
    keys.map(|(name, value)| (name.clone(), value.clone())).collect()
}

fn is_set(value: &Value) -> bool {
    !value.is_null() && value.as_array().is_none_or(|items| !items.is_empty())
}
