//! Requirements against the checks that cover them.
//!
//! Any extension key whose value is a list of text names requirements, as `cac` does.

use std::collections::{BTreeMap, BTreeSet};

use alphanumeric_sort::compare_str;
use serde::Serialize;
use testlab_events::{Coverage, Criterion};

use super::{CheckReport, KeyValues, RunReport, Status, TestReport};

/// Rows by key, then by requirement.
type Matrices<'a> = BTreeMap<&'a str, BTreeMap<&'a str, Row<'a>>>;

#[derive(Serialize)]
pub struct Matrix<'a> {
    key: &'a str,
    /// The worst first, and otherwise in natural order.
    rows: Vec<Row<'a>>,
}

#[derive(Default, Serialize)]
struct Row<'a> {
    id: &'a str,
    coverage: Coverage,
    /// Why checks did not run.
    reasons: &'a [String],
    passed: usize,
    failed: usize,
    cells: Vec<Cell<'a>>,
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
    doubtful: bool,
}

/// The player's word on a criterion beats what the events show, since only it knows the checks that never ran.
pub fn of(run: &RunReport) -> Vec<Matrix<'_>> {
    let mut matrices = from_events(run);
    for Criterion { key, id, status, reasons, .. } in &run.criteria {
        let row = matrices.entry(key).or_default().entry(id).or_default();
        (row.coverage, row.reasons) = (*status, reasons);
    }
    let urgency = [Coverage::Failed, Coverage::Incomplete, Coverage::Unchecked, Coverage::Warning, Coverage::Passed];
    let rank = |row: &Row| urgency.iter().position(|coverage| *coverage == row.coverage);
    let sorted = matrices.into_iter().map(|(key, rows)| {
        let mut rows: Vec<_> = rows.into_iter().map(|(id, row)| Row { id, ..row }).collect();
        rows.sort_by(|a, b| rank(a).cmp(&rank(b)).then_with(|| compare_str(a.id, b.id)));
        Matrix { key, rows }
    });
    sorted.collect()
}

/// The criteria as the events show them.
pub fn criteria(run: &RunReport) -> Vec<Criterion> {
    let rows = from_events(run).into_iter().flat_map(|(key, rows)| rows.into_iter().map(move |row| (key, row)));
    let criteria = rows.map(|(key, (id, row))| {
        let mut criterion = Criterion::unchecked(key, id);
        criterion.status = row.coverage;
        criterion
    });
    criteria.collect()
}

fn from_events(run: &RunReport) -> Matrices<'_> {
    let mut matrices = Matrices::new();
    for (test_index, test) in run.tests.iter().enumerate() {
        let floor = if test.status == Status::Passed { Coverage::Unchecked } else { Coverage::Incomplete };
        mark(&mut matrices, &test.keys, floor, None);
        mark(&mut matrices, &test.covers, floor, None);
        mark_cut_short(&mut matrices, test);
        for (step_index, step) in test.steps.iter().enumerate() {
            let cell = |title, field, coverage, doubtful| Cell {
                test: test_index,
                step: step_index,
                title,
                field,
                coverage,
                doubtful,
            };
            let error = step.errors.first().map(|error| cell(&error.code, "", Coverage::Incomplete, false));
            mark(&mut matrices, &step.keys, floor, error);
            for CheckReport { title, field, passed, severity, doubt, keys, .. } in &step.checks {
                let cell = cell(title, field, Coverage::of_check(*passed, *severity), doubt.is_some());
                mark(&mut matrices, keys, floor, Some(cell));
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
