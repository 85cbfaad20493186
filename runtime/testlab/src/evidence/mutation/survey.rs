//! Finds the tests that pass, and the answers that their `execution` steps got from the system under test.

use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::Instant;

use indexmap::IndexMap;
use serde_json::Value;
use testlab_events::{Check, StepRef, Verdict};
use testlab_player::ExecutionSteps;
use testlab_recording::{Fact, Replay, Served, Variation};
use testlab_settings::{Bindings, Side};

use super::MutationOptions;
use super::hints::Hints;
use super::members::spread;
use super::mutants::{self, Mutant};
use super::trial::Played;
use crate::Error;
use crate::evidence::Replayable;

/// Of a step that loops or polls, only so many answers are broken.
const ANSWERS_PER_STEP: usize = 5;
/// The work that the mutants of one test may take together, in beats. It bounds their number by what a replay costs,
/// and not by the clock, so that the result is the same everywhere.
const BEATS_PER_TEST: u64 = 3_000_000;
const BYTES_PER_BEAT: u64 = 400;
const MUTANTS_PER_TEST: std::ops::RangeInclusive<u64> = 24..=3000;
const MOST_SPARE: usize = 3000;

pub struct Survey {
    pub subjects: Vec<Subject>,
    /// The ids of the tests that do not pass as it is.
    pub failing: Vec<String>,
}

/// A test that passes.
pub struct Subject {
    pub id: String,
    /// The files of the tests to play for it, which end with its own.
    pub tests: Vec<String>,
    pub checks: Vec<Check>,
    pub answers: Vec<Answer>,
    /// The positions of the steps that heard from the operator's own side.
    pub own_steps: BTreeSet<String>,
    pub mutants: Vec<Mutant>,
    /// Some of those that were left out, the outermost parts first. They are played only to see if a check is idle.
    pub spare: Vec<Mutant>,
    /// How many of the spare ones there is time for.
    pub spare_room: usize,
    /// How many more there would be, had there been time for them.
    pub left_out: usize,
}

pub struct Answer {
    pub served: Served,
    pub step: Arc<StepRef>,
    /// Such as `GET /parts/1`.
    pub title: String,
    /// The parameters of its top-level step.
    pub inputs: Arc<Value>,
}

impl Subject {
    /// Whether breaking the answer at this position is a way to try `check`: the answer is to its step, or that step
    /// has none and lives on what earlier ones heard.
    pub fn bears_on(&self, answer: usize, check: &Check) -> bool {
        is_within(&self.answers[answer].step.position, check) || !self.has_answers_for(check)
    }

    pub fn has_answers_for(&self, check: &Check) -> bool {
        self.answers.iter().any(|answer| is_within(&answer.step.position, check))
    }

    pub fn heard_own_side_for(&self, check: &Check) -> bool {
        self.own_steps.iter().any(|position| is_within(position, check))
    }
}

