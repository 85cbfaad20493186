//! The checks that extensions contribute.

use std::sync::Arc;

use serde_json::Value;
use testlab_language::{binding_faults, severity_fault};

use super::planner::{Place, Planner};
use super::written::WrittenCheck;
use crate::plan::Action;
use crate::shape::span_at;

impl Planner<'_> {
    /// The step that `check` names, if that may stand under `validate`.
    pub(super) fn added_check(&self, check: &WrittenCheck<'_>) -> Option<Arc<Action>> {
        self.context.vocabulary.action(check.uses?).filter(|action| action.contract().is_check())
    }

    pub(super) fn check_added(&self, check: &WrittenCheck<'_>, action: &Action, with: &Value, place: Place<'_>) {
        let (vocabulary, contract, at_uses) =
            (self.context.vocabulary, action.contract(), check.fields.value_span("uses"));
        if !vocabulary.is_enabled(&action.extension) {
            let message = vocabulary.gate_message(&format!("the check `{}`", contract.id), &action.extension.name);
            self.faults.fatal(at_uses, message);
        }
        let Some(written) = &check.with else { return };
        self.check_api_parameters(contract, written);
        severity_fault(with).inspect(|fault| self.faults.rule(written.key_span("severity"), &fault.message));
        // The player reads these two itself.
        let mut own = with.clone();
        if let Value::Object(own) = &mut own {
            own.retain(|name, _| name != "severity" && name != "input");
        }
        let is_about_input = |fault: &testlab_language::SchemaFault| fault.message.contains("`input`");
        for fault in binding_faults(&action.params, &own).iter().filter(|fault| !is_about_input(fault)) {
            let span = if fault.at.is_empty() { at_uses } else { span_at(written.node, &fault.at) };
            self.faults.add(place.level(), span, format!("`{}` will fail: {fault}", contract.id));
        }
    }
}
