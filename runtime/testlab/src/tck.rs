use std::sync::Arc;

use testlab_compiler::Diagnostic;
use testlab_compiler::plan::{Plan, Variable, VariableSource};
use testlab_contract::Extension;
use testlab_package::Package;
use testlab_player::{InputFault, Program, Run, RunOptions};

use crate::evidence::KitSource;
use crate::{Error, Lab};

/// A compiled TCK, which can be run any number of times. Clones are cheap.
#[derive(Clone)]
pub struct Tck {
    pub(crate) lab: Lab,
    pub(crate) program: Arc<Program>,
    pub(crate) warnings: Vec<Diagnostic>,
    pub(crate) package: Option<Arc<Package>>,
    pub(crate) source: KitSource,
}

impl Tck {
    /// Its tests, variables, services and components.
    pub fn plan(&self) -> &Plan {
        &self.program.plan
    }

    /// The variables that the operator supplies. One with no `value` to fall back on is required.
    pub fn inputs(&self) -> impl Iterator<Item = &Variable> {
        self.plan().variables.iter().filter(|variable| variable.source == VariableSource::Input)
    }

    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// The package that it came from.
    pub fn package(&self) -> Option<&Package> {
        self.package.as_deref()
    }

    /// What the shipped component with this id adds.
    pub fn contract(&self, component: &str) -> Option<&Extension> {
        let mut entries = self.program.extensions.iter().map(|extension| &extension.entry);
        entries.find(|entry| !entry.is_built_in() && entry.name == component).map(|entry| entry.contract())
    }

    /// What a run with these options would be refused for, input by input. It sends nothing.
    pub fn input_faults(&self, options: RunOptions) -> Vec<InputFault> {
        testlab_player::input_faults(&self.lab.platform, &self.program, options)
    }

    /// Prepares a run, inside a Tokio runtime; see [`Run::new`].
    pub fn prepare(&self, options: RunOptions) -> Result<Run, Error> {
        Ok(Run::new(&self.lab.platform, &self.program, options)?)
    }
}