fn is_within(position: &str, check: &Check) -> bool {
    position.strip_prefix(&check.step.position).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

impl Replayable {
    pub(super) async fn survey(&self, options: &MutationOptions) -> Result<Survey, Error> {
        let (plan, started) = (self.tck.plan(), Instant::now());
        let left = || self.stage.deadline().saturating_sub(started.elapsed());
        let (setup, mut survey) = (&self.stage.setup, Survey { subjects: Vec::new(), failing: Vec::new() });
        let (own_side, mut earlier) = (OwnSide::of(self), Vec::new());
        // This refuses a name that is no test's.
        let mut chosen = self.stage.options(Variation::Survey);
        chosen.only.clone_from(&options.only);
        self.tck.prepare(chosen)?;
        for (position, test) in plan.tests.iter().enumerate() {
            let is_among = |only: &[String]| only.is_empty() || only.contains(&test.file) || only.contains(&test.id);
            if !(test.is_preconditions || is_among(&setup.only)) {
                continue;
            }
            earlier.push(test.file.clone());
            if !is_among(&options.only) {
                continue;
            }
            let mut tests = vec![test.file.clone()];
            let mut played = self.play_only(&tests, Variation::Survey, left()).await?;
            // It may need what an earlier test stored.
            if played.verdict == Verdict::Failed && earlier.len() > 1 {
                tests.clone_from(&earlier);
                played = self.play_only(&tests, Variation::Survey, left()).await?;
            }
            match played.verdict {
                Verdict::Passed => survey.subjects.push(self.subject(position, tests, &played, &own_side, options)),
                Verdict::Skipped => {}
                _ => survey.failing.push(test.id.clone()),
            }
        }
        if survey.subjects.is_empty() {
            let remedy = "`testlab replay` shows why; record a run that passes";
            return Err(Error::Refused(format!(
                "no test passes on this recording, so nothing can be broken. {remedy}"
            )));
        }
        Ok(survey)
    }

    fn subject(
        &self,
        position: usize,
        tests: Vec<String>,
        played: &Played,
        own_side: &OwnSide,
        options: &MutationOptions,
    ) -> Subject {
        let (plan, replay) = (self.tck.plan(), played.world.replay());
        let steps = ExecutionSteps::of(plan, position);
        let (mut by_step, mut own_steps, mut bytes) = (IndexMap::<_, Vec<_>>::new(), BTreeSet::new(), 0);
        for (number, served) in replay.map(Replay::notes).unwrap_or_default().served.into_iter().enumerate() {
            let Some((entry, size)) = self.stage.recording.served(&served) else { continue };
            bytes += size as u64;
            let Some(top_level) = played.step_served(number).filter(|_| *served.test == steps.test) else { continue };
            let Some(step) = steps.get(top_level.step.index, &served.step).cloned() else { continue };
            let inputs = top_level.inputs.clone().unwrap_or_default();
            match title(&entry.fact).filter(|_| !own_side.gave(&entry.fact)) {
                Some(title) => {
                    by_step.entry(step.position.clone()).or_default().push(Answer { served, step, title, inputs })
                }
                None => drop(own_steps.insert(step.position.clone())),
            }
        }
        let answers: Vec<_> = by_step.into_values().flat_map(|answers| spread(answers, ANSWERS_PER_STEP)).collect();

        let hints = Hints::of(plan, &plan.tests[position], played);
        let of_answer = |(at, answer): (usize, &Answer)| {
            Some(mutants::of(at, &self.stage.recording.served(&answer.served)?.0.fact, &answer.inputs, &hints))
        };
        let cost = replay.map_or(0, Replay::beats) + bytes / BYTES_PER_BEAT + 1;
        let spare_room = (BEATS_PER_TEST / cost).clamp(*MUTANTS_PER_TEST.start(), *MUTANTS_PER_TEST.end()) as usize;
        let room = options.per_test.map_or(spare_room, NonZeroUsize::get);
        let (mut mutants, mut all) = (Vec::new(), 0);
        for more in answers.iter().enumerate().filter_map(of_answer) {
            all += more.len();
            mutants.extend(more);
            if mutants.len() > 2 * room.saturating_add(MOST_SPARE).min(all) {
                mutants::keep_the_most_telling(&mut mutants, room + MOST_SPARE);
            }
        }
        let mut spare = mutants::keep_the_most_telling(&mut mutants, room);
        spare.sort_by_key(Mutant::depth);
        let (id, checks) = (plan.tests[position].id.clone(), played.checks().cloned().collect());
        Subject { id, tests, checks, answers, own_steps, left_out: all - mutants.len(), mutants, spare, spare_room }
    }
}

/// `None` for what is no answer that could be broken.
fn title(fact: &Fact) -> Option<String> {
    match fact {
        Fact::Exchange(exchange) if exchange.reply.is_ok() => {
            let path = exchange.request.url.splitn(4, '/').nth(3).unwrap_or_default().split('?').next()?;
            Some(format!("the reply to {} /{path}", exchange.request.method))
        }
        Fact::Wait { route, waited } if matches!(waited.end, Some(Ok(_))) => Some(format!("the call of {route}")),
        Fact::Calls { route, calls: Ok(_) } => Some(format!("the calls of {route}")),
        _ => None,
    }
}

/// The engine's connector and registry, and the run's own mocks.
struct OwnSide {
    bases: Vec<String>,
    mock_path: String,
}

impl OwnSide {
    fn of(replayable: &Replayable) -> Self {
        let (stage, requirements) = (&replayable.stage, &replayable.tck.plan().requirements);
        let bindings = Bindings::resolve(stage.lab.settings(), &stage.setup.inputs, requirements).unwrap_or_default();
        let urls = |side| {
            let of_side = bindings.iter().filter(move |binding| binding.id().side == side);
            of_side.flat_map(|binding| binding.urls()).map(|(_, url)| format!("{}/", url.trim_end_matches('/')))
        };
        // One service may be bound as both, and is then the one under test.
        let bases = urls(Side::Engine).filter(|own| urls(Side::Sut).all(|tested| tested != *own)).collect();
        Self { bases, mock_path: format!("/runs/{}/", stage.setup.run_id) }
    }

    /// A catalog comes through the engine's connector, and is the other side's word.
    fn gave(&self, fact: &Fact) -> bool {
        let Fact::Exchange(exchange) = fact else { return false };
        let url = exchange.request.url.split('?').next().unwrap_or_default();
        let is_catalog = url.ends_with("/catalog/request") || url.ends_with("/catalog/dataset/request");
        url.contains(&self.mock_path) || (!is_catalog && self.bases.iter().any(|base| url.starts_with(base)))
    }
}
