use std::sync::Arc;

use testlab_contract::Phase;

use crate::{CheckpointEntry, Keys, Location, inherited_keys};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct TestInfo {
    /// Its position among the run's tests. Ids need not be unique.
    pub index: usize,
    pub id: String,
    pub name: String,
    pub dataspace_version: Option<String>,
    /// The number of top-level steps in all phases.
    pub steps: usize,
    /// The operator chose to skip it.
    pub skipped: bool,
    pub keys: Keys,
    /// What its steps and checks name, whether they run or not: see [`requirements`](crate::requirements).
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
    pub source: Option<Location>,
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
            source: None,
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

    /// The step's extension keys. A missing or empty one is inherited from its test.
    pub fn all_keys(&self) -> Keys {
        inherited_keys([&self.keys, &self.test.keys]).map(|(name, value)| (name.clone(), value.clone())).collect()
    }

    /// This step, then those that enclose it, from the inside out.
    pub fn lineage(&self) -> impl Iterator<Item = &StepRef> {
        std::iter::successors(Some(self), |step| step.parent.as_deref())
    }
}
