//! Finds the inputs that a TCK uses as credentials, so that they are masked from the start of the run, and not only
//! from the step that uses them.

use std::collections::{HashMap, HashSet};

use serde_json::Value;
use testlab_compiler::plan::{Plan, Step};
use testlab_contract::secret_names::names_a_statement;
use testlab_contract::{HandleUse, Nesting, Phase, VariableUse};
use testlab_language::{references, references_in, step_of, store_name, whole_reference};
use testlab_mask::{Masker, is_secret_name};
use testlab_settings::Inputs;

type Names<'a> = HashSet<&'a str>;

/// The names of secret inputs, grouped by what shows that they are secret.
#[derive(Default)]
pub(super) struct SecretUses<'a> {
    /// Inputs used in a secret variable, a secret parameter or a service's `auth`.
    pub declared: Names<'a>,
    /// Inputs that are secret only by the name of the member, header or query parameter that they are written under.
    pub named: Names<'a>,
    /// Inputs used somewhere inside a document that has a secret name.
    pub enclosed: Names<'a>,
    /// The same, where that document is a statement, such as a participant's id in a verifiable credential.
    pub stated: Names<'a>,
}

/// Where a step leaves a value.
#[derive(PartialEq, Eq, Hash)]
enum Slot<'a> {
    Returns(Phase, &'a str),
    Variable(&'a str),
    LoopItem,
}

struct Search<'a> {
    inputs: &'a Inputs,
    templates: HashMap<String, &'a Value>,
    /// For each slot, the inputs that its value is made from, because a step encoded, took apart or looped over them.
    carried: HashMap<Slot<'a>, Names<'a>>,
    /// A masker that is taught no values, so it hides text only for where it stands, such as a URL's password.
    rules: Masker,
    found: SecretUses<'a>,
}

impl<'a> SecretUses<'a> {
    pub fn find(plan: &'a Plan, inputs: &'a Inputs) -> Self {
        if inputs.is_empty() {
            return Self::default();
        }
        let literals = plan.variables.iter().filter_map(|it| Some((it.id.clone(), it.value.as_ref()?)));
        let data = plan.testdata.iter().filter_map(|it| Some((format!("testdata.{}", it.id), it.json.as_deref()?)));
        let templates: HashMap<_, _> = literals.chain(data).collect();
        let written: Vec<&Value> = templates.values().copied().collect();
        let (carried, rules, found) = Default::default();
        let mut search = Search { inputs, templates, carried, rules, found };

        written.into_iter().for_each(|template| search.by_names(template));
        for variable in &plan.variables {
            if variable.secret {
                search.found.declared.extend(search.behind(vec![&variable.id]));
            } else if is_secret_name(&variable.id) {
                search.found.named.extend(search.behind(vec![&variable.id]));
            }
        }
        for service in &plan.services {
            ["api_key", "client_secret"].iter().for_each(|name| search.declare(&service.with["auth"][name]));
        }
        plan.tests.iter().flat_map(|test| test.steps()).for_each(|(phase, step)| search.step(phase, step));
        search.found
    }
}

impl<'a> Search<'a> {
    fn step(&mut self, phase: Phase, step: &'a Step) {
        let wrappers = step.wrappers.iter().map(|wrapping| &wrapping.with);
        [&step.with].into_iter().chain(step.late.values()).chain(wrappers).for_each(|with| self.by_names(with));

        let (mut passed_on, mut outputs) = (Vec::new(), Vec::new());
        for (name, marks) in step.contract().into_iter().flat_map(|contract| &contract.parameters) {
            let Some(value) = step.with.get(name).or(step.late.get(name)) else { continue };
            if marks.secret {
                self.declare(value);
            }
            if marks.handle == Some(HandleUse::Headers) {
                self.headers(value);
            }
            match marks.variable {
                Some(VariableUse::Write) => outputs.extend(value.as_str().map(Slot::Variable)),
                Some(VariableUse::Read) => passed_on.extend(value.as_str().map(store_name)),
                None => {}
            }
            if marks.encoded_in_output || marks.variable == Some(VariableUse::Read) {
                passed_on.extend(names_in(value));
            }
        }
        for list in &step.nested {
            let outer_items = self.carried.get(&Slot::LoopItem).cloned().unwrap_or_default();
            if list.nesting == Nesting::Loop {
                self.carried.insert(Slot::LoopItem, self.behind(names_in(&step.with)));
            }
            list.steps.iter().for_each(|nested| self.step(phase, nested));
            self.carried.insert(Slot::LoopItem, outer_items);
        }
        let passed_on = self.behind(passed_on);
        outputs.extend(step.id.as_deref().map(|id| Slot::Returns(phase, id)));
        outputs.extend(step.returns.iter().map(|entry| Slot::Variable(&entry.name)));
        self.carried.extend(outputs.into_iter().map(|slot| (slot, passed_on.clone())));
    }

