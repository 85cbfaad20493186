//! Requirements against the checks that cover them.
//!
//! Any extension key whose value is a list of text names requirements, as `cac` does.

use std::collections::BTreeMap;

use serde::Serialize;
use testlab_events::Severity;

use super::{KeyValues, RunReport, Status};

/// Rows by key, then by requirement.
pub type Matrices<'a> = BTreeMap<&'a str, BTreeMap<&'a str, Row<'a>>>;

#[derive(Default, Serialize)]
pub struct Row<'a> {
    coverage: Coverage,
    passed: usize,
    failed: usize,
    cells: Vec<Cell<'a>>,
}

/// A later one outweighs an earlier one.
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
    coverage: Coverage,
}

pub fn of(run: &RunReport) -> Matrices<'_> {
    let mut matrices = Matrices::new();
    for (test_index, test) in run.tests.iter().enumerate() {
        let floor = if test.status == Status::Passed { Coverage::Unchecked } else { Coverage::Incomplete };
        mark(&mut matrices, &test.keys, floor, None);
        for (step_index, step) in test.steps.iter().enumerate() {
            let cell = |title, coverage| Some(Cell { test: test_index, step: step_index, title, coverage });
            let error = step.errors.first().and_then(|error| cell(&error.code, Coverage::Incomplete));
            mark(&mut matrices, &step.keys, floor, error);
            for check in &step.checks {
                let coverage = match (check.passed, check.severity) {
                    (true, _) => Coverage::Passed,
                    (false, Severity::Soft) => Coverage::Warning,
                    (false, Severity::Hard) => Coverage::Failed,
                };
                mark(&mut matrices, &check.keys, floor, cell(&check.title, coverage));
            }
        }
    }
    matrices
}

fn mark<'a>(matrices: &mut Matrices<'a>, keys: &'a KeyValues, floor: Coverage, cell: Option<Cell<'a>>) {
    for (key, value) in keys {
        for requirement in value.0.as_array().into_iter().flatten().filter_map(|item| item.as_str()) {
            let row = matrices.entry(key).or_default().entry(requirement).or_default();
            let coverage = cell.as_ref().map(|cell| cell.coverage).unwrap_or_default();
            row.coverage = row.coverage.max(floor).max(coverage);
            row.passed += usize::from(coverage == Coverage::Passed);
            row.failed += usize::from(matches!(coverage, Coverage::Warning | Coverage::Failed));
            row.cells.extend(cell.clone());
        }
    }
}
