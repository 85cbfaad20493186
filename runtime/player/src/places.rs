//! How records and recordings name a step.

use std::collections::HashMap;
use std::sync::Arc;

use testlab_compiler::plan::{Plan, Step, Test};
use testlab_contract::{Need, Phase};
use testlab_events::StepRef;

use crate::selection::Selected;

/// The `execution` steps of one test, by the names that a recording gives them.
pub struct ExecutionSteps {
    pub test: String,
    /// For each top-level step, since two that do the same have one name.
    by_name: Vec<HashMap<String, Arc<StepRef>>>,
}

impl ExecutionSteps {
    /// Of the test at this position in the plan.
    pub fn of(plan: &Plan, position: usize) -> Self {
        let (test, mut by_name) = (&plan.tests[position], vec![HashMap::new(); plan.tests[position].execution.len()]);
        let selected = Selected { position, info: Arc::new(test.info(position, false)) };
        let top_level = test.execution.iter().enumerate().map(|(index, step)| {
            let about = describe_top_level(plan, &selected, Phase::Execution, index);
            (index, strand_name(Phase::Execution.as_str(), step), step, Arc::new(about))
        });
        let mut pending: Vec<_> = top_level.collect();
        while let Some((top, name, step, about)) = pending.pop() {
            for list in &step.nested {
                pending.extend(list.steps.iter().enumerate().map(|(index, inner)| {
                    let place = StepRef::nested(&about, &list.parameter, index, inner.id.as_deref(), &inner.uses);
                    (top, strand_name(&name, inner), inner, Arc::new(describe(test, inner, place)))
                }));
            }
            by_name[top].insert(name, about);
        }
        Self { test: selected.unique_name(plan), by_name }
    }

    /// `name` is that of a guest's strand, in or under the step at `top_level`.
    pub fn get(&self, top_level: usize, name: &str) -> Option<&Arc<StepRef>> {
        self.by_name.get(top_level)?.get(name.rsplit_once(" by ")?.0)
    }
}

pub(crate) fn describe_top_level(plan: &Plan, selected: &Selected, phase: Phase, index: usize) -> StepRef {
    let test = &plan.tests[selected.position];
    let step = &test.phase(phase)[index];
    describe(test, step, StepRef::new(&selected.info, phase, index, step.id.as_deref(), &step.uses))
}

/// What a recording calls a step. One without an id is known by what it does, and not by its place in its list.
pub(crate) fn strand_name(outer: &str, step: &Step) -> String {
    match &step.id {
        Some(id) => format!("{outer}/{id}"),
        None => format!("{outer}/{}#{:08x}", step.uses, crc32fast::hash(step.with.to_string().as_bytes())),
    }
}

pub(crate) fn describe(test: &Test, step: &Step, place: StepRef) -> StepRef {
    let mut about = step.describe(place);
    about.source = test.source_map.step(&about.position).map(|span| test.source_map.location(span));
    // The tokens in a reply become known as secrets only when the guest seals them, so the recorder must hold back this
    // step's activity.
    about.reveals_secrets_late |= step.contract().is_some_and(|contract| contract.needs.contains(&Need::Credentials));
    about
}
