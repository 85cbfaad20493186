//! Checks a step's `with`, and divides its keys between the step and its wrappers.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::{Map, Value};
use testlab_contract::annotation::Omission;
use testlab_contract::{Caution, HandleUse, Parameter, ServiceClass};
use testlab_language::{Hop, SchemaFault, binding_faults, references, truthy, whole_reference};
use testlab_yaml::{Node, Span};

use super::planner::{Place, Planner};
use super::written::Written;
use crate::diagnostic::Level;
use crate::manifest::class_name;
use crate::plan::{Action, Wrapping};
use crate::references::{Finding, Found, for_each_reference, is_api_key, key_misuse};
use crate::shape::{one_of, span_at};

pub(super) struct Parameters {
    /// An object.
    pub with: Value,
    pub late: Map<String, Value>,
    pub wrappers: Vec<Wrapping>,
}

impl Planner<'_> {
    /// If the step is a dynamic mock, `mock_steps` holds the ids of its nested steps.
    pub(super) fn read_parameters(
        &self,
        step: &Written<'_>,
        place: Place<'_>,
        mock_steps: Option<&BTreeSet<&str>>,
    ) -> Parameters {
        let (mut with, mut late, mut wrappers) = (Map::new(), Map::new(), Vec::new());
        let plain = Parameter::default();
        for (name, entry) in step.with.iter().flat_map(|with| with.map) {
            let marks =
                step.action.as_ref().and_then(|action| action.contract().parameters.get(name)).unwrap_or(&plain);
            if marks.nested.is_some() {
                continue;
            }
            let node = &entry.value;
            let late_place = Place { is_repeated: true, answering: mock_steps.or(place.answering), ..place };
            self.check_references(node, if marks.late { late_place } else { place }, marks.handle, false);
            if marks.secret {
                self.faults.hide(node);
            }
            if !marks.service.is_empty() {
                self.check_service(node, &marks.service);
            }
            let owner = match self.wrapping(step, name, entry.key_span, &mut wrappers) {
                Some(keys) => keys,
                None if marks.late => &mut late,
                None => &mut with,
            };
            owner.insert(name.clone(), node.to_value());
        }
        let ranked = self.context.vocabulary.ranked();
        wrappers.sort_by_key(|wrapping| ranked.iter().position(|entry| Arc::ptr_eq(entry, &wrapping.extension)));
        let parameters = Parameters { with: with.into(), late, wrappers };
        if let Some(action) = &step.action {
            self.check_contract(step, action, &parameters);
        }
        parameters
    }

    /// The keys of the wrapper that takes this parameter, if one does.
    fn wrapping<'w>(
        &self,
        step: &Written<'_>,
        name: &str,
        span: Span,
        wrappers: &'w mut Vec<Wrapping>,
    ) -> Option<&'w mut Map<String, Value>> {
        let contract = step.action.as_ref()?.contract();
        if contract.params["properties"].get(name).is_some() {
            return None;
        }
        let vocabulary = self.context.vocabulary;
        let (extension, position) = vocabulary.wrapper_adding(&contract.id, name)?;
        if !vocabulary.is_enabled(extension) {
            self.faults.rule(span, vocabulary.gate_message(&format!("the parameter `{name}`"), &extension.name));
            return None;
        }
        let index =
            wrappers.iter().position(|wrapping| Arc::ptr_eq(&wrapping.extension, extension)).unwrap_or_else(|| {
                wrappers.push(Wrapping { extension: Arc::clone(extension), with: Map::new().into(), position });
                wrappers.len() - 1
            });
        wrappers[index].with.as_object_mut()
    }

    /// `is_tolerant` says that an unknown name only warns, wherever in the value it stands.
    pub(super) fn check_references(&self, node: &Node, place: Place<'_>, handle: Option<HandleUse>, is_tolerant: bool) {
        let names = self.names(place);
        for_each_reference(node, &mut |found| {
            let found =
                Found { reference: found.reference.clone(), is_tolerated: found.is_tolerated || is_tolerant, ..*found };
            if is_api_key(&found.reference) && !found.place.permitted(handle, true) {
                return self.faults.rule(found.span, key_misuse(found.reference.written));
            }
            match names.judge(&found, self.faults) {
                Some(Finding::Unknown(message)) if found.is_tolerated => self.faults.warn(found.span, message),
                Some(Finding::Unknown(message) | Finding::Wrong(message)) => self.faults.rule(found.span, message),
                Some(Finding::Doubtful(message)) => self.faults.warn(found.span, message),
                None => {}
            }
        });
    }

    fn check_service(&self, node: &Node, classes: &[ServiceClass]) {
        let Some(text) = node.as_str() else { return };
        let services = &self.context.model.services;
        let referred =
            whole_reference(text).and_then(|whole| whole.written.strip_prefix("env.services.")?.split('.').next());
        let is_literal = references(text).next().is_none();
        let Some(name) = referred.or(is_literal.then_some(text)) else { return };
        match services.get(name) {
            None if is_literal => {
                let remedy = self.faults.remedy(name, services.keys(), "declare it under `env.services`");
                self.faults.rule(node.span, format!("there is no service `{name}`{remedy}"));
            }
            Some(Some(service)) if !classes.contains(&service.class) => {
                let (actual, wanted) = (class_name(service.class), one_of(classes.iter().copied().map(class_name)));
                self.faults
                    .rule(node.span, format!("the service `{name}` is a `{actual}`; this step needs a {wanted}"));
            }
            _ => {}
        }
    }

    /// Parameters are bound only when the step runs, so what would fail then is a warning now.
    fn check_contract(&self, step: &Written<'_>, action: &Action, parameters: &Parameters) {
        let contract = action.contract();
        // A parameter of an extension that is not enabled has already been reported.
        let is_gated = |fault: &SchemaFault| match fault.at.first() {
            Some(Hop::Key(name))
                if parameters.with.get(name).is_some() && action.params["properties"].get(name).is_none() =>
            {
                self.context.vocabulary.wrapper_adding(&contract.id, name).is_some()
            }
            _ => false,
        };
        let report = |schema: &Value, with: &Value| {
            for fault in binding_faults(schema, with).into_iter().filter(|fault| !is_gated(fault)) {
                let written = step.with.as_ref().filter(|_| !fault.at.is_empty());
                let span = written.map_or_else(|| step.fields.value_span("uses"), |with| span_at(with.node, &fault.at));
                self.faults.add(Level::Strict, span, format!("`{}` will fail: {fault}", contract.id));
            }
        };
        report(&action.params, &parameters.with);
        if contract.parameters.values().any(|parameter| parameter.late) {
            report(&action.late_params, &parameters.late.clone().into());
        }
        parameters.wrappers.iter().for_each(|wrapping| report(&wrapping.contract().params, &wrapping.with));
        for caution in contract.cautions.iter().filter(|caution| applies(caution, step)) {
            let key = caution.written.as_ref().zip(step.with.as_ref()).map(|(name, with)| with.key_span(name));
            self.faults.warn(key.unwrap_or_else(|| step.fields.value_span("uses")), &caution.message);
        }
        step.with.iter().for_each(|with| self.check_api_parameters(contract, with));
        for Omission { message, unless_written, unless_output } in contract.omissions() {
            let is_written = |name: &String| step.parameter(name).is_some_and(|node| truthy(&node.to_value()));
            let is_output = |name: String| {
                self.earlier_actions.iter().any(|it| it.contract().output["properties"].get(&name).is_some())
            };
            if !unless_written.iter().any(is_written) && !unless_output.is_some_and(is_output) {
                self.faults.warn(step.fields.value_span("uses"), message);
            }
        }
    }
}

fn applies(caution: &Caution, step: &Written<'_>) -> bool {
    let is_written = |name: &String| step.parameter(name).is_some_and(|node| truthy(&node.to_value()));
    let contains = |(name, part): &(String, String)| {
        step.parameter(name).and_then(Node::as_str).is_some_and(|text| text.contains(part))
    };
    caution.written.as_ref().is_none_or(is_written)
        && caution.containing.as_ref().is_none_or(contains)
        && (!caution.unchecked || step.checks.is_empty())
}
