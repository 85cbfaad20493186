//! What a step gathers from its guests and its nested steps while it runs.

use std::collections::BTreeMap;

use testlab_compiler::plan::{NestedSteps, Step};
use testlab_contract::{Failure, Nesting, code};
use testlab_events::{Check, Doubt, Location};

use crate::coverage::{Gap, Naming};

/// Bounds the memory that a loop of loops can fill.
const MOST_CHECKS: usize = 1_000_000;
const MOST_DOUBTS: usize = 100;

/// What bears on a verdict, besides an error.
#[derive(Default)]
pub(crate) struct Findings {
    pub checks: Vec<Check>,
    pub doubts: Vec<Doubt>,
    pub gaps: Vec<Gap>,
}

impl Findings {
    /// The rounds of a loop repeat their doubts and gaps, which are kept once.
    fn append(&mut self, more: Findings) {
        self.checks.extend(more.checks);
        for doubt in more.doubts {
            if self.doubts.len() < MOST_DOUBTS && !self.doubts.contains(&doubt) {
                self.doubts.push(doubt);
            }
        }
        more.gaps.into_iter().for_each(|gap| self.add_gap(Some(gap)));
    }

    pub fn add_gap(&mut self, gap: Option<Gap>) {
        self.gaps.extend(gap.filter(|gap| !self.gaps.contains(gap)));
    }
}

/// Who found something.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Finder {
    /// A wrapper's position from the outside in, with the step itself last.
    pub layer: usize,
    /// The list of nested steps that it came from.
    pub list: Option<usize>,
}

#[derive(Default)]
pub(crate) struct Gathered {
    /// In the order of their finding.
    batches: Vec<(Finder, Findings)>,
    check_count: usize,
    /// For each list of nested steps that was entered.
    rounds: BTreeMap<usize, Round>,
    /// The message of the latest failure of a nested step, and where that arose.
    pub nested_failure: Option<(String, Option<Location>)>,
}

/// How far the latest run of a list has come.
#[derive(Default)]
struct Round {
    ended_steps: usize,
    is_passing: bool,
    is_the_last: bool,
}

impl Gathered {
    pub fn add(&mut self, finder: Finder, findings: Findings) -> Result<(), Failure> {
        if self.check_count + findings.checks.len() > MOST_CHECKS {
            let message = format!("one step made more than {MOST_CHECKS} checks; split it into several");
            return Err(Failure::authoring(message).with_code(code::LIMIT_EXCEEDED));
        }
        self.check_count += findings.checks.len();
        match self.batches.last_mut() {
            Some((last, batch)) if *last == finder => batch.append(findings),
            _ => self.batches.push((finder, findings)),
        }
        Ok(())
    }

    /// Drops what the layers inside a wrapper found, since only their last attempt counts.
    pub fn forget_inside(&mut self, layer: usize) {
        self.forget(|finder| finder.layer > layer);
        self.rounds.clear();
    }

    pub fn forget_list(&mut self, list: usize) {
        self.forget(|finder| finder.list == Some(list));
        self.rounds.remove(&list);
    }

    fn forget(&mut self, is_stale: impl Fn(&Finder) -> bool) {
        self.batches.retain(|(finder, _)| !is_stale(finder));
        self.check_count = self.batches.iter().map(|(_, batch)| batch.checks.len()).sum();
    }

    /// Notes that a nested step starts, and gives the positions that were passed over since the one before it.
    pub fn start_nested(&mut self, list: usize, position: usize, length: usize) -> impl Iterator<Item = usize> + use<> {
        let round = self.rounds.entry(list).or_default();
        let ended = std::mem::replace(round, Round { ended_steps: position, ..Round::default() }).ended_steps;
        let (rest_of_round, first_due) = if position < ended { (ended..length, 0) } else { (0..0, ended) };
        rest_of_round.chain(first_due..position)
    }

    pub fn end_nested(&mut self, list: usize, position: usize, passed: bool) {
        self.rounds.insert(list, Round { ended_steps: position + 1, is_passing: passed, is_the_last: false });
    }

    pub fn complete_rounds(&mut self, list: usize) {
        self.rounds.entry(list).and_modify(|round| round.is_the_last = true);
    }

    pub fn into_findings(self) -> Findings {
        let mut all = Findings::default();
        self.batches.into_iter().for_each(|(_, batch)| all.append(batch));
        all
    }

    /// All that counts, with a gap for the nested steps that should have run and did not.
    pub fn finish(mut self, step: &Step, has_failed: bool, naming: Naming<'_>, label: &str) -> Findings {
        let (rounds, mut all) = (std::mem::take(&mut self.rounds), self.into_findings());
        for (index, NestedSteps { parameter, nesting, steps, .. }) in step.nested.iter().enumerate() {
            let first_missed = match rounds.get(&index) {
                None if *nesting == Nesting::Answer => continue,
                Some(round) if *nesting == Nesting::Loop && (has_failed || !round.is_passing) && !round.is_the_last => {
                    0
                }
                Some(round) => round.ended_steps,
                None if *nesting != Nesting::Branch || (has_failed && rounds.is_empty()) => 0,
                None => continue,
            };
            all.add_gap(naming.gap_of_steps(&steps[first_missed..], || unfinished(label, parameter)));
        }
        all
    }
}

pub(crate) fn unfinished(label: &str, parameter: &str) -> String {
    format!("`{label}` did not run all of its `{parameter}`")
}
