//! `if`.

use std::collections::BTreeSet;

use testlab_contract::Phase;
use testlab_language::{Condition, step_of};
use testlab_settings::{BindingId, binding_variable_names};

use super::planner::{Place, Planner};
use super::written::Written;
use crate::references::RUN_NAMES;

impl Planner<'_> {
    /// `siblings` are the ids of the earlier steps of its list. The error is why the text is no condition.
    pub(super) fn read_condition(
        &self,
        step: &Written<'_>,
        place: Place<'_>,
        siblings: &BTreeSet<&str>,
    ) -> Result<Option<Condition>, String> {
        let Some(text) = step.condition else { return Ok(None) };
        let misplaced = match place {
            Place { is_nested: true, .. } => Some("a nested step cannot have an `if`; put it in a step that branches"),
            Place { phase: Phase::Teardown, .. } => {
                Some("teardown always runs, so its steps cannot have an `if`; remove it")
            }
            _ => None,
        };
        if let Some(message) = misplaced {
            self.faults.rule(step.fields.key_span("if"), message);
            return Ok(None);
        }
        let span = step.fields.value_span("if");
        let condition = Condition::parse(text).inspect_err(|message| self.faults.rule(span, message))?;
        if condition == Condition::Never {
            self.faults
                .warn(span, "`failure()` never holds, because a failure ends the phase; move the step to `teardown`");
        }
        if let Some(id) = condition.step().filter(|id| !siblings.contains(id)) {
            let remedy = self.faults.remedy(id, siblings, "name an earlier top-level step of this phase");
            self.faults.rule(span, format!("`steps.{id}` has no outcome by then{remedy}"));
        }
        if let Some(name) = condition.variable().filter(|name| !self.is_stored(name)) {
            let general = "name a variable, without `env.`, or a name under an earlier step's `returns`";
            let remedy = match self
                .earlier
                .iter()
                .take_while(|_| !self.faults.is_flooded())
                .find(|(_, returns)| returns.contains(&name))
            {
                Some(((phase, id), _)) => {
                    format!("; only built-in steps store bare names, so write `vars.{}.{id}.{name}`", phase.as_str())
                }
                None => self.faults.remedy(name, self.stored_names(), general),
            };
            self.faults.rule(span, format!("`vars.{name}` names nothing that is stored by then{remedy}"));
        }
        Ok(Some(condition))
    }

    fn is_stored(&self, name: &str) -> bool {
        let model = self.context.model;
        let is_return = |step| {
            let returned = name.splitn(3, '.').nth(2);
            self.earlier.get(&step).is_some_and(|returns| returned.is_some_and(|returned| returns.contains(&returned)))
        };
        model.is_absent
            || model.variables.contains_key(name)
            || RUN_NAMES.contains(&name)
            || self.earlier_returns.contains(name)
            || BindingId::of_variable(name).is_some()
            || step_of(name).is_some_and(is_return)
    }

    fn stored_names(&self) -> impl Iterator<Item = String> {
        let of_steps = self.earlier.iter().flat_map(|((phase, id), returns)| {
            returns.iter().map(move |name| format!("{}.{id}.{name}", phase.as_str()))
        });
        let of_bindings = std::iter::once_with(binding_variable_names).flatten();
        self.context
            .model
            .variables
            .keys()
            .cloned()
            .chain(of_steps)
            .chain(self.earlier_returns.iter().map(|name| (*name).to_owned()))
            .chain(of_bindings)
    }
}
