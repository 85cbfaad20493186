//! How a run covers the criteria that its TCK names. One passes only if every check that names it ran and passed.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use parking_lot::Mutex;
use testlab_compiler::plan::{Plan, Step, Test};
use testlab_events::{Check, Coverage, Criterion, Keys, Severity, StepRef, inherited_keys};

use crate::gathered::Findings;

const MOST_REASONS: usize = 5;

/// The key that names a criterion, and its id.
type Name = (String, String);

/// Criteria of which some checks did not run.
#[derive(Clone, PartialEq)]
pub(crate) struct Gap {
    criteria: BTreeSet<Name>,
    reason: Arc<str>,
}

impl Gap {
    pub fn ids(gaps: &[Self]) -> Vec<String> {
        let ids: BTreeSet<&String> = gaps.iter().flat_map(|gap| &gap.criteria).map(|(_, id)| id).collect();
        ids.into_iter().cloned().collect()
    }
}

/// Finds the criteria that the parts of one test name.
#[derive(Clone, Copy)]
pub(crate) struct Naming<'a> {
    pub plan: &'a Plan,
    pub test: &'a Test,
    /// A step that makes no check also names the criteria of its test, which may depend on what it does.
    pub every_step_counts: bool,
}

impl Naming<'_> {
    /// The gap that a step's own checks leave, without those of its nested steps.
    pub fn gap_of_checks(self, step: &Step, reason: impl FnOnce() -> String) -> Option<Gap> {
        self.gap(|criteria| self.add_own(step, criteria), reason)
    }

    pub fn gap_of_steps<'s>(
        self,
        steps: impl IntoIterator<Item = &'s Step>,
        reason: impl FnOnce() -> String,
    ) -> Option<Gap> {
        self.gap(|criteria| steps.into_iter().for_each(|step| self.add_all(step, criteria)), reason)
    }

    fn gap(self, add: impl FnOnce(&mut BTreeSet<Name>), reason: impl FnOnce() -> String) -> Option<Gap> {
        let mut criteria = BTreeSet::new();
        if !self.plan.criteria_keys.is_empty() {
            add(&mut criteria);
        }
        (!criteria.is_empty()).then(|| Gap { criteria, reason: reason().into() })
    }

    fn add_own(self, step: &Step, criteria: &mut BTreeSet<Name>) {
        let none = Keys::new();
        let of_test = if self.every_step_counts || step.may_add_checks() { &self.test.keys } else { &none };
        criteria.extend(named(self.plan, [&step.keys, of_test]));
        criteria
            .extend(step.checks.iter().flat_map(|check| named(self.plan, [&check.keys, &step.keys, &self.test.keys])));
    }

    fn add_all(self, step: &Step, criteria: &mut BTreeSet<Name>) {
        self.add_own(step, criteria);
        step.nested.iter().flat_map(|list| &list.steps).for_each(|nested| self.add_all(nested, criteria));
    }
}

fn named<'a, const N: usize>(plan: &'a Plan, owners: [&'a Keys; N]) -> impl Iterator<Item = Name> {
    inherited_keys(owners).filter(|(key, _)| plan.criteria_keys.contains(key)).flat_map(|(key, ids)| {
        ids.as_array().into_iter().flatten().filter_map(|id| Some((key.clone(), id.as_str()?.to_owned())))
    })
}

/// The state of every criterion in one run.
#[derive(Default)]
pub(crate) struct Tally(Mutex<State>);

#[derive(Default)]
struct State {
    criteria: BTreeMap<Name, Criterion>,
    /// In a session, what the latest attempt of each test has found, by the test's position in the plan.
    attempts: BTreeMap<usize, BTreeMap<Name, Criterion>>,
    /// The positions in the plan of the tests whose every step is accounted for.
    settled: BTreeSet<usize>,
    /// For each step that computes replies, by its test and position: the gap that it leaves if it is never called.
    uncalled: BTreeMap<(usize, String), Option<Gap>>,
}

