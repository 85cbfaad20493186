//! Checks that tests can run side by side. Each then has a separate store, so none may read what an earlier one stores.

mod mocks;

use std::collections::{HashMap, HashSet};

use testlab_contract::{Nesting, Step, VariableUse};
use testlab_language::{Condition, OutputFields, references, step_of, store_name};
use testlab_yaml::{Node, Span};

use self::mocks::MockUse;
use crate::Source;
use crate::diagnostic::Faults;
use crate::manifest::Model;
use crate::references::{for_each_reference, references_in};
use crate::steps::Written;

const NEVER: &str = "the tests cannot run side by side";
const MAYBE: &str = "side by side, the tests may get other verdicts";
const ALTERNATIVE: &str = "or run without `--jobs`";

/// What the tests so far store, and where each name is first stored.
#[derive(Default)]
pub(crate) struct Independence {
    named: HashMap<String, String>,
    /// A step that stores under a name which is worked out at run time.
    computed: Option<String>,
    /// A step whose output may have any member.
    open: Option<String>,
    mocks: MockUse,
}

/// The names that the test under review is sure to have stored before the current step.
#[derive(Clone, Default)]
struct SurelyStored {
    names: HashSet<String>,
    has_open_output: bool,
}

/// How a step comes to read a name.
#[derive(Clone, Copy, PartialEq)]
enum Read {
    /// By a bare name, which may be a member of a step's output.
    Bare,
    /// The test names it as a variable, which the operator may supply.
    Variable,
    /// The step reads it implicitly, and may work without it.
    Implied,
}

struct Walk<'a> {
    others: &'a Independence,
    stored: Independence,
    surely_stored: SurelyStored,
    file: &'a str,
    model: &'a Model,
    faults: &'a Faults,
}

impl Independence {
    pub fn check_test(&mut self, file: &str, phases: &[Vec<Written<'_>>; 3], model: &Model, faults: &Faults) {
        let mut walk =
            Walk { others: self, stored: Self::default(), surely_stored: SurelyStored::default(), file, model, faults };
        phases.iter().flatten().for_each(|step| walk.step(step));
        let Self { named, computed, open, .. } = walk.stored;
        for (name, place) in named {
            self.named.entry(name).or_insert(place);
        }
        self.computed = self.computed.take().or(computed);
        self.open = self.open.take().or(open);
        self.mocks.check_test(file, phases, model, faults);
    }
}

impl Walk<'_> {
    fn step(&mut self, step: &Written<'_>) {
        let condition = step.condition.and_then(|text| Condition::parse(text).ok());
        if let Some(name) = condition.as_ref().and_then(Condition::variable) {
            self.read(name, step.fields.value_span("if"), Read::Bare);
        }
        let may_be_skipped = condition.is_some_and(|condition| condition != Condition::Always);
        self.scoped(may_be_skipped, |walk| walk.act(step));
    }

    /// What is stored in a part that may not run is not sure to be there afterwards.
    fn scoped(&mut self, may_not_run: bool, part: impl FnOnce(&mut Self)) {
        let before = may_not_run.then(|| self.surely_stored.clone());
        part(self);
        if let Some(before) = before {
            self.surely_stored = before;
        }
    }

    fn act(&mut self, step: &Written<'_>) {
        let Some(action) = &step.action else { return };
        let contract = action.contract();
        let is_nested = |name: &String| step.nested.iter().any(|list| list.parameter == *name);
        for (_, entry) in step.with.iter().flat_map(|with| with.map).filter(|(name, _)| !is_nested(name)) {
            self.read_references(&entry.value);
        }
        self.read_by_contract(step, contract);
        if let Source::Shipped { id } = &action.extension.source {
            let components = self.model.components.iter().filter(|component| component.id == *id);
            for name in components.flat_map(|component| &component.allow.variables) {
                self.read(store_name(name), step.fields.value_span("uses"), Read::Implied);
            }
        }
        for list in &step.nested {
            self.scoped(list.nesting != Nesting::Retry, |walk| list.steps.iter().for_each(|step| walk.step(step)));
        }
        let place = format!("tests/{}:{}", self.file, step.fields.node.span.start.line);
        // Only built-in steps store under bare names.
        let is_built_in = action.extension.is_built_in();
        if is_built_in {
            self.store_by_contract(step, contract, &place);
        }
        step.checks.iter().filter_map(|check| check.with.as_ref()).for_each(|with| self.read_references(with.node));
        step.returns.iter().filter(|_| is_built_in).for_each(|entry| self.store(entry.name, &place));
    }

