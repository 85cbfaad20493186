//! What each event means for the run's steps, tests and result.

use std::collections::{BTreeMap, HashMap};
use std::mem::{Discriminant, discriminant};
use std::sync::Arc;

use jiff::Timestamp;
use serde_json::Value;
use testlab_contract::{Failure, Phase};
use testlab_mask::Masker;

use super::Draft;
use super::caveats::Caveats;
use super::checkpoints::Checkpoints;
use super::masking::Masking;
use super::outlet::Outlet;
use super::steps::{OpenStep, OpenSteps};
use crate::{
    Activity, ApiCoverage, AssertionSummary, CaveatKind, Control, Criterion, Entry, Event, Remark, RunEnd, RunInfo,
    RunResult, Span, StepContext, StepOutcome, StepRef, StepResult, TEST_CANCELLED, TestEnd, TestInfo, TestResult,
    Verdict,
};

pub struct Journal {
    masking: Masking,
    outlet: Outlet,
    checkpoints: Checkpoints,
    steps: OpenSteps,
    /// The time of the event at hand.
    now: Timestamp,
    run: Arc<RunInfo>,
    started_at: Timestamp,
    open_tests: BTreeMap<usize, TestResult>,
    finished_tests: BTreeMap<usize, Arc<TestResult>>,
    occurrences: HashMap<Discriminant<Control>, u32>,
    caveats: Caveats,
    criteria: Vec<Criterion>,
    apis: Vec<ApiCoverage>,
    result: Option<Arc<RunResult>>,
}

impl Journal {
    pub fn new(masker: Arc<Masker>, outlet: Outlet) -> Self {
        let now = now();
        Self {
            masking: Masking::new(masker),
            outlet,
            checkpoints: Checkpoints::default(),
            steps: OpenSteps::default(),
            now,
            run: Arc::default(),
            started_at: now,
            open_tests: BTreeMap::new(),
            finished_tests: BTreeMap::new(),
            occurrences: HashMap::new(),
            caveats: Caveats::default(),
            apis: Vec::new(),
            criteria: Vec::new(),
            result: None,
        }
    }

    pub fn result(&self) -> Option<Arc<RunResult>> {
        self.result.clone()
    }

    pub fn test_result(&self, test: usize) -> Option<Arc<TestResult>> {
        self.finished_tests.get(&test).cloned()
    }

    pub fn held_bytes(&self, test: usize) -> u64 {
        if test > self.outlet.turn { self.outlet.held_bytes } else { 0 }
    }

    pub fn attempt(&mut self, step: &StepRef) -> u32 {
        self.steps.get(step).map_or(1, |open| open.attempt)
    }

    pub fn note(&mut self, remark: Remark) {
        match remark {
            Remark::Identity(identity) => self.outlet.identity = Some(identity),
            Remark::Step { step, doubts, failed_at, left_incomplete } => {
                if let Some(open) = self.steps.get(&step) {
                    (open.doubts, open.failed_at, open.left_incomplete) = (doubts, failed_at, left_incomplete);
                }
            }
            Remark::NotRun { test, mut steps } => {
                steps.iter_mut().for_each(|step| self.masking.step(step));
                self.open_tests.entry(test).and_modify(|test| test.not_run.extend(steps));
            }
            Remark::Caveat(kind, mut name) => {
                self.masking.id(&mut name);
                self.caveats.add(kind, Some(name));
            }
            Remark::AnyOrder => self.outlet.release_all(),
            Remark::Criteria(criteria) => self.criteria = criteria,
            Remark::Apis(apis) => self.apis = apis,
        }
    }

    pub fn take(&mut self, event: Event) {
        if self.result.is_some() {
            return;
        }
        self.now = now().max(self.now);
        match event {
            Event::RunStarted(run) => self.start_run(run),
            Event::TestStarted(test) => self.start_test(test),
            Event::StepStarted { step, inputs } => {
                self.start_step(&step, inputs);
                self.checkpoints.step_started(&step, self.now);
                self.send_updates(Some(step.test.index));
            }
            Event::StepSkipped { step, inputs } => {
                self.start_step(&step, inputs);
                self.finish_step(&step, Verdict::Skipped, StepOutcome::default());
            }
            Event::Activity { step, activity } => self.activity(&step, activity),
            Event::StepFinished { step, outcome } => self.finish_step(&step, outcome.verdict(), outcome),
            Event::TestFinished { test, end } => self.finish_test(test.index, end),
            Event::Control(control) => self.control(control),
            Event::RunFinished(end) => self.finish_run(end),
        }
    }

    fn start_run(&mut self, mut run: RunInfo) {
        if self.outlet.identity.as_ref().is_some_and(|identity| identity.replay) {
            self.caveats.add(CaveatKind::Replay, None);
        }
        self.masking.run(&mut run);
        self.checkpoints = Checkpoints::plan(&run);
        (self.run, self.started_at) = (Arc::new(run), self.now);
        self.send(None, Entry::RunStarted(Arc::clone(&self.run)));
        let plan = self.checkpoints.statuses();
        if !plan.is_empty() {
            self.send(None, Entry::CheckpointsPlanned(plan));
        }
    }

