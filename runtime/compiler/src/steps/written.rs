//! The shape of a step.

use std::sync::Arc;
use std::time::Duration;

use testlab_contract::{KeyPlace, Nesting};
use testlab_language::whole_reference;
use testlab_yaml::{Node, Span};

use crate::catalog::Vocabulary;
use crate::diagnostic::{Faults, Level};
use crate::keys;
use crate::plan::Action;
use crate::shape::{Fields, STEP_ID};

/// A longer timeout would never expire in practice, and could overflow a clock.
const MAX_TIMEOUT_S: f64 = 1e9;

pub(crate) struct Written<'n> {
    pub fields: Fields<'n>,
    pub id: Option<&'n str>,
    pub name: Option<&'n str>,
    pub uses: Option<&'n str>,
    /// `None` for an unknown step.
    pub action: Option<Arc<Action>>,
    pub with: Option<Fields<'n>>,
    pub nested: Vec<WrittenList<'n>>,
    /// The first fault of shape in its nested lists.
    pub nested_fault: Option<String>,
    pub returns: Vec<WrittenReturn<'n>>,
    pub checks: Vec<WrittenCheck<'n>>,
    pub condition: Option<&'n str>,
    pub timeout: Option<Duration>,
}

pub(crate) struct WrittenList<'n> {
    pub parameter: String,
    pub nesting: Nesting,
    pub node: &'n Node,
    pub steps: Vec<Written<'n>>,
}

pub(crate) struct WrittenReturn<'n> {
    pub name: &'n str,
    pub span: Span,
    pub hidden: Option<bool>,
}

pub(crate) struct WrittenCheck<'n> {
    pub fields: Fields<'n>,
    pub uses: Option<&'n str>,
    pub name: Option<&'n str>,
    pub with: Option<Fields<'n>>,
}

impl<'n> Written<'n> {
    /// A parameter that is written and not null.
    pub fn parameter(&self, name: &str) -> Option<&'n Node> {
        self.with.as_ref()?.get(name)
    }

    /// Visits this step and those nested in it. It skips the steps of a dynamic mock, which use a separate store.
    pub fn for_each_in_phase(&self, visit: &mut dyn FnMut(&Self)) {
        visit(self);
        let lists = self.nested.iter().filter(|list| list.nesting != Nesting::Answer);
        lists.flat_map(|list| &list.steps).for_each(|step| step.for_each_in_phase(visit));
    }
}

pub(crate) fn read_steps<'n>(items: &'n [Node], vocabulary: &Vocabulary<'_>, faults: &'n Faults) -> Vec<Written<'n>> {
    items.iter().filter_map(|item| Some(read_step(Fields::of(item, "this step", faults)?, vocabulary))).collect()
}

fn read_step<'n>(fields: Fields<'n>, vocabulary: &Vocabulary<'_>) -> Written<'n> {
    keys::check_known(&fields, KeyPlace::Step, vocabulary);
    fields.expect(Level::Fatal, "uses", "name the type of step to run");
    if fields.choice("expects", &[("fail", ())]).is_some() {
        let message =
            "`expects` is only a label, and a failure here still fails the test; check for the refusal instead";
        fields.faults.warn(fields.key_span("expects"), message);
    }
    let uses = fields.text("uses");
    let mut step = Written {
        id: fields.name("id", &STEP_ID, "a step's id"),
        name: fields.text("name"),
        uses,
        action: uses.and_then(|uses| vocabulary.action(uses)),
        with: fields.mapping("with", "`with`"),
        nested: Vec::new(),
        nested_fault: None,
        returns: read_returns(&fields),
        checks: fields.list("validate").iter().filter_map(|item| read_check(item, vocabulary, fields.faults)).collect(),
        condition: fields.text("if"),
        timeout: read_timeout(&fields),
        fields,
    };
    (step.nested, step.nested_fault) = step.fields.faults.deferring(|| read_nested(&step, vocabulary));
    step
}

fn read_nested<'n>(step: &Written<'n>, vocabulary: &Vocabulary<'_>) -> Vec<WrittenList<'n>> {
    let Some(contract) = step.action.as_deref().map(Action::contract) else { return Vec::new() };
    let (uses, faults) = (&contract.id, step.fields.faults);
    let mut lists = Vec::new();
    for (name, nesting) in contract.parameters.iter().filter_map(|(name, marks)| Some((name, marks.nested?))) {
        let (Some(with), Some(node)) = (&step.with, step.parameter(name)) else {
            if contract.params["required"].as_array().is_some_and(|required| required.iter().any(|key| key == name)) {
                faults.fatal(step.fields.key_span("with"), format!("`{uses}` needs `{name}`; add that list of steps"));
            }
            continue;
        };
        if node.as_str().and_then(whole_reference).is_some() {
            faults.fatal(node.span, format!("`{name}` of `{uses}` cannot be a reference; write its steps out"));
            continue;
        }
        let items = with.list(name);
        let least = contract.params["properties"][name]["minItems"].as_u64().unwrap_or_default();
        if node.as_list().is_some() && (items.len() as u64) < least {
            faults.fatal(node.span, format!("`{name}` of `{uses}` has too few steps; give it at least {least}"));
        }
        lists.push(WrittenList {
            parameter: name.clone(),
            nesting,
            node,
            steps: read_steps(items, vocabulary, faults),
        });
    }
    lists
}

fn read_returns<'n>(step: &Fields<'n>) -> Vec<WrittenReturn<'n>> {
    let Some(returns) = step.mapping("returns", "`returns`") else { return Vec::new() };
    let mut all = Vec::new();
    for (name, entry) in returns.map {
        let hidden = if entry.value.is_null() {
            step.faults
                .fatal(entry.key_span, format!("the return `{name}` has no `type`; write `{name}: {{type: string}}`"));
            None
        } else {
            Fields::of(&entry.value, "this return", step.faults).and_then(|fields| read_return(&fields))
        };
        all.push(WrittenReturn { name, span: entry.key_span, hidden });
    }
    all
}

/// Checks an entry of `returns`, and returns its `hidden`, the only key that has an effect.
fn read_return(fields: &Fields<'_>) -> Option<bool> {
    fields.only(&["type", "class", "hidden"]);
    fields.require(&["type"]);
    fields.text("type");
    fields.text("class");
    fields.flag("hidden")
}

fn read_check<'n>(node: &'n Node, vocabulary: &Vocabulary<'_>, faults: &'n Faults) -> Option<WrittenCheck<'n>> {
    let fields = Fields::of(node, "this check", faults)?;
    keys::check_known(&fields, KeyPlace::Check, vocabulary);
    fields.expect(Level::Fatal, "uses", "name the type of check, such as `validate/assert`");
    Some(WrittenCheck {
        uses: fields.text("uses"),
        name: fields.text("name"),
        with: fields.mapping("with", "`with`"),
        fields,
    })
}

fn read_timeout(step: &Fields<'_>) -> Option<Duration> {
    let seconds = step.number("timeout_s")?;
    if seconds <= 0.0 {
        step.faults.warn(step.value_span("timeout_s"), "`timeout_s` is not above zero, and is ignored; remove it");
        return None;
    }
    Duration::try_from_secs_f64(seconds.min(MAX_TIMEOUT_S)).ok()
}
