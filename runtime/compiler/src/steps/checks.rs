//! `validate` and `returns`.

use serde_json::{Map, Value};
use testlab_contract::{CheckMode, KeyPlace, Phase};
use testlab_language::{CheckFault, OutputFields, check_faults, is_schema_check, path_root, severity_fault};

use super::planner::{Place, Planner};
use super::written::{Written, WrittenCheck};
use crate::diagnostic::Level;
use crate::plan::{Check, Return};
use crate::shape::one_of;

impl Planner<'_> {
    pub(super) fn read_checks(&mut self, step: &Written<'_>, place: Place<'_>) -> Vec<Check> {
        if step.checks.is_empty() {
            return Vec::new();
        }
        if place.phase != Phase::Execution {
            let effect = if place.phase == Phase::Setup { "can fail the test" } else { "never change the verdict" };
            let message =
                format!("checks in `{}` {effect}, but belong in `execution`; move them", place.phase.as_str());
            self.faults.add(Level::Strict, step.fields.key_span("validate"), message);
        }
        let output = step.action.as_ref().map(|action| OutputFields::of(&action.contract().output));
        step.checks.iter().map(|check| self.read_check(check, output.as_ref(), place)).collect()
    }

    fn read_check(&mut self, check: &WrittenCheck<'_>, output: Option<&OutputFields<'_>>, place: Place<'_>) -> Check {
        let with = check.with.as_ref().map_or_else(|| Value::Object(Map::new()), |with| with.node.to_value());
        let is_severity = |fault: &CheckFault| severity_fault(&with).is_some_and(|bad| bad.message == fault.message);
        let added = self.added_check(check).inspect(|action| self.check_added(check, action, &with, place));
        let own_uses = check.uses.filter(|_| added.is_none());
        for fault in own_uses.map(|uses| check_faults(uses, &with, output)).unwrap_or_default() {
            let span = match (&fault.key, &check.with) {
                (Some(key), Some(with)) => with.key_span(key),
                _ => check.fields.value_span("uses"),
            };
            let level = match fault.warning {
                true if self.context.model.checks == CheckMode::Exact => continue,
                true => Level::Warning,
                false if is_severity(&fault) => Level::Rule,
                false => place.level(),
            };
            self.faults.add(level, span, fault.message);
        }
        if let Some(written) = &check.with {
            for key in ["input", "path"] {
                with[key].as_str().inspect(|path| self.check_path(path, key == "path", written.value_span(key)));
            }
            if check.uses.is_some_and(is_schema_check) && !self.check_api_schema(written) {
                self.check_schema(&with["schema"], written.key_span("schema"));
            }
        }
        for entry in check.with.iter().flat_map(|with| with.map.values()) {
            // The checks of a top-level step may read its outputs by their bare names.
            self.check_references(&entry.value, place, None, !place.is_nested);
        }
        Check {
            uses: check.uses.unwrap_or_default().to_owned(),
            name: check.name.map(str::to_owned),
            with,
            keys: self.key_uses.read(&check.fields, KeyPlace::Check, self.context.vocabulary, place.key_level()),
        }
    }

    pub(super) fn read_returns(&self, step: &Written<'_>, place: Place<'_>) -> Vec<Return> {
        if let Some(action) = step.action.as_ref().filter(|_| !step.returns.is_empty()) {
            let (uses, output) = (&action.contract().id, OutputFields::of(&action.contract().output));
            for entry in step.returns.iter().filter(|entry| !output.allows_return(entry.name)) {
                let general = format!("start the name with {}", one_of(output.roots()));
                let remedy = self.faults.remedy(path_root(entry.name), output.roots(), &general);
                self.faults.add(place.level(), entry.span, format!("`{uses}` has no output `{}`{remedy}", entry.name));
            }
        }
        step.returns.iter().for_each(|entry| self.check_path(entry.name, false, entry.span));
        step.returns.iter().map(|entry| Return { name: entry.name.to_owned(), hidden: entry.hidden }).collect()
    }
}