    fn start_test(&mut self, mut test: Arc<TestInfo>) {
        self.masking.test(&mut test);
        self.send(Some(test.index), Entry::TestStarted(Arc::clone(&test)));
        let (span, assertions) = (self.since(self.now), AssertionSummary::default());
        let result =
            TestResult { test, verdict: Verdict::Cancelled, span, steps: Vec::new(), assertions, not_run: Vec::new() };
        self.open_tests.insert(result.test.index, result);
    }

    fn start_step(&mut self, step: &Arc<StepRef>, mut inputs: Option<Arc<Value>>) {
        self.steps.start(step, inputs.clone(), self.now);
        if step.parent.is_none() {
            self.masking.value(&mut inputs);
            let at = self.context(step);
            self.send(Some(step.test.index), Entry::StepStarted { at, inputs });
        }
    }

    fn activity(&mut self, step: &Arc<StepRef>, mut activity: Activity) {
        self.masking.cut_bodies(&mut activity);
        let at = self.context(step);
        self.checkpoints.activity(step, &activity, self.now);
        self.steps.get(step).into_iter().for_each(|open| open.follow(&activity));

        let urgent = activity.concerns_operator();
        let entries = [Entry::Activity { at, activity }].into_iter().chain(self.updates());
        let drafts = entries.map(|entry| Draft { time: self.now, test: Some(step.test.index), entry }).collect();
        match self.steps.holder(step) {
            Some(holder) if !urgent => holder.held.extend::<Vec<_>>(drafts),
            _ => self.release(drafts),
        }
    }

    /// Masks activities with the secrets that are known now, and sends them on.
    fn release(&mut self, drafts: Vec<Draft>) {
        for mut draft in drafts {
            if let Entry::Activity { at, activity } = &mut draft.entry {
                if self.masking.hides_origin(activity) {
                    self.caveats.add(CaveatKind::HiddenOrigin, Some(at.step.label.clone()));
                }
                self.masking.activity(activity);
                if let Activity::Call(call) = activity {
                    self.steps.note_call(&at.step, call);
                }
            }
            self.outlet.send(draft);
        }
    }

    fn finish_step(&mut self, step: &Arc<StepRef>, verdict: Verdict, outcome: StepOutcome) {
        while let Some(inner) = self.steps.last_under(step) {
            self.abandon_step(&inner);
        }
        let held = self.steps.get(step).map(|open| std::mem::take(&mut open.held));
        self.release(held.unwrap_or_default());
        let at = self.context(step);
        if let Some(open) = self.steps.remove(step).filter(|_| step.parent.is_none()) {
            let result = Arc::new(self.step_result(&at, open, verdict, outcome));
            let wants_details = self.outlet.wants_details();
            if let Some(test) = self.open_tests.get_mut(&step.test.index) {
                test.assertions += result.assertions;
                test.steps.push(if wants_details { Arc::clone(&result) } else { Arc::new(result.outline()) });
            }
            self.send(Some(step.test.index), Entry::StepFinished { at, result });
        }
        self.checkpoints.step_finished(step, verdict, self.now);
        self.send_updates(Some(step.test.index));
    }

    fn abandon_step(&mut self, step: &Arc<StepRef>) {
        let failure = Failure::engine("the run was stopped before the step ended").with_code(TEST_CANCELLED);
        self.finish_step(step, Verdict::Failed, StepOutcome { failure: Some(failure), ..StepOutcome::default() });
    }

    fn step_result(&self, at: &StepContext, open: OpenStep, verdict: Verdict, outcome: StepOutcome) -> StepResult {
        let mut result = StepResult {
            step: Arc::clone(&at.step),
            verdict,
            span: self.since(open.started_at),
            call: open.call(outcome.call),
            exchanges: open.exchanges(),
            inputs: open.inputs,
            output: outcome.output,
            assertions: match verdict {
                Verdict::Skipped => AssertionSummary::default(),
                _ => AssertionSummary::of(&at.step, &outcome.checks),
            },
            checks: outcome.checks,
            failed_at: outcome.failure.as_ref().and(open.failed_at.or_else(|| at.step.source.clone())),
            failure: outcome.failure,
            doubts: open.doubts,
            left_incomplete: open.left_incomplete,
        };
        self.masking.value(&mut result.inputs);
        self.masking.value(&mut result.output);
        result.checks.iter_mut().for_each(|check| self.masking.check(check));
        result.failure.iter_mut().for_each(|failure| self.masking.failure(failure));
        self.masking.location(&mut result.failed_at);
        result.left_incomplete.iter_mut().for_each(|id| self.masking.text(id));
        result.doubts.iter_mut().for_each(|doubt| self.masking.doubt(doubt));
        result
    }

