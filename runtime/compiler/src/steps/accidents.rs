//! Paths and schemas with which a check would pass by accident. Exact rules refuse them, and loose ones warn.

use serde_json::Value;
use testlab_contract::CheckMode;
use testlab_language::{path_fault, references, schema_faults, whole_reference};
use testlab_yaml::Span;

use super::planner::Planner;
use crate::diagnostic::Level;

impl Planner<'_> {
    pub(super) fn check_path(&self, path: &str, may_be_json_path: bool, span: Span) {
        match path_fault(path, may_be_json_path).filter(|_| references(path).next().is_none()) {
            Some((message, true)) => self.faults.add(self.accident_level(), span, message),
            Some((message, false)) if self.context.model.checks != CheckMode::Exact => self.faults.warn(span, message),
            _ => {}
        }
    }

    pub(super) fn check_schema(&self, schema: &Value, span: Span) {
        let model = self.context.model;
        let messages = match schema.as_str().and_then(whole_reference) {
            Some(reference) => {
                let in_template = || model.template(reference.name()).map(schema_faults).unwrap_or_default();
                let mut known = model.schema_faults.borrow_mut();
                let faults = known.entry(reference.name().to_owned()).or_insert_with(in_template);
                faults.iter().map(|fault| format!("in `{}`, {fault}", reference.written)).collect()
            }
            None => schema_faults(schema),
        };
        messages.into_iter().for_each(|message| self.faults.add(self.accident_level(), span, message));
    }

    fn accident_level(&self) -> Level {
        match self.context.model.checks {
            CheckMode::Loose => Level::Warning,
            CheckMode::Exact => Level::Rule,
            // The operator's flag holds for a package too, which is compiled leniently.
            CheckMode::Both => Level::Fatal,
        }
    }
}
