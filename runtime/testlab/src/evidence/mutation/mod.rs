//! Breaks one recorded answer at a time, as a faulty system might, to see which faults a kit would let pass.
//!
//! `survey` finds the answers, `mutants` the ways to break each, `trial` plays one, and `findings` sorts the outcomes.

mod acceptances;
mod findings;
mod hints;
mod members;
mod mutants;
mod survey;
mod trial;

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::Instant;

use testlab_report::mutation::MutationReport;

pub use self::acceptances::Acceptances;
use self::findings::Findings;
use self::mutants::Mutant;
use self::survey::Subject;
use self::trial::Trial;
use super::Replayable;
use super::rehearsal::on_own_runtime;
use crate::Error;

/// The same on every machine, so that the result is too.
const SPARE_AT_ONCE: usize = 8;

#[derive(Debug, Default)]
#[non_exhaustive]
pub struct MutationOptions {
    pub acceptances: Acceptances,
    /// The file names or ids of the only tests to break. Empty means all.
    pub only: Vec<String>,
    /// The most mutants of one test, in place of what its size allows.
    pub per_test: Option<NonZeroUsize>,
}

impl Replayable {
    /// Plays the mutants on all cores, and blocks. `progress` is told how many of how many are done.
    pub fn mutate(
        &self,
        options: &MutationOptions,
        progress: &(dyn Fn(usize, usize) + Sync),
    ) -> Result<MutationReport, Error> {
        let started = Instant::now();
        let survey = on_own_runtime(self.survey(options))?;
        let subjects = survey.subjects.iter().enumerate();
        let all: Vec<_> = subjects.flat_map(|(at, it)| it.mutants.iter().map(move |mutant| (at, it, mutant))).collect();
        let mut findings = Findings::new(&self.tck, &survey, &options.acceptances);
        for ((at, _, mutant), trial) in all.iter().zip(self.try_all(&all, started, progress)?) {
            findings.add(*at, mutant, trial);
        }
        self.try_idle_checks(&survey.subjects, &mut findings, started)?;
        Ok(findings.conclude())
    }

    /// A sample may miss the one mutant that a check is there for, so each check that seems idle meets the spare ones.
    fn try_idle_checks(&self, subjects: &[Subject], findings: &mut Findings, started: Instant) -> Result<(), Error> {
        for (at, subject) in subjects.iter().enumerate() {
            let (mut spare, mut room) = (subject.spare.iter(), subject.spare_room);
            loop {
                let idle = findings.idle_so_far(at);
                let telling = spare.by_ref().filter(|it| idle.iter().any(|check| subject.bears_on(it.answer, check)));
                let batch: Vec<_> = telling.take(room.min(SPARE_AT_ONCE)).map(|mutant| (at, subject, mutant)).collect();
                if batch.is_empty() {
                    break;
                }
                room -= batch.len();
                for trial in self.try_all(&batch, started, &|_, _| ())? {
                    findings.note_checks(at, trial);
                }
            }
        }
        Ok(())
    }

    /// The trials are in the order of the mutants, whichever thread played them.
    fn try_all(
        &self,
        mutants: &[(usize, &Subject, &Mutant)],
        started: Instant,
        progress: &(dyn Fn(usize, usize) + Sync),
    ) -> Result<Vec<Trial>, Error> {
        let (next, done, deadline) = (AtomicUsize::new(0), AtomicUsize::new(0), self.stage.deadline());
        let work = async || {
            let mut trials = Vec::new();
            while let at = next.fetch_add(1, Ordering::Relaxed)
                && let Some((_, subject, mutant)) = mutants.get(at)
            {
                let trial = self.try_mutant(subject, mutant, deadline.saturating_sub(started.elapsed())).await;
                trials.push((at, trial.inspect_err(|_| next.store(mutants.len(), Ordering::Relaxed))?));
                progress(done.fetch_add(1, Ordering::Relaxed) + 1, mutants.len());
            }
            Ok(trials)
        };
        let cores = thread::available_parallelism().map_or(1, NonZeroUsize::get).min(mutants.len());
        let shares: Vec<_> = thread::scope(|scope| {
            let workers: Vec<_> = (0..cores).map(|_| scope.spawn(|| on_own_runtime(work()))).collect();
            workers.into_iter().map(|it| it.join().unwrap_or_else(|cause| std::panic::resume_unwind(cause))).collect()
        });
        let mut trials: Vec<_> = shares.into_iter().collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect();
        trials.sort_by_key(|(at, _)| *at);
        Ok(trials.into_iter().map(|(_, trial)| trial).collect())
    }
}