    fn declare(&mut self, value: &'a Value) {
        self.found.declared.extend(self.behind(names_in(value)));
    }

    /// Finds the inputs in secret headers. More names count as secret in headers than elsewhere, and `value` may be a
    /// reference to a variable that holds the headers.
    fn headers(&mut self, value: &'a Value) {
        let template = value.as_str().and_then(whole_reference).and_then(|whole| self.templates.get(whole.name()));
        for (name, value) in template.copied().unwrap_or(value).as_object().into_iter().flatten() {
            if self.rules.is_secret_header(name) {
                self.found.named.extend(self.behind(names_in(value)));
            }
        }
    }

    fn by_names(&mut self, value: &'a Value) {
        match value {
            Value::Array(items) => items.iter().for_each(|item| self.by_names(item)),
            Value::Object(members) => {
                for (name, member) in members {
                    if is_secret_name(name) {
                        let inputs = self.behind(names_in(member));
                        match (member.is_string(), names_a_statement(name)) {
                            (true, _) => self.found.named.extend(inputs),
                            (false, true) => self.found.stated.extend(inputs),
                            (false, false) => self.found.enclosed.extend(inputs),
                        }
                    }
                    self.by_names(member);
                }
            }
            Value::String(text) if text.contains(['=', '@']) => self.in_url(text),
            _ => {}
        }
    }

    /// Finds the inputs that a URL or a form uses as a password or a secret parameter. It replaces each reference with
    /// a placeholder, masks the text, and sees which placeholders are gone.
    fn in_url(&mut self, text: &'a str) {
        let stand_in = |number: usize| format!("reference{number}x");
        let (mut sample, mut copied) = (String::new(), 0);
        for (number, reference) in references(text).enumerate() {
            sample.extend([&text[copied..reference.span.start], &stand_in(number)]);
            copied = reference.span.end;
        }
        sample += &text[copied..];
        let masked = self.rules.text(&sample);
        if masked != sample {
            let hidden = references(text).enumerate().filter(|(number, _)| !masked.contains(&stand_in(*number)));
            self.found.named.extend(self.behind(hidden.map(|(_, reference)| reference.name()).collect()));
        }
    }

    /// The inputs that these names of the store are made from.
    fn behind(&self, mut pending: Vec<&'a str>) -> Names<'a> {
        let (mut seen, mut inputs) = (Names::new(), Names::new());
        while let Some(name) = pending.pop() {
            if !seen.insert(name) {
                continue;
            }
            let slot = match step_of(name) {
                Some((phase, id)) => Slot::Returns(phase, id),
                None if let Some(rest) = name.strip_prefix("preconditions.") => {
                    Slot::Returns(Phase::Execution, rest.split('.').next().unwrap_or(rest))
                }
                None if name.starts_with("each.item") => Slot::LoopItem,
                None => Slot::Variable(name),
            };
            inputs.extend(self.carried.get(&slot).into_iter().flatten());
            if self.inputs.get(name).is_some_and(|value| !value.is_null()) {
                inputs.insert(name);
            } else if let Some(template) = self.templates.get(name) {
                pending.extend(names_in(template));
            }
        }
        inputs
    }
}

fn names_in(value: &Value) -> Vec<&str> {
    references_in(value).iter().map(|reference| reference.name()).collect()
}
