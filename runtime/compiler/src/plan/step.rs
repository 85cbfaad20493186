use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Map, Value};
use testlab_contract::{self as contract, Failure, Nesting};
use testlab_language::Condition;
use testlab_outline::{Keys, StepRef};
use testlab_yaml::Node;

use crate::Entry;

/// One step of a test. References in it are still as written.
#[derive(Debug)]
pub struct Step {
    pub id: Option<String>,
    pub name: Option<String>,
    pub uses: String,
    /// What runs, or the failure with which the step ends when it is reached.
    pub action: Result<Arc<Action>, Failure>,
    /// An object: `with`, without nested lists, late parameters and the keys of wrappers.
    pub with: Value,
    /// The parameters that are resolved only when the step asks for them.
    pub late: Map<String, Value>,
    /// The lists of steps that are written, in the contract's order.
    pub nested: Vec<NestedSteps>,
    /// Outermost first.
    pub wrappers: Vec<Wrapping>,
    pub returns: Vec<Return>,
    pub checks: Vec<Check>,
    /// What runs each check that an extension contributes, by its position in `checks`.
    pub added_checks: BTreeMap<usize, Arc<Action>>,
    pub condition: Option<Condition>,
    pub timeout: Option<Duration>,
    /// Its own extension keys; [`StepRef::all_keys`] adds the test's.
    pub keys: Keys,
}

/// A type of step, and the extension that runs it.
#[derive(Debug)]
pub struct Action {
    pub extension: Arc<Entry>,
    /// The schema that [`Step::with`] is bound to: the contract's, without nested and late parameters.
    pub params: Value,
    /// The schema of [`Step::late`].
    pub late_params: Value,
    pub(crate) position: usize,
}

#[derive(Debug)]
pub struct NestedSteps {
    pub parameter: String,
    pub nesting: Nesting,
    pub steps: Vec<Step>,
    /// The list as written, for the record of the enclosing step's inputs.
    pub written: Node,
}

/// A wrapper that runs around a step, because the test wrote some of its keys.
#[derive(Debug)]
pub struct Wrapping {
    pub extension: Arc<Entry>,
    /// An object of those keys.
    pub with: Value,
    pub(crate) position: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Return {
    /// A path into the step's result.
    pub name: String,
    /// `Some(false)` reveals what its name alone would mask.
    pub hidden: Option<bool>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Check {
    pub uses: String,
    pub name: Option<String>,
    /// An object.
    pub with: Value,
    /// Its own extension keys.
    pub keys: Keys,
}

impl Action {
    pub fn contract(&self) -> &contract::Step {
        &self.extension.contract().steps[self.position]
    }
}

impl Wrapping {
    pub fn contract(&self) -> &contract::Wrapper {
        &self.extension.contract().wrappers[self.position]
    }
}

impl Step {
    pub fn contract(&self) -> Option<&contract::Step> {
        self.action.as_deref().ok().map(Action::contract)
    }

    /// The checks written on it and on the steps nested in it.
    pub fn check_count(&self) -> usize {
        self.checks.len() + self.nested.iter().flat_map(|list| &list.steps).map(Step::check_count).sum::<usize>()
    }

    /// Whether its contract says so, or a component that is not built in takes part.
    pub fn may_add_checks(&self) -> bool {
        self.extensions().any(|extension| !extension.is_built_in())
            || self.contract().is_some_and(|it| it.makes_checks())
    }

    /// Adds what the plan knows to the description that events carry.
    pub fn describe(&self, place: StepRef) -> StepRef {
        let has_secret_outputs = self.contract().is_some_and(|contract| !contract.secret_outputs.is_empty());
        StepRef {
            name: self.name.clone(),
            keys: self.keys.clone(),
            declared_checks: self.checks.len(),
            reveals_secrets_late: has_secret_outputs || self.returns.iter().any(|entry| entry.hidden == Some(true)),
            ..place
        }
    }

    /// Those that run it, wrap it or check it.
    pub fn extensions(&self) -> impl Iterator<Item = &Arc<Entry>> {
        let own = self.action.iter().chain(self.added_checks.values()).map(|action| &action.extension);
        own.chain(self.wrappers.iter().map(|wrapping| &wrapping.extension))
    }

    /// Any value but null or `false` counts, since a reference may resolve to true.
    pub(super) fn may_open_public_mock(&self) -> bool {
        let Some(contract) = self.contract() else { return false };
        let mut switches = contract.parameters.iter().filter(|(_, parameter)| parameter.makes_mock_public);
        contract.opens_public_mock
            || switches.any(|(name, _)| {
                let value = self.with.get(name).unwrap_or(&contract.params["properties"][name]["default"]);
                !matches!(value, Value::Null | Value::Bool(false))
            })
    }
}
