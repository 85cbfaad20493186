//! Which of a plan's tests a run plays, skips or leaves out.

use std::sync::Arc;

use testlab_compiler::plan::{Plan, Test};
use testlab_events::TestInfo;
use testlab_language::suggestion;

use crate::Refusal;

#[derive(Clone)]
pub(crate) struct Selected {
    /// Its position in the plan.
    pub position: usize,
    pub info: Arc<TestInfo>,
}

impl Selected {
    /// Its id, with a number if an earlier test of the plan has the same.
    pub fn unique_name(&self, plan: &Plan) -> String {
        match plan.tests[..self.position].iter().filter(|earlier| earlier.id == self.info.id).count() {
            0 => self.info.id.clone(),
            earlier => format!("{} ({})", self.info.id, earlier + 1),
        }
    }
}

/// `skipped` holds file names. `only`, unless it is empty, holds the file names or ids of the tests to keep; the
/// preconditions always stay.
pub(crate) fn select(plan: &Plan, skipped: &[String], only: &[String]) -> Result<Vec<Selected>, Refusal> {
    if !plan.lists_tests {
        return Err(Refusal("the manifest has no `tests` key; list the test files under it".to_owned()));
    }
    let unknown_only = only.iter().filter(|name| !plan.tests.iter().any(|test| is_named(test, name)));
    let faults: Vec<String> = (skipped.iter().filter_map(|name| skip_fault(plan, name)))
        .chain(unknown_only.map(|name| unknown(plan, "--only", name)))
        .collect();
    if !faults.is_empty() {
        return Err(Refusal(faults.join("\n")));
    }
    let is_kept =
        |test: &Test| only.is_empty() || test.is_preconditions || only.iter().any(|name| is_named(test, name));
    let kept = plan.tests.iter().enumerate().filter(|(_, test)| is_kept(test));
    let selected = kept.enumerate().map(|(index, (position, test))| Selected {
        position,
        info: Arc::new(test.info(index, skipped.contains(&test.file))),
    });
    Ok(selected.collect())
}

pub(crate) fn is_named(test: &Test, name: &str) -> bool {
    test.file == name || test.id == name
}

fn skip_fault(plan: &Plan, name: &str) -> Option<String> {
    let mut listed = plan.tests.iter().filter(|test| test.file == name).peekable();
    if listed.peek().is_none() {
        return Some(unknown(plan, "skip_tests", name));
    }
    let refusal =
        || format!("skip_tests names `{name}`, which the TCK does not mark as skippable; take it off the list");
    listed.any(|test| !test.skippable).then(refusal)
}

pub(crate) fn unknown(plan: &Plan, option: &str, name: &str) -> String {
    let hint = suggestion(name, plan.tests.iter().map(|test| test.file.as_str()));
    format!("{option} names `{name}`, which is no test file of this TCK{hint}")
}
