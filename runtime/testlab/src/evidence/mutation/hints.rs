//! What a test shows of where it looks, so that a sample of mutants has those which its checks are there to catch.

use std::collections::{BTreeSet, HashSet};

use serde_json::Value;
use testlab_compiler::plan::{Plan, Test};
use testlab_mask::MASK;

use super::trial::Played;

const MOST_COMPARISONS: usize = 500;

pub struct Hints {
    /// The words of the test's steps, checks and schemas, in lower case.
    words: HashSet<String>,
    /// The single values that its checks and steps saw or asked for, as JSON.
    values: HashSet<String>,
    /// What a check saw, and what it compared that with.
    comparisons: Vec<(Value, Value)>,
}

impl Hints {
    pub fn of(plan: &Plan, test: &Test, played: &Played) -> Self {
        let mut hints = Self { words: HashSet::new(), values: HashSet::new(), comparisons: Vec::new() };
        for step in test.all_steps() {
            let checks = step.checks.iter().map(|check| &check.with);
            checks.chain([&step.with]).chain(step.late.values()).for_each(|with| hints.read(with));
            step.returns.iter().for_each(|entry| hints.read(&entry.name.as_str().into()));
        }
        let is_named = |id: &str| words(id).all(|word| hints.words.contains(&word));
        let schemas: Vec<_> =
            plan.schemas.iter().filter(|it| is_named(&it.id)).filter_map(|it| it.json.clone()).collect();
        schemas.iter().for_each(|schema| hints.read(schema));
        played.steps.iter().filter_map(|step| step.inputs.as_deref()).for_each(|inputs| hints.note_values(inputs));

        let mut seen = BTreeSet::new();
        for check in played.checks().filter(|check| *check.expected != MASK) {
            hints.read(&check.field.as_str().into());
            [&*check.actual, &*check.expected]
                .into_iter()
                .filter(|it| is_single(it))
                .for_each(|it| hints.note_values(it));
            let is_telling =
                !check.expected.is_null() && check.expected != check.actual && seen.len() < MOST_COMPARISONS;
            if is_telling && seen.insert((check.actual.to_string(), check.expected.to_string())) {
                hints.comparisons.push((Value::clone(&check.actual), Value::clone(&check.expected)));
            }
        }
        hints
    }

    fn read(&mut self, value: &Value) {
        self.words.extend(words(&value.to_string()));
    }

    fn note_values(&mut self, value: &Value) {
        match value {
            Value::Array(items) => items.iter().for_each(|item| self.note_values(item)),
            Value::Object(members) => members.values().for_each(|member| self.note_values(member)),
            Value::String(_) | Value::Number(_) => drop(self.values.insert(value.to_string())),
            Value::Null | Value::Bool(_) => {}
        }
    }

    /// Whether the test spells out this name of a member or a header, or this position in a list.
    pub fn names(&self, name: &str) -> bool {
        words(name).last().is_some() && words(name).all(|word| self.words.contains(&word))
    }

    /// Whether `item` is a value that the test knows, or has one as a member. A filter may then pick it from its list.
    pub fn knows(&self, item: &Value) -> bool {
        let is_known = |value: &Value| {
            let is_spelled = || value.as_str().is_some_and(|text| text.len() < 100 && self.names(text));
            is_single(value) && (self.values.contains(&value.to_string()) || is_spelled())
        };
        is_known(item) || item.as_object().is_some_and(|members| members.values().any(is_known))
    }

    /// What checks compared this value with. A check that forbids something fails on nothing else.
    pub fn operands_for<'a>(&'a self, value: &'a Value) -> impl Iterator<Item = &'a Value> {
        let operands = self.comparisons.iter().filter(move |(seen, _)| seen == value).map(|(_, operand)| operand);
        operands.flat_map(|operand| {
            operand.as_array().map_or(std::slice::from_ref(operand), |all| &all[..all.len().min(2)])
        })
    }
}

fn is_single(value: &Value) -> bool {
    !value.is_array() && !value.is_object()
}

fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_lowercase)
}
