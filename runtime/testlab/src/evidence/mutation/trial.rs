//! Plays one test, on the recording as it is or with one answer broken.

use std::collections::BTreeSet;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use testlab_contract::{Phase, code};
use testlab_events::{Check, Entry, Listener, Record, StepResult, Verdict};
use testlab_recording::{Replay, Variation, World};

use super::mutants::Mutant;
use super::survey::Subject;
use crate::Error;
use crate::evidence::Replayable;

#[derive(Clone, Copy, PartialEq)]
pub enum Fate {
    Caught,
    Survived,
    Undecided,
}

pub struct Trial {
    pub fate: Fate,
    pub failed_checks: BTreeSet<CheckId>,
    /// Those that saw another value than they do on the sound answer.
    pub moved_checks: BTreeSet<CheckId>,
    /// A check saw another single value than it does on the sound answer.
    pub was_noticed: bool,
}

/// The same for every round of a loop, and for all that a component adds to one step, as no author can change those.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct CheckId([String; 5]);

impl CheckId {
    pub fn of(check: &Check) -> Self {
        let line = check.source.as_ref().map(ToString::to_string).unwrap_or_default();
        let name = check.name.clone().filter(|_| check.component.is_none()).unwrap_or_default();
        Self([check.step.position.clone(), line, name, check.field.clone(), check.assertion.clone()])
    }
}

/// What became of the last test of a replay.
pub struct Played {
    pub verdict: Verdict,
    /// Those of its setup and its execution.
    pub steps: Vec<Arc<StepResult>>,
    /// For each of `steps`, how many answers the replay had served when it ended.
    served_counts: Vec<usize>,
    pub world: World,
}

impl Played {
    pub fn checks(&self) -> impl Iterator<Item = &Check> {
        self.steps.iter().flat_map(|step| &step.checks)
    }

    /// The top-level step during which the answer with this number was served.
    pub fn step_served(&self, number: usize) -> Option<&Arc<StepResult>> {
        self.steps.get(self.served_counts.partition_point(|count| *count <= number))
    }
}

/// A step, and how many answers had been served by its end.
type Ended = (Arc<StepResult>, usize);

#[derive(Clone)]
struct LastTest {
    world: World,
    ended: Arc<Mutex<Vec<Ended>>>,
}

impl Listener for LastTest {
    fn record(&mut self, record: &Record) -> io::Result<()> {
        match &record.entry {
            Entry::TestStarted(_) => self.ended.lock().clear(),
            Entry::StepFinished { result, .. } if result.step.phase != Phase::Teardown => {
                self.ended.lock().push((Arc::clone(result), self.world.replay().map_or(0, Replay::served_count)));
            }
            _ => {}
        }
        Ok(())
    }
}

impl Replayable {
    /// Plays the `tests` with these files.
    pub(super) async fn play_only(
        &self,
        tests: &[String],
        variation: Variation,
        time: Duration,
    ) -> Result<Played, Error> {
        let mut options = self.stage.options(variation);
        options.only = tests.to_vec();
        let (world, controller) = (options.world.clone(), options.controller.clone());
        let last = LastTest { world: world.clone(), ended: Arc::default() };
        let mut playing = std::pin::pin!(self.tck.prepare(options)?.play(vec![Box::new(last.clone())]));
        let result = match tokio::time::timeout(time, &mut playing).await {
            Ok(result) if !time.is_zero() && !controller.ran_out_of_time() => result,
            late => {
                if late.is_err() && controller.cancel() {
                    playing.await;
                }
                let deadline = self.stage.deadline();
                return Err(Error::Refused(format!(
                    "the mutants took more than {deadline:?}; raise the setting limits.run_s"
                )));
            }
        };
        if let Some(reason) = result.error.clone().filter(|_| result.refused) {
            return Err(Error::Refused(reason));
        }
        let verdict = result.tests.last().map_or(Verdict::Skipped, |it| it.verdict);
        let (steps, served_counts) = last.ended.lock().drain(..).unzip();
        Ok(Played { verdict, steps, served_counts, world })
    }

    pub(super) async fn try_mutant(&self, subject: &Subject, mutant: &Mutant, time: Duration) -> Result<Trial, Error> {
        let served = &subject.answers[mutant.answer].served;
        let unreadable = || Error::Refused("the recording could not be read again".to_owned());
        let (mut entry, _) = self.stage.recording.served(served).ok_or_else(unreadable)?;
        mutant.change.apply(&mut entry.fact);
        let variation = Variation::Mutant { position: served.position, entry: Box::new(entry) };
        let played = self.play_only(&subject.tests, variation, time).await?;

        let error = played.steps.iter().find_map(|step| step.failure.as_ref());
        let fate = match played.verdict {
            Verdict::Passed => Fate::Survived,
            _ if error.is_some_and(|failure| failure.code == code::NOT_RECORDED) => Fate::Undecided,
            _ => Fate::Caught,
        };
        let is_single = |check: &Check| !check.actual.is_array() && !check.actual.is_object();
        let pairs = played.checks().zip(&subject.checks);
        let moved: Vec<_> =
            pairs.filter(|(now, before)| now.actual != before.actual).map(|(_, before)| before).collect();
        Ok(Trial {
            fate,
            failed_checks: played.checks().filter(|check| !check.passed).map(CheckId::of).collect(),
            moved_checks: moved.iter().copied().map(CheckId::of).collect(),
            was_noticed: moved.into_iter().any(is_single),
        })
    }
}
