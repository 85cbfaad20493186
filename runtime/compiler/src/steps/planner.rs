//! Walks the steps of one test in run order, and gives each its meaning.

use std::collections::BTreeSet;
use std::sync::Arc;

use testlab_contract::{Failure, KeyPlace, Nesting, Phase};
use testlab_outline::CheckpointEntry;

use super::written::{Written, WrittenList};
use crate::catalog::Vocabulary;
use crate::diagnostic::{Faults, Level};
use crate::keys::KeyUses;
use crate::manifest::Model;
use crate::plan::{Action, NestedSteps, SourceMap, Step, Test};
use crate::references::{Names, RUN_NAMES, StepNames};
use crate::shape::one_of;

/// What is the same for every test of a TCK.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub model: &'a Model,
    pub vocabulary: &'a Vocabulary<'a>,
    /// The release to check the steps against, besides their test's own.
    pub release: Option<&'a str>,
}

pub(crate) struct PlannedPhases {
    /// In the order of [`Phase::ALL`].
    pub steps: [Vec<Step>; 3],
    pub checkpoints: Vec<CheckpointEntry>,
    pub source_map: SourceMap,
}

/// Where a step is written.
#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    pub phase: Phase,
    pub is_nested: bool,
    pub in_branch: bool,
    pub in_loop: bool,
    /// It may run more than once.
    pub is_repeated: bool,
    /// Inside a dynamic mock, the ids of its steps.
    pub answering: Option<&'a BTreeSet<&'a str>>,
}

impl Place<'_> {
    /// The level of a step's fault. It is lower in a nested step, which fails only if it runs.
    pub fn level(&self) -> Level {
        if self.is_nested { Level::Strict } else { Level::Rule }
    }

    /// The level of a fault in an extension key. It is lower in loops, where existing TCKs have unchecked keys.
    pub fn key_level(&self) -> Level {
        if self.in_loop { Level::Strict } else { Level::Rule }
    }
}

pub(super) struct Planner<'a> {
    pub context: Context<'a>,
    pub test: &'a Test,
    pub faults: &'a Faults,
    pub key_uses: &'a mut KeyUses,
    preconditions: &'a BTreeSet<String>,
    all: StepNames<'a>,
    pub earlier: StepNames<'a>,
    /// The names under the `returns` of earlier built-in steps. No other step stores under a bare name.
    pub earlier_returns: BTreeSet<&'a str>,
    pub earlier_actions: Vec<Arc<Action>>,
    pub checkpoints: Vec<CheckpointEntry>,
    source_map: SourceMap,
}

/// Plans the steps of `test`, whose other fields are already filled in. `path` is its file.
pub(crate) fn plan_phases<'a>(
    phases: &'a [Vec<Written<'a>>; 3],
    test: &'a Test,
    path: &str,
    context: Context<'a>,
    preconditions: &'a BTreeSet<String>,
    key_uses: &'a mut KeyUses,
    faults: &'a Faults,
) -> PlannedPhases {
    let mut all = StepNames::new();
    for (phase, steps) in Phase::ALL.into_iter().zip(phases) {
        steps.iter().for_each(|step| step.for_each_in_phase(&mut |step| add_names(&mut all, phase, step)));
    }
    let (earlier, earlier_returns, earlier_actions, checkpoints) = Default::default();
    let source_map = SourceMap::of_file(path);
    let mut planner = Planner {
        context,
        test,
        faults,
        key_uses,
        preconditions,
        all,
        earlier,
        earlier_returns,
        earlier_actions,
        checkpoints,
        source_map,
    };
    let steps = std::array::from_fn(|index| {
        let phase = Phase::ALL[index];
        let place =
            Place { phase, is_nested: false, in_branch: false, in_loop: false, is_repeated: false, answering: None };
        planner.plan_list(&phases[index], place, phase.as_str())
    });
    PlannedPhases { steps, checkpoints: planner.checkpoints, source_map: planner.source_map }
}

