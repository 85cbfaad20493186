//! Evaluated checks, and their counts.

use std::ops::AddAssign;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use testlab_language::{CheckResult, Shared};

use crate::{Component, Keys, Location, StepRef, inherited_keys};

/// One evaluated check. Make it with [`Check::new`] or [`Check::of_component`], then set the fields that apply.
#[derive(Clone, Debug, PartialEq)]
pub struct Check {
    /// The step on which it is written. That may be nested in the step that reports it.
    pub step: Arc<StepRef>,
    /// For a component's check, `component/NAME`.
    pub uses: String,
    pub name: Option<String>,
    /// The component that made the check itself.
    pub component: Option<Arc<Component>>,
    /// Its input and its path, joined by a dot.
    pub field: String,
    /// Its operator, else the last segment of `uses`.
    pub assertion: String,
    /// Null if there is none. The recorder cuts a long one.
    pub expected: Shared,
    /// Null if there is none. The recorder cuts a long one.
    pub actual: Shared,
    /// It is about something with a secret name, so the recorder masks `expected` and `actual` whole.
    pub secret: bool,
    pub passed: bool,
    pub severity: Severity,
    /// Why it failed.
    pub message: String,
    /// Its own keys. [`Check::all_keys`] adds the inherited ones.
    pub keys: Keys,
    /// For a component's check, its step's.
    pub source: Option<Location>,
    /// Why its pass may be an accident.
    pub doubt: Option<String>,
    /// The round of the innermost loop around it.
    pub round: Option<Round>,
    /// The call that it judged, if it is nested, failed or is doubtful.
    pub call: Option<CallRef>,
    /// That call's reply, if it failed or is doubtful.
    pub reply: Option<JudgedReply>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Round {
    /// `each.index`, from 0.
    pub index: u64,
    /// `each.item`. The recorder keeps only the start of a long one.
    pub item: Shared,
}

/// One call of a check's own step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CallRef {
    /// As [`StepContext::attempt`](crate::StepContext::attempt).
    pub attempt: u32,
    /// As [`Exchange::index`](crate::Exchange::index).
    pub index: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct JudgedReply {
    pub status_code: u16,
    /// The recorder keeps only the start of a long one.
    pub body: Shared,
}

impl Check {
    /// A check that the test wrote.
    pub fn new(step: &Arc<StepRef>, uses: &str, result: CheckResult) -> Self {
        Self {
            field: result.field,
            assertion: result.assertion,
            expected: result.expected,
            actual: result.actual,
            secret: result.secret,
            severity: match result.severity {
                testlab_language::Severity::Hard => Severity::Hard,
                testlab_language::Severity::Soft => Severity::Soft,
            },
            message: result.message,
            ..Self::bare(step, uses.to_owned(), result.passed)
        }
    }

    /// A hard check that a component made.
    pub fn of_component(step: &Arc<StepRef>, component: &Arc<Component>, name: &str, passed: bool) -> Self {
        Self {
            name: Some(name.to_owned()),
            component: Some(Arc::clone(component)),
            ..Self::bare(step, format!("component/{}", component.name), passed)
        }
    }

    fn bare(step: &Arc<StepRef>, uses: String, passed: bool) -> Self {
        Self {
            step: Arc::clone(step),
            uses,
            name: None,
            component: None,
            field: String::new(),
            assertion: String::new(),
            expected: Shared::default(),
            actual: Shared::default(),
            secret: false,
            passed,
            severity: Severity::Hard,
            message: String::new(),
            keys: Keys::new(),
            source: None,
            doubt: None,
            round: None,
            call: None,
            reply: None,
        }
    }

    /// Whether it failed or is doubtful.
    pub fn needs_attention(&self) -> bool {
        !self.passed || self.doubt.is_some()
    }

    /// The ids of the nested steps that lead to it, from the outside in.
    pub fn step_path(&self) -> Vec<&str> {
        let nested = self.step.lineage().filter(|step| step.parent.is_some());
        let mut path: Vec<&str> = nested.map(StepRef::step_id).collect();
        path.reverse();
        path
    }

    /// The check's extension keys. A missing or empty one is inherited from its step, then from its test.
    pub fn all_keys(&self) -> Keys {
        let keys = inherited_keys([&self.keys, &self.step.keys, &self.step.test.keys]);
        keys.map(|(name, value)| (name.clone(), value.clone())).collect()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Severity {
    #[default]
    Hard,
    Soft,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct AssertionSummary {
    /// The checks of the steps that ran, evaluated or not.
    pub declared: usize,
    pub total: usize,
    pub passed: usize,
    pub failed_hard: usize,
    pub failed_soft: usize,
}

impl AssertionSummary {
    /// Counts the `checks` that the top-level `step` reports.
    pub(crate) fn of(step: &StepRef, checks: &[Check]) -> Self {
        let count = |wanted: fn(&Check) -> bool| checks.iter().filter(|check| wanted(check)).count();
        let written_elsewhere = count(|check| check.component.is_some() || check.step.parent.is_some());
        Self {
            declared: (step.declared_checks + written_elsewhere).max(checks.len()),
            total: checks.len(),
            passed: count(|check| check.passed),
            failed_hard: count(|check| !check.passed && check.severity == Severity::Hard),
            failed_soft: count(|check| !check.passed && check.severity == Severity::Soft),
        }
    }

    pub fn failed(&self) -> usize {
        self.failed_hard.saturating_add(self.failed_soft)
    }
}

impl AddAssign for AssertionSummary {
    fn add_assign(&mut self, other: Self) {
        self.declared = self.declared.saturating_add(other.declared);
        self.total = self.total.saturating_add(other.total);
        self.passed = self.passed.saturating_add(other.passed);
        self.failed_hard = self.failed_hard.saturating_add(other.failed_hard);
        self.failed_soft = self.failed_soft.saturating_add(other.failed_soft);
    }
}
