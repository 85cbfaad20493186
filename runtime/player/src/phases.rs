//! One test: its setup, execution and teardown.

use std::sync::Arc;
use std::time::Duration;

use testlab_contract::{Failure, Phase};
use testlab_events::{Event, Remark, StepOutcome, StepRef, TestEnd, Verdict};

use crate::control::{Stop, interruption};
use crate::coverage::Naming;
use crate::frame::{Frame, Scope};
use crate::lane::Lane;
use crate::places::describe_top_level;
use crate::run::Context;
use crate::selection::Selected;
use crate::step;

/// How long a stopped run waits for a request that is under way: its reply may name what teardown must remove.
const GRACE: Duration = Duration::from_secs(3);

/// Plays one test, and says whether it ran and passed.
pub(crate) async fn play(lane: Arc<Lane>, test: Selected) -> bool {
    let context = &lane.context;
    let strand = lane.begin_strand(&test.unique_name(&context.program.plan));
    let playing = Playing { lane: &lane, test: &test, scope: Scope::of_test(&lane, strand) };
    if test.info.skipped || playing.reason_to_stop().is_some() {
        playing.scope.strand.finish().await;
        skip(context, &test);
        return false;
    }
    context.recorder.emit(Event::TestStarted(Arc::clone(&test.info)));
    let passed = if playing.until_failure(Phase::Setup).await {
        playing.until_failure(Phase::Execution).await
    } else {
        playing.leave_out(Phase::Execution, 0);
        false
    };
    let end = if !passed && playing.reason_to_stop().is_some() { TestEnd::Cancelled } else { TestEnd::Ran };
    if !context.plays_a_mutant() {
        playing.tear_down().await;
    }
    playing.scope.strand.finish().await;
    lane.store.lock().forget_step_returns();
    context.tally.settle(test.position);
    context.recorder.emit(Event::TestFinished { test: Arc::clone(&test.info), end });
    passed
}

pub(crate) fn skip(context: &Context, test: &Selected) {
    context.recorder.emit(Event::TestStarted(Arc::clone(&test.info)));
    Phase::ALL.into_iter().for_each(|phase| list_as_not_run(context, test, phase, 0));
    context.recorder.emit(Event::TestFinished { test: Arc::clone(&test.info), end: TestEnd::Skipped });
}

fn list_as_not_run(context: &Context, test: &Selected, phase: Phase, first: usize) {
    let plan = &context.program.plan;
    let steps = plan.tests[test.position].phase(phase).iter().enumerate().skip(first).map(|(index, step)| {
        Arc::new(StepRef { declared_checks: step.check_count(), ..describe_top_level(plan, test, phase, index) })
    });
    context.recorder.remark(Remark::NotRun { test: test.info.index, steps: steps.collect() });
}

struct Playing<'a> {
    lane: &'a Arc<Lane>,
    test: &'a Selected,
    scope: Scope,
}

impl Playing<'_> {
    fn reason_to_stop(&self) -> Option<Stop> {
        self.scope.strand.stop(self.lane.context.reason_to_stop())
    }

    fn frames(&self, phase: Phase) -> impl Iterator<Item = Arc<Frame>> {
        let count = self.lane.context.program.plan.tests[self.test.position].phase(phase).len();
        (0..count).map(move |index| Frame::top_level(self.lane, self.test, phase, index, self.scope.clone()))
    }

    /// Whether every step of the phase passed or was skipped.
    async fn until_failure(&self, phase: Phase) -> bool {
        for frame in self.frames(phase) {
            self.lane.context.until_records_fit(self.test.info.index).await;
            self.lane.hold_while_paused(&frame.scope.strand).await;
            if let Some(stop) = self.reason_to_stop() {
                frame.note_stop(interruption(stop).origin);
                self.leave_out(phase, frame.about.index);
                return false;
            }
            if step::skip_if_unwanted(&frame) {
                continue;
            }
            let outcome = self.run_step(&frame, self.interruption()).await;
            if outcome.verdict() == Verdict::Failed {
                frame.note_stop(step::origin(&outcome));
                self.leave_out(phase, frame.about.index + 1);
                return false;
            }
        }
        true
    }

    async fn run_step(&self, frame: &Arc<Frame>, stop: impl Future<Output = Failure> + Send) -> StepOutcome {
        let (context, ended) = (&self.lane.context, step::run(frame, stop).await);
        context.tally.count(&context.program.plan, &ended.outcome.checks);
        context.tally.add_gaps(self.test.info.index, ended.gaps);
        ended.outcome
    }

    /// Accounts for the steps of a phase, from `first` on, that will never start.
    fn leave_out(&self, phase: Phase, first: usize) {
        let (context, plan) = (&self.lane.context, &self.lane.context.program.plan);
        let test = &plan.tests[self.test.position];
        let reason = || format!("the test `{}` stopped before a step that names it", test.id);
        let naming = Naming { plan, test, every_step_counts: true };
        context.tally.add_gaps(self.test.info.index, naming.gap_of_steps(&test.phase(phase)[first..], reason));
        list_as_not_run(context, self.test, phase, first);
    }

    async fn interruption(&self) -> Failure {
        let stop = self.lane.context.controller().stopped().await;
        if self.lane.has_request_under_way() {
            tokio::time::sleep(GRACE).await;
        }
        interruption(stop)
    }

    /// Runs every teardown step. Once the run is stopping, the remaining steps share one `default_timeout_s`.
    async fn tear_down(&self) {
        let context = &self.lane.context;
        self.lane.until_held_is(false).await;
        let overdue = futures::FutureExt::shared(async {
            let stop = context.controller().stopped().await;
            // A replay has nothing to clean up, and its timeout is a stranger's.
            if !self.scope.strand.is_replaying() {
                tokio::time::sleep(context.default_timeout()).await;
            }
            interruption(stop)
        });
        for frame in self.frames(Phase::Teardown) {
            self.run_step(&frame, overdue.clone()).await;
        }
    }
}