fn add_names<'n>(names: &mut StepNames<'n>, phase: Phase, step: &Written<'n>) {
    if let Some(id) = step.id {
        names.entry((phase, id)).or_default().extend(step.returns.iter().map(|entry| entry.name));
    }
}

impl<'a> Planner<'a> {
    pub fn names<'s>(&'s self, place: Place<'s>) -> Names<'s> {
        Names {
            model: self.context.model,
            steps: Some(&self.all),
            preconditions: Some(self.preconditions),
            earlier: (!place.is_repeated).then_some(&self.earlier),
            in_loop: place.in_loop,
            answering: place.answering,
        }
    }

    fn plan_list(&mut self, steps: &'a [Written<'a>], place: Place<'_>, position: &str) -> Vec<Step> {
        let mut siblings = BTreeSet::new();
        let mut planned = Vec::with_capacity(steps.len());
        for (index, step) in steps.iter().enumerate() {
            planned.push(self.plan_step(step, place, &siblings, &format!("{position}/{index}")));
            let Some(id) = step.id else { continue };
            let span = step.fields.value_span("id");
            if place.phase == Phase::Execution
                && RUN_NAMES.iter().any(|name| name.strip_prefix("execution.") == Some(id))
            {
                self.faults.add(
                    place.level(),
                    span,
                    format!("`execution.{id}` belongs to the run; give this step another id"),
                );
            }
            if !siblings.insert(id) {
                self.faults.warn(
                    span,
                    format!("an earlier step has the id `{id}`, and this one overwrites its returns; rename one"),
                );
            }
        }
        planned
    }

    fn plan_step(
        &mut self,
        step: &'a Written<'a>,
        place: Place<'_>,
        siblings: &BTreeSet<&str>,
        position: &str,
    ) -> Step {
        let check_spans = step.checks.iter().map(|check| check.fields.node.span).collect();
        self.source_map.add(position, step.fields.node.span, check_spans);
        let action = self.admit(step, place);
        let condition = self.read_condition(step, place, siblings);
        self.note_checkpoint(step, place, position);
        let mock_steps = mock_step_ids(step);
        let parameters = self.read_parameters(step, place, mock_steps.as_ref());
        let nested =
            step.nested.iter().map(|list| self.plan_nested(list, place, mock_steps.as_ref(), position)).collect();
        let checks = self.read_checks(step, place);
        let returns = self.read_returns(step, place);
        if place.answering.is_none() {
            add_names(&mut self.earlier, place.phase, step);
            let is_new = |action: &&Arc<Action>| !self.earlier_actions.iter().any(|known| Arc::ptr_eq(known, action));
            self.earlier_actions.extend(step.action.as_ref().filter(is_new).cloned());
            if step.action.as_ref().is_none_or(|action| action.extension.is_built_in()) {
                self.earlier_returns.extend(step.returns.iter().map(|entry| entry.name));
            }
        }
        Step {
            id: step.id.map(str::to_owned),
            name: step.name.map(str::to_owned),
            uses: step.uses.unwrap_or_default().to_owned(),
            action: condition.clone().and(action).map_err(Failure::authoring),
            with: parameters.with,
            late: parameters.late,
            nested,
            wrappers: parameters.wrappers,
            returns,
            checks,
            added_checks: (step.checks.iter().enumerate())
                .filter_map(|(index, check)| Some((index, self.added_check(check)?)))
                .collect(),
            condition: condition.unwrap_or_default(),
            timeout: step.timeout,
            keys: self.key_uses.read(&step.fields, KeyPlace::Step, self.context.vocabulary, place.key_level()),
        }
    }

    fn plan_nested(
        &mut self,
        list: &'a WrittenList<'a>,
        outer: Place<'_>,
        mock_steps: Option<&BTreeSet<&str>>,
        position: &str,
    ) -> NestedSteps {
        let nesting = list.nesting;
        let place = Place {
            phase: outer.phase,
            is_nested: true,
            in_branch: outer.in_branch || nesting == Nesting::Branch,
            in_loop: outer.in_loop || nesting == Nesting::Loop,
            is_repeated: outer.is_repeated || nesting != Nesting::Branch,
            answering: if nesting == Nesting::Answer { mock_steps } else { outer.answering },
        };
        let steps = self.plan_list(&list.steps, place, &format!("{position}/{}", list.parameter));
        NestedSteps { parameter: list.parameter.clone(), nesting, steps, written: list.node.clone() }
    }

    /// What runs the step, or why it cannot run here.
    fn admit(&self, step: &Written<'_>, place: Place<'_>) -> Result<Arc<Action>, String> {
        let uses = step.uses.ok_or("this step has no `uses`")?;
        let span = step.fields.value_span("uses");
        let refuse = |level, message: String| {
            self.faults.add(level, span, message.clone());
            Err(message)
        };
        let vocabulary = self.context.vocabulary;
        let gate = |extension| refuse(Level::Rule, vocabulary.gate_message(&format!("the step `{uses}`"), extension));
        let Some(action) = &step.action else {
            return match (uses.split('/').next(), vocabulary.dormant_plugin(uses)) {
                (Some(prefix), _) if self.context.model.refused.iter().any(|name| name == prefix) => {
                    Err(format!("`{prefix}` did not load"))
                }
                (_, Some(plugin)) => gate(plugin),
                _ => refuse(place.level(), self.unknown_step(uses)),
            };
        };
        let contract = action.contract();
        let lacks =
            |release: &&str| !contract.releases.is_empty() && !contract.releases.iter().any(|known| known == release);
        let not_in =
            |release| format!("the release `{release}` has no step `{uses}`; it needs {}", one_of(&contract.releases));
        if !vocabulary.is_enabled(&action.extension) {
            return gate(&action.extension.name);
        }
        if !contract.phases.contains(&place.phase) {
            let (phase, allowed) = (place.phase.as_str(), one_of(contract.phases.iter().map(|phase| phase.as_str())));
            return refuse(Level::Rule, format!("`{uses}` cannot run in `{phase}`; move it to {allowed}"));
        }
        if let Some(release) = self.test.dataspace_version.as_deref().filter(lacks) {
            return refuse(Level::Warning, not_in(release));
        }
        if let Some(release) = self.context.release.filter(lacks) {
            self.faults.warn(span, not_in(release));
        }
        step.nested_fault
            .as_ref()
            .map_or_else(|| Ok(Arc::clone(action)), |fault| Err(format!("its nested steps are not valid: {fault}")))
    }

    fn unknown_step(&self, uses: &str) -> String {
        match uses.split('/').next() {
            Some("validate") => format!("`{uses}` is a check, not a step; list it under the `validate` of a step"),
            Some("precondition") => {
                format!("`{uses}` is not a step; use a variable, or the manifest's `preconditions`")
            }
            _ => {
                let known = std::iter::once_with(|| self.context.vocabulary.step_ids()).flatten();
                format!("unknown step `{uses}`{}", self.faults.remedy(uses, known, "`testlab docs` lists the steps"))
            }
        }
    }
}

/// For a dynamic mock, the ids of the steps that work out its replies.
fn mock_step_ids<'n>(step: &Written<'n>) -> Option<BTreeSet<&'n str>> {
    let contract = step.action.as_deref()?.contract();
    contract.parameters.values().find(|parameter| parameter.nested == Some(Nesting::Answer))?;
    let mut ids = BTreeSet::new();
    for nested in step.nested.iter().filter(|list| list.nesting == Nesting::Answer).flat_map(|list| &list.steps) {
        nested.for_each_in_phase(&mut |step| ids.extend(step.id));
    }
    Some(ids)
}
