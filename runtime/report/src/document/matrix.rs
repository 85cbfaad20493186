//! Requirements against the checks that cover them.
//!
//! Any extension key whose value is a list of text names requirements, as `cac` does.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use testlab_events::Severity;

use super::{KeyValues, RunReport, Status, TestReport};

/// Rows by key, then by requirement.
pub type Matrices<'a> = BTreeMap<&'a str, BTreeMap<&'a str, Row<'a>>>;

#[derive(Default, Serialize)]
pub struct Row<'a> {
    coverage: Coverage,
    passed: usize,
    failed: usize,
    cells: Vec<Cell<'a>>,
}

/// How well a requirement is covered. When results are combined, the later variant wins.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "UPPERCASE")]
enum Coverage {
    #[default]
    Unchecked,
    Passed,
    /// Only soft checks failed.
    Warning,
    /// A step or test that names it did not run to its end, so checks may be missing.
    Incomplete,
    Failed,
}

/// A check, or a step that ended in an error in place of its checks.
#[derive(Clone, Serialize)]
struct Cell<'a> {
    test: usize,
    step: usize,
    title: &'a str,
    /// What a check looks at, which tells unnamed ones apart.
    field: &'a str,
    coverage: Coverage,
}

pub fn of(run: &RunReport) -> Matrices<'_> {
    let mut matrices = Matrices::new();
    for (test_index, test) in run.tests.iter().enumerate() {
        let floor = if test.status == Status::Passed { Coverage::Unchecked } else { Coverage::Incomplete };
        mark(&mut matrices, &test.keys, floor, None);
        mark(&mut matrices, &test.covers, floor, None);
        mark_cut_short(&mut matrices, test);
        for (step_index, step) in test.steps.iter().enumerate() {
            let cell =
                |title, field, coverage| Some(Cell { test: test_index, step: step_index, title, field, coverage });
            let error = step.errors.first().and_then(|error| cell(&error.code, "", Coverage::Incomplete));
            mark(&mut matrices, &step.keys, floor, error);
            for check in &step.checks {
                let coverage = match (check.passed, check.severity) {
                    (true, _) => Coverage::Passed,
                    (false, Severity::Soft) => Coverage::Warning,
                    (false, Severity::Hard) => Coverage::Failed,
                };
                mark(&mut matrices, &check.keys, floor, cell(&check.title, &check.field, coverage));
            }
        }
    }
    matrices
}

/// Marks as incomplete the requirements that a test with an error names but never checked. Even a passed test can have
/// them, because an error in teardown does not fail it.
fn mark_cut_short<'a>(matrices: &mut Matrices<'a>, test: &'a TestReport) {
    if test.steps.iter().all(|step| step.errors.is_empty()) {
        return;
    }
    let checks = test.steps.iter().flat_map(|step| &step.checks);
    let checked: BTreeSet<_> = checks.flat_map(|check| requirements(&check.keys)).collect();
    for (key, requirement) in requirements(&test.covers).filter(|named| !checked.contains(named)) {
        let row = matrices.entry(key).or_default().entry(requirement).or_default();
        row.coverage = row.coverage.max(Coverage::Incomplete);
    }
}

fn mark<'a>(matrices: &mut Matrices<'a>, keys: &'a KeyValues, floor: Coverage, cell: Option<Cell<'a>>) {
    for (key, requirement) in requirements(keys) {
        let row = matrices.entry(key).or_default().entry(requirement).or_default();
        let coverage = cell.as_ref().map(|cell| cell.coverage).unwrap_or_default();
        row.coverage = row.coverage.max(floor).max(coverage);
        row.passed += usize::from(coverage == Coverage::Passed);
        row.failed += usize::from(matches!(coverage, Coverage::Warning | Coverage::Failed));
        row.cells.extend(cell.clone());
    }
}

/// The requirements that `keys` name, each paired with its key.
fn requirements(keys: &KeyValues) -> impl Iterator<Item = (&str, &str)> {
    keys.iter().flat_map(|(key, value)| {
        value.0.as_array().into_iter().flatten().filter_map(move |item| Some((key.as_str(), item.as_str()?)))
    })
}