    fn finish_test(&mut self, index: usize, end: TestEnd) {
        // Abandon only top-level steps. A mock outlives the test, and may be in the middle of its nested steps.
        while let Some(step) = self.steps.last(|step| step.test.index == index && step.parent.is_none()) {
            self.abandon_step(&step);
        }
        let Some(mut result) = self.open_tests.remove(&index) else { return };
        let decides = |step: &Arc<StepResult>| step.verdict == Verdict::Failed && step.step.phase != Phase::Teardown;
        result.span.finished_at = self.now;
        result.verdict = match end {
            TestEnd::Cancelled => Verdict::Cancelled,
            _ if result.steps.iter().any(decides) => Verdict::Failed,
            TestEnd::Skipped => Verdict::Skipped,
            TestEnd::Ran => Verdict::Passed,
        };
        self.checkpoints.test_finished(index, result.verdict, self.now);
        let result = Arc::new(result);
        self.finished_tests.insert(index, Arc::clone(&result));
        self.send(Some(index), Entry::TestFinished(result));
        self.send_updates(Some(index));
        self.outlet.finish_test(index);
    }

    fn control(&mut self, mut control: Control) {
        // A run that was paused before it started is only held.
        if matches!(control, Control::Paused | Control::Held(_)) {
            self.caveats.add(CaveatKind::Paused, None);
        }
        match control {
            Control::Resumed => self.steps.count_pause(),
            Control::Cancelling => self.checkpoints.cancelling = true,
            _ => self.masking.control(&mut control),
        }
        let count = self.occurrences.entry(discriminant(&control)).or_default();
        *count = count.saturating_add(1);
        let occurrence = *count;
        self.send(None, Entry::Control { control, occurrence });
    }

    fn finish_run(&mut self, end: RunEnd) {
        self.checkpoints.cancelling = true;
        while let Some(index) = self.open_tests.keys().next().copied() {
            self.finish_test(index, TestEnd::Cancelled);
        }
        while let Some(step) = self.steps.last(|_| true) {
            self.abandon_step(&step);
        }
        self.outlet.release_all();
        self.checkpoints.run_finished(self.now);
        self.send_updates(None);

        let tests: Vec<_> = std::mem::take(&mut self.finished_tests).into_values().collect();
        let refused = matches!(end, RunEnd::Refused(_));
        let has_run = matches!(end, RunEnd::Ran);
        let (verdict, mut error) = end.judge(&self.run, &tests);
        let failed = || tests.iter().filter(|test| matches!(test.verdict, Verdict::Failed | Verdict::Cancelled));
        if has_run && failed().next().is_some() && failed().all(|test| test.could_not_test()) {
            failed().for_each(|test| self.caveats.add(CaveatKind::CouldNotTest, Some(test.test.id.clone())));
            error.iter_mut().for_each(|error| *error += "; could not test the system");
        }
        error.iter_mut().for_each(|error| self.masking.text(error));
        let (run, span) = (Arc::clone(&self.run), self.since(self.started_at));
        let (identity, mut criteria) = (self.outlet.identity.clone(), std::mem::take(&mut self.criteria));
        criteria.iter_mut().for_each(|criterion| self.masking.criterion(criterion));
        criteria.sort_by(Criterion::natural_order);
        let caveats = std::mem::take(&mut self.caveats).conclude(&tests, &criteria);
        let apis = std::mem::take(&mut self.apis);
        let result = RunResult { run, verdict, span, tests, error, refused, identity, caveats, criteria, apis };
        self.result = Some(self.outlet.finish_run(self.now, result));
    }

    fn context(&mut self, step: &Arc<StepRef>) -> StepContext {
        let (attempt, pauses) = self.steps.get(step).map_or((1, 0), |open| (open.attempt, open.pauses));
        let mut at = StepContext { step: Arc::clone(step), attempt, checkpoint: self.checkpoints.tag(step), pauses };
        self.masking.step(&mut at.step);
        at
    }

    fn since(&self, started_at: Timestamp) -> Span {
        Span { started_at, finished_at: self.now }
    }

    fn updates(&mut self) -> impl Iterator<Item = Entry> + use<> {
        self.checkpoints.take_updates().into_iter().map(|update| Entry::CheckpointUpdated(Box::new(update)))
    }

    fn send_updates(&mut self, test: Option<usize>) {
        self.updates().for_each(|entry| self.send(test, entry));
    }

    fn send(&mut self, test: Option<usize>, entry: Entry) {
        self.outlet.send(Draft { time: self.now, test, entry });
    }
}

/// The time, to the microsecond.
fn now() -> Timestamp {
    let now = Timestamp::now();
    Timestamp::from_microsecond(now.as_microsecond()).unwrap_or(now)
}