impl State {
    fn raise(&mut self, name: Name, status: Coverage) -> &mut Criterion {
        let criterion = self.criteria.entry(name).or_insert_with_key(|(key, id)| Criterion::unchecked(key, id));
        criterion.status = criterion.status.max(status);
        criterion
    }

    fn add_reason(&mut self, name: Name, reason: &str) {
        let reasons = &mut self.raise(name, Coverage::Incomplete).reasons;
        if reasons.len() < MOST_REASONS && !reasons.iter().any(|known| known == reason) {
            reasons.push(reason.to_owned());
        }
    }

    fn count_attempts(&mut self) {
        for (name, found) in std::mem::take(&mut self.attempts).into_values().flatten() {
            found.reasons.iter().for_each(|reason| self.add_reason(name.clone(), reason));
            self.raise(name, found.status);
        }
    }
}

impl Tally {
    pub fn count(&self, plan: &Plan, checks: &[Check]) {
        for check in checks.iter().filter(|_| !plan.criteria_keys.is_empty()) {
            for name in named(plan, [&check.keys, &check.step.keys, &check.step.test.keys]) {
                self.0.lock().raise(name, Coverage::of_check(check.passed, check.severity));
            }
        }
    }

    pub fn add_gaps(&self, gaps: impl IntoIterator<Item = Gap>) {
        for Gap { criteria, reason } in gaps {
            let mut state = self.0.lock();
            criteria.into_iter().for_each(|name| state.add_reason(name, &reason));
        }
    }

    /// Notes a step whose nested steps run only if its mock is called.
    pub fn await_call(&self, step: &StepRef, gap: Option<Gap>) {
        if gap.is_some() {
            self.0.lock().uncalled.entry((step.test.index, step.position.clone())).or_insert(gap);
        }
    }

    /// Counts the checks that worked out one reply. No step reports them, so a failure is given as a reason.
    pub fn count_reply(&self, plan: &Plan, step: &StepRef, findings: Findings) {
        self.0.lock().uncalled.insert((step.test.index, step.position.clone()), None);
        self.count(plan, &findings.checks);
        let failed = findings.checks.iter().filter(|check| !check.passed && check.severity == Severity::Hard);
        let criteria =
            failed.flat_map(|check| named(plan, [&check.keys, &check.step.keys, &check.step.test.keys])).collect();
        let reason = format!("a check failed while `{}` worked out a reply", step.label).into();
        self.add_gaps(findings.gaps.into_iter().chain([Gap { criteria, reason }]));
    }

    /// What is counted while `attempt` plays replaces what an earlier attempt of that test has found.
    pub async fn of_attempt<T>(&self, test: usize, attempt: impl Future<Output = T>) -> T {
        let others = std::mem::take(&mut self.0.lock().criteria);
        let outcome = attempt.await;
        let mut state = self.0.lock();
        let found = std::mem::replace(&mut state.criteria, others);
        state.attempts.insert(test, found);
        outcome
    }

    pub fn settle(&self, test: usize) {
        self.0.lock().settled.insert(test);
    }

    /// `why` says what became of a test, by its position in the plan, that was not played to its end.
    pub fn conclude(&self, plan: &Plan, why: impl Fn(usize) -> &'static str) -> Vec<Criterion> {
        self.0.lock().count_attempts();
        let uncalled = std::mem::take(&mut self.0.lock().uncalled);
        self.add_gaps(uncalled.into_values().flatten());
        for (position, test) in plan.tests.iter().enumerate() {
            let naming = Naming { plan, test, every_step_counts: true };
            let add_all = |criteria: &mut BTreeSet<Name>| {
                criteria.extend(named(plan, [&test.keys]));
                test.steps().for_each(|(_, step)| naming.add_all(step, criteria));
            };
            let Some(gap) = naming.gap(add_all, || format!("the test `{}` {}", test.id, why(position))) else {
                continue;
            };
            if self.0.lock().settled.contains(&position) {
                gap.criteria.into_iter().for_each(|name| _ = self.0.lock().raise(name, Coverage::Unchecked));
            } else {
                self.add_gaps([gap]);
            }
        }
        std::mem::take(&mut self.0.lock().criteria).into_values().collect()
    }
}
