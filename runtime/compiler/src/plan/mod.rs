//! What the player runs: a TCK with every name resolved and every rule checked.

mod environment;
mod source_map;
mod step;

use std::sync::Arc;

use serde::Serialize;
use serde_json::{Map, Value};
use testlab_contract::{CheckMode, Need, Phase};
use testlab_outline::{CheckpointEntry, Keys, Provenance, TestInfo};
use testlab_settings::Requirements;

pub use environment::{Asset, Service, Variable, VariableSource, VariableType};
pub use source_map::SourceMap;
pub use step::{Action, Check, NestedSteps, Return, Step, Wrapping};
pub use testlab_openapi::{Api, Syntax};
pub use testlab_outline::Signer;
pub use testlab_yaml::{Position, Span};

use crate::Entry;

/// A compiled TCK. Share it in an `Arc`.
#[derive(Debug, Default)]
pub struct Plan {
    pub id: String,
    pub metadata: Metadata,
    /// The manifest's `dataspace.version`, and its `infrastructure` or else that of the tests, merged.
    pub requirements: Requirements,
    pub variables: Vec<Variable>,
    pub services: Vec<Service>,
    pub schemas: Vec<Asset>,
    pub testdata: Vec<Asset>,
    pub apis: Vec<Arc<Api>>,
    /// The manifest requires the binding `engine.discovery`.
    pub needs_discovery: bool,
    pub components: Vec<Component>,
    /// In run order; the preconditions, if any, come first.
    pub tests: Vec<Test>,
    /// False for a manifest with no `tests` key, which is valid but cannot be run.
    pub lists_tests: bool,
    /// Every file that the TCK is made of, from its root, the manifest first.
    pub files: Vec<String>,
    /// The extension keys in use whose contracts give them the role `criteria`.
    pub criteria_keys: Vec<String>,
    pub checks: CheckMode,
    /// Set by whoever read the files, since the compiler reads only those that the TCK uses.
    pub provenance: Provenance,
}

#[derive(Clone, Debug, Default)]
pub struct Metadata {
    pub name: String,
    pub version: String,
    pub description: Option<String>,
    /// Every field, defaults included. In a manifest, these are what `${{ metadata.FIELD }}` reads.
    pub fields: Map<String, Value>,
}

/// A WebAssembly component that the TCK ships.
#[derive(Clone, Debug, PartialEq)]
pub struct Component {
    pub id: String,
    /// From the TCK's root: `components/acme.wasm`.
    pub path: String,
    pub allow: Allow,
}

/// What a shipped component asks for, as written.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Allow {
    pub http: Vec<String>,
    pub variables: Vec<String>,
    pub mocks: bool,
    pub operator: bool,
}

#[derive(Debug, Default)]
pub struct Test {
    /// Its name under `tests/`, by which `skip_tests` knows it. A test with no file of its own has its id here.
    pub file: String,
    pub id: String,
    pub metadata: Metadata,
    pub skippable: bool,
    /// If it fails, the other tests are skipped.
    pub is_preconditions: bool,
    /// A key on its entry in the manifest says that it can be started on demand.
    pub is_on_demand: bool,
    pub dataspace_version: Option<String>,
    /// Extension keys on its entry in the manifest.
    pub entry_keys: Keys,
    /// Extension keys in its file.
    pub keys: Keys,
    pub setup: Vec<Step>,
    pub execution: Vec<Step>,
    pub teardown: Vec<Step>,
    /// In run order.
    pub checkpoints: Vec<CheckpointEntry>,
    pub source_map: SourceMap,
}

impl Plan {
    /// The API file for which `value` stands in the store and in records.
    pub fn api_of(&self, value: &Value) -> Option<&Arc<Api>> {
        self.apis.iter().find(|api| api.summary() == value)
    }

    /// Every step of every test, nested ones included.
    pub fn all_steps(&self) -> impl Iterator<Item = &Step> {
        self.tests.iter().flat_map(Test::all_steps)
    }

    /// The extensions whose steps or wrappers can run, in catalog order.
    pub fn extensions_used(&self) -> Vec<&Arc<Entry>> {
        let mut used: Vec<&Arc<Entry>> = self.all_steps().flat_map(Step::extensions).collect();
        used.sort_by_key(|entry| entry.index);
        used.dedup_by_key(|entry| entry.index);
        used
    }
}

impl Test {
    pub fn phase(&self, phase: Phase) -> &[Step] {
        match phase {
            Phase::Setup => &self.setup,
            Phase::Execution => &self.execution,
            Phase::Teardown => &self.teardown,
        }
    }

    /// The top-level steps of all phases, in run order.
    pub fn steps(&self) -> impl Iterator<Item = (Phase, &Step)> {
        Phase::ALL.into_iter().flat_map(|phase| self.phase(phase).iter().map(move |step| (phase, step)))
    }

    /// Each step, followed by those nested in it.
    pub fn all_steps(&self) -> impl Iterator<Item = &Step> {
        let mut pending: Vec<&Step> = self.steps().map(|(_, step)| step).collect();
        pending.reverse();
        std::iter::from_fn(move || {
            let step = pending.pop()?;
            pending.extend(step.nested.iter().flat_map(|list| &list.steps).rev());
            Some(step)
        })
    }

    /// Whether the contract of any step declares this need, such as [`Need::Mocks`].
    pub fn needs(&self, need: Need) -> bool {
        self.all_steps().filter_map(Step::contract).any(|contract| contract.needs.contains(&need))
    }

    /// The steps that may open a mock which asks for no key.
    pub fn public_mocks(&self) -> impl Iterator<Item = &Step> {
        self.all_steps().filter(|step| step.may_open_public_mock())
    }

    /// Whether the test can be started on demand.
    pub fn on_demand(&self) -> bool {
        self.is_on_demand
    }

    /// How events describe the test, as the `index`th of a run.
    pub fn info(&self, index: usize, skipped: bool) -> TestInfo {
        TestInfo {
            index,
            id: self.id.clone(),
            name: self.metadata.name.clone(),
            dataspace_version: self.dataspace_version.clone(),
            steps: self.steps().count(),
            skipped,
            keys: self.keys.clone(),
            covers: testlab_outline::requirements(
                self.all_steps().flat_map(|step| step.checks.iter().map(|check| &check.keys).chain([&step.keys])),
            ),
            checkpoints: self.checkpoints.clone(),
        }
    }
}
