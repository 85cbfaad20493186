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
    /// What each test has found, by its index in the run. A mock's replies count for the test that opened it.
    found: BTreeMap<usize, Criteria>,
    /// The positions in the plan of the tests whose every step is accounted for.
    settled: BTreeSet<usize>,
    /// For each step that computes replies, by its test and position: the gap that it leaves if it is never called.
    uncalled: BTreeMap<(usize, String), Option<Gap>>,
}

#[derive(Default)]
struct Criteria(BTreeMap<Name, Criterion>);

impl Criteria {
    fn raise(&mut self, name: Name, status: Coverage) -> &mut Criterion {
        let criterion = self.0.entry(name).or_insert_with_key(|(key, id)| Criterion::unchecked(key, id));
        criterion.status = criterion.status.max(status);
        criterion
    }

    fn add_reason(&mut self, name: Name, reason: &str) {
        let reasons = &mut self.raise(name, Coverage::Incomplete).reasons;
        if reasons.len() < MOST_REASONS && !reasons.iter().any(|known| known == reason) {
            reasons.push(reason.to_owned());
        }
    }

    fn add_gap(&mut self, Gap { criteria, reason }: Gap) {
        criteria.into_iter().for_each(|name| self.add_reason(name, &reason));
    }
}

impl Tally {
    pub fn count(&self, plan: &Plan, checks: &[Check]) {
        for check in checks.iter().filter(|_| !plan.criteria_keys.is_empty()) {
            for name in named(plan, [&check.keys, &check.step.keys, &check.step.test.keys]) {
                let status = Coverage::of_check(check.passed, check.severity);
                self.0.lock().found.entry(check.step.test.index).or_default().raise(name, status);
            }
        }
    }

    /// `test` is an index in the run.
    pub fn add_gaps(&self, test: usize, gaps: impl IntoIterator<Item = Gap>) {
        gaps.into_iter().for_each(|gap| self.0.lock().found.entry(test).or_default().add_gap(gap));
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
        self.add_gaps(step.test.index, findings.gaps.into_iter().chain([Gap { criteria, reason }]));
    }

    /// Drops what an earlier attempt of the test at this index has found.
    pub fn forget(&self, test: usize) {
        let mut state = self.0.lock();
        state.found.remove(&test);
        state.uncalled.retain(|(owner, _), _| *owner != test);
    }

    pub fn settle(&self, test: usize) {
        self.0.lock().settled.insert(test);
    }

    /// `why` says what became of a test, by its position in the plan, that was not played to its end.
    pub fn conclude(&self, plan: &Plan, why: impl Fn(usize) -> &'static str) -> Vec<Criterion> {
        let (State { found, settled, uncalled }, mut all) = (std::mem::take(&mut *self.0.lock()), Criteria::default());
        for (name, criterion) in found.into_values().flat_map(|of_test| of_test.0) {
            criterion.reasons.iter().for_each(|reason| all.add_reason(name.clone(), reason));
            all.raise(name, criterion.status);
        }
        uncalled.into_values().flatten().for_each(|gap| all.add_gap(gap));
        for (position, test) in plan.tests.iter().enumerate() {
            let naming = Naming { plan, test, every_step_counts: true };
            let add_all = |criteria: &mut BTreeSet<Name>| {
                criteria.extend(named(plan, [&test.keys]));
                test.steps().for_each(|(_, step)| naming.add_all(step, criteria));
            };
            let Some(gap) = naming.gap(add_all, || format!("the test `{}` {}", test.id, why(position))) else {
                continue;
            };
            if settled.contains(&position) {
                gap.criteria.into_iter().for_each(|name| _ = all.raise(name, Coverage::Unchecked));
            } else {
                all.add_gap(gap);
            }
        }
        all.0.into_values().collect()
    }
}
