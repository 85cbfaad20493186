//! Sorts the outcomes of the mutants by what they mean for the kit's author.

use std::collections::{BTreeSet, HashSet};

use testlab_contract::Phase;
use testlab_events::{Check, Location};
use testlab_report::document::Place;
use testlab_report::mutation::{IdleCheck, MutationReport, Survivor};

use super::Acceptances;
use super::acceptances::Acceptance;
use super::mutants::Mutant;
use super::survey::{Subject, Survey};
use super::trial::{CheckId, Fate, Trial};
use crate::Tck;

/// A test, one of its answers, and a part of that answer.
type Part = (usize, usize, String);

pub struct Findings<'a> {
    survey: &'a Survey,
    acceptances: &'a Acceptances,
    used_acceptances: BTreeSet<usize>,
    report: MutationReport,
    /// For each survivor of the report.
    parts: Vec<Part>,
    /// An item of a list is in here twice: at its position, and with `*` for it.
    read: HashSet<Part>,
    failed_checks: Vec<BTreeSet<CheckId>>,
    moved_checks: Vec<BTreeSet<CheckId>>,
}

impl<'a> Findings<'a> {
    pub fn new(tck: &Tck, survey: &'a Survey, acceptances: &'a Acceptances) -> Self {
        let mut report = MutationReport::default();
        (report.tck, report.failing_tests) = (tck.plan().id.clone(), survey.failing.clone());
        report.left_out = survey.subjects.iter().map(|subject| subject.left_out).sum();
        let (used_acceptances, parts, read) = Default::default();
        let failed_checks = vec![BTreeSet::new(); survey.subjects.len()];
        Self {
            survey,
            acceptances,
            used_acceptances,
            report,
            parts,
            read,
            moved_checks: failed_checks.clone(),
            failed_checks,
        }
    }

    pub fn add(&mut self, at: usize, mutant: &Mutant, trial: Trial) {
        let (subject, survey) = (&self.survey.subjects[at], self.survey);
        let (answer, part) = (&survey.subjects[at].answers[mutant.answer], mutant.change.part());
        let (key, fails_a_check) = ((at, mutant.answer, part.clone()), !trial.failed_checks.is_empty());
        if trial.fate != Fate::Survived || trial.was_noticed || fails_a_check {
            self.read.extend([key.clone(), (at, mutant.answer, Survivor::any_item(&part))]);
        }
        match self.note_checks(at, trial) {
            Fate::Caught => self.report.caught += 1,
            Fate::Undecided => self.report.undecided += 1,
            Fate::Survived => {
                let survivor = Survivor {
                    test: subject.id.clone(),
                    step: answer.step.step_id().to_owned(),
                    source: place(&answer.step.source),
                    kind: mutant.kind,
                    pointer: mutant.change.pointer().map(str::to_owned),
                    answer: answer.title.clone(),
                    part,
                    was: mutant.was.clone(),
                    change: mutant.text.clone(),
                    read: false,
                    read_in_other_items: false,
                    fails_a_soft_check: fails_a_check,
                };
                if self.is_accepted(|acceptance| acceptance.covers(&survivor)) {
                    self.report.accepted += 1;
                } else {
                    self.report.survivors.push(survivor);
                    self.parts.push(key);
                }
            }
        }
    }

    /// Takes of a trial only what it shows of the checks.
    pub fn note_checks(&mut self, at: usize, trial: Trial) -> Fate {
        self.failed_checks[at].extend(trial.failed_checks);
        self.moved_checks[at].extend(trial.moved_checks);
        trial.fate
    }

    /// The checks of a test that no mutant has failed, though one could be expected to. A loop's are given once.
    pub fn idle_so_far(&self, at: usize) -> Vec<&'a Check> {
        self.never_failed(at).filter(|check| !self.is_beyond_reach(at, check)).collect()
    }

    fn never_failed(&self, at: usize) -> impl Iterator<Item = &'a Check> + use<'a> {
        let mut settled = self.failed_checks[at].clone();
        self.survey.subjects[at].checks.iter().filter(move |check| settled.insert(CheckId::of(check)))
    }

    /// A step that heard from both sides may output what only the operator's side said, such as an agreement's id.
    fn is_beyond_reach(&self, at: usize, check: &Check) -> bool {
        let subject = &self.survey.subjects[at];
        let may_read_the_system = subject.has_answers_for(check)
            && (check.actual.is_null() || self.moved_checks[at].contains(&CheckId::of(check)));
        check.step.phase != Phase::Execution || (subject.heard_own_side_for(check) && !may_read_the_system)
    }

    fn is_accepted(&mut self, applies: impl Fn(&Acceptance) -> bool) -> bool {
        let applying: Vec<_> = (0..self.acceptances.0.len()).filter(|at| applies(&self.acceptances.0[*at])).collect();
        self.used_acceptances.extend(&applying);
        !applying.is_empty()
    }

    pub fn conclude(mut self) -> MutationReport {
        for (at, subject) in self.survey.subjects.iter().enumerate() {
            let idle = self.idle_so_far(at);
            self.report.untried_checks += self.never_failed(at).count() - idle.len();
            idle.into_iter().for_each(|check| self.report_as_idle(subject, check));
        }
        let mut report = self.report;
        for (survivor, part @ (subject, answer, name)) in report.survivors.iter_mut().zip(&self.parts) {
            survivor.read = self.read.contains(&(*subject, *answer, Survivor::any_item(name)));
            survivor.read_in_other_items = survivor.read && !self.read.contains(part);
        }
        report.survivors.sort_by_key(|survivor| !survivor.read);
        let unused = self.acceptances.0.iter().enumerate().filter(|(at, _)| !self.used_acceptances.contains(at));
        report.unused_acceptances = unused.map(|(at, it)| format!("item {}: {}", at + 1, it.reason)).collect();
        report.count();
        report
    }

    fn report_as_idle(&mut self, subject: &Subject, check: &Check) {
        let why = match &check.doubt {
            _ if check.actual.is_null() && check.component.is_none() => {
                "it finds nothing there; correct its path, unless that is to be absent".to_owned()
            }
            Some(doubt) => format!("its pass is doubtful: {doubt}"),
            None if subject.left_out > subject.spare_room => {
                "no mutant of the sample failed it; try a higher --per-test".to_owned()
            }
            None if subject.has_answers_for(check) => {
                "it passed on every broken answer that got as far as it; an earlier check may say the same".to_owned()
            }
            None => {
                "no broken answer reached it; it may not depend on the system, or repeat an earlier check".to_owned()
            }
        };
        let idle = IdleCheck {
            test: subject.id.clone(),
            step: check.step.step_id().to_owned(),
            name: check.name.clone(),
            source: place(&check.source),
            reads: check.field.clone(),
            assertion: check.assertion.clone(),
            why,
        };
        if !self.is_accepted(|acceptance| acceptance.excuses(&idle)) {
            self.report.idle_checks.push(idle);
        }
    }
}

fn place(location: &Option<Location>) -> Option<Place> {
    location.as_ref().map(|location| Place { file: location.file.to_string(), line: location.line })
}
