//! Gathers the caveats of a run from its masked results.

use std::collections::BTreeMap;
use std::sync::Arc;

use indexmap::IndexSet;
use testlab_contract::Phase;

use crate::{Caveat, CaveatKind, Criterion, StepResult, TestResult};

#[derive(Default)]
pub struct Caveats(BTreeMap<CaveatKind, IndexSet<String>>);

impl Caveats {
    pub fn add(&mut self, kind: CaveatKind, name: Option<String>) {
        self.0.entry(kind).or_default().extend(name);
    }

    /// Tests that ran side by side are read in manifest order, so the names come in the same order in every run.
    pub fn conclude(mut self, tests: &[Arc<TestResult>], criteria: &[Criterion]) -> Vec<Caveat> {
        self.0.values_mut().for_each(IndexSet::sort);
        for criterion in criteria.iter().filter(|criterion| !criterion.is_met()) {
            self.add(CaveatKind::Incomplete, Some(criterion.id.clone()));
        }
        tests.iter().flat_map(|test| &test.steps).for_each(|step| self.read_step(step));
        if tests.iter().all(|test| test.assertions.total == 0) {
            self.add(CaveatKind::NoChecks, None);
        }
        self.0.into_iter().map(|(kind, names)| Caveat::new(kind, names.into_iter().collect())).collect()
    }

    fn read_step(&mut self, result: &StepResult) {
        let counts = result.assertions;
        if result.step.phase == Phase::Teardown && (counts.failed_hard > 0 || counts.declared > counts.total) {
            self.add(CaveatKind::Incomplete, Some(result.step.label.clone()));
        }
        let of_checks = result.checks.iter().filter(|check| check.doubt.is_some()).map(|check| &check.source);
        for source in of_checks.chain(result.doubts.iter().map(|doubt| &doubt.source)) {
            let name = source.as_ref().map_or_else(|| result.step.label.clone(), ToString::to_string);
            self.add(CaveatKind::Doubtful, Some(name));
        }
    }
}