    fn read_by_contract(&mut self, step: &Written<'_>, contract: &Step) {
        let span = step.fields.value_span("uses");
        for pattern in &contract.reads {
            match pattern.strip_suffix('*') {
                Some(prefix) => (self.others.named.keys())
                    .filter(|name| name.starts_with(prefix))
                    .for_each(|name| self.read(name, span, Read::Implied)),
                None => self.read(pattern, span, Read::Implied),
            }
        }
        for (name, marks) in &contract.parameters {
            match (step.parameter(name), &marks.fallback) {
                (None, Some(fallback)) => self.read(fallback, span, Read::Implied),
                (Some(node), _) if marks.variable == Some(VariableUse::Read) => {
                    literal(node).into_iter().for_each(|name| self.read(name, node.span, Read::Bare));
                }
                _ => {}
            }
        }
    }

    fn store_by_contract(&mut self, step: &Written<'_>, contract: &Step, place: &str) {
        let output = OutputFields::of(&contract.output);
        output
            .names
            .iter()
            .copied()
            .chain(contract.writes.iter().map(String::as_str))
            .for_each(|name| self.store(name, place));
        if output.open {
            self.surely_stored.has_open_output = true;
            self.stored.open.get_or_insert_with(|| place.to_owned());
        }
        let targets = contract.parameters.iter().filter(|(_, marks)| marks.variable == Some(VariableUse::Write));
        for target in targets.filter_map(|(name, _)| step.parameter(name)) {
            match literal(target) {
                Some(name) => self.store(name, place),
                None => self.stored.computed = Some(place.to_owned()),
            }
        }
    }

    fn store(&mut self, name: &str, place: &str) {
        self.surely_stored.names.insert(name.to_owned());
        self.stored.named.entry(name.to_owned()).or_insert_with(|| place.to_owned());
    }

    /// A template is resolved as it is read, so its references are read too.
    fn read_references(&self, node: &Node) {
        for_each_reference(node, &mut |found| {
            let mut pending = vec![found.reference.written];
            let mut seen = HashSet::new();
            while let Some(written) = pending.pop() {
                let name = store_name(written);
                if seen.insert(name) {
                    self.read(name, found.span, if name == written { Read::Bare } else { Read::Variable });
                    pending.extend(
                        self.model.template(name).into_iter().flat_map(references_in).map(|inner| inner.written),
                    );
                }
            }
        });
    }

    fn read(&self, name: &str, span: Span, how: Read) {
        let is_scoped =
            step_of(name).is_some() || ["each.", "*.", "infrastructure."].iter().any(|root| name.starts_with(root));
        if is_scoped || self.surely_stored.names.contains(name) {
            return;
        }
        let is_plain = how != Read::Implied && !name.contains('.');
        let is_member = is_plain && how == Read::Bare && !self.model.variables.contains_key(name);
        let in_output = self.others.open.as_ref().filter(|_| is_member);
        let certain = self.others.named.get(name).map(|place| (place, "stores"));
        let possible = self
            .others
            .computed
            .as_ref()
            .filter(|_| is_plain)
            .or(in_output.filter(|_| !self.surely_stored.has_open_output));
        if let Some((place, stores)) = certain.or(possible.map(|place| (place, "may store"))) {
            let remedy = format!("give this test its own value, {ALTERNATIVE}");
            self.faults.fatal(span, format!("{NEVER}: `{name}` is read here, and {place} {stores} it; {remedy}"));
        } else if let Some(place) = in_output {
            let cause = format!("`{name}` may be a member of this test's outputs or of that of {place}");
            let remedy = format!("read it from the `returns` of a step of this test, {ALTERNATIVE}");
            self.faults.warn(span, format!("{MAYBE}: {cause}; {remedy}"));
        }
    }
}

fn literal(node: &Node) -> Option<&str> {
    node.as_str().filter(|text| references(text).next().is_none())
}
