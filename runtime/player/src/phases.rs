//! One test: its setup, execution and teardown.

use std::sync::Arc;
use std::time::Duration;

use testlab_contract::{Failure, Phase};
use testlab_events::{Event, TestEnd, Verdict};

use crate::frame::{Frame, Scope};
use crate::lane::Lane;
use crate::run::Context;
use crate::selection::Selected;
use crate::step;

/// How long a stopped run waits for a request that is under way: its reply may name what teardown must remove.
const GRACE: Duration = Duration::from_secs(3);

/// Plays one test, and says whether it ran and passed.
pub(crate) async fn play(lane: Arc<Lane>, test: Selected) -> bool {
    let context = &lane.context;
    if test.info.skipped || context.is_stopping() {
        skip(context, &test);
        return false;
    }
    context.recorder.emit(Event::TestStarted(Arc::clone(&test.info)));
    let scope = Scope::of_test(&lane);
    let playing = Playing { lane: &lane, test: &test, scope };
    let passed = playing.until_failure(Phase::Setup).await && playing.until_failure(Phase::Execution).await;
    let end = if !passed && context.is_stopping() { TestEnd::Cancelled } else { TestEnd::Ran };
    playing.tear_down().await;
    lane.store.lock().forget_step_returns();
    context.recorder.emit(Event::TestFinished { test: Arc::clone(&test.info), end });
    passed
}

pub(crate) fn skip(context: &Context, test: &Selected) {
    context.recorder.emit(Event::TestStarted(Arc::clone(&test.info)));
    context.recorder.emit(Event::TestFinished { test: Arc::clone(&test.info), end: TestEnd::Skipped });
}

struct Playing<'a> {
    lane: &'a Arc<Lane>,
    test: &'a Selected,
    scope: Scope,
}

impl Playing<'_> {
    fn frames(&self, phase: Phase) -> impl Iterator<Item = Arc<Frame>> {
        let count = self.lane.context.program.plan.tests[self.test.position].phase(phase).len();
        (0..count).map(move |index| Frame::top_level(self.lane, self.test, phase, index, self.scope.clone()))
    }

    /// Whether every step of the phase passed or was skipped.
    async fn until_failure(&self, phase: Phase) -> bool {
        for frame in self.frames(phase) {
            self.lane.hold_while_paused().await;
            if self.lane.context.is_stopping() {
                frame.note_stop(self.lane.context.controller().stopped().await.failure().origin);
                return false;
            }
            if step::skip_if_unwanted(&frame) {
                continue;
            }
            let outcome = step::run(&frame, self.interruption()).await;
            if outcome.verdict() == Verdict::Failed {
                frame.note_stop(step::origin(&outcome));
                return false;
            }
        }
        true
    }

    async fn interruption(&self) -> Failure {
        let stop = self.lane.context.controller().stopped().await;
        if self.lane.has_request_under_way() {
            tokio::time::sleep(GRACE).await;
        }
        stop.failure()
    }

    /// Runs every teardown step. Once the run is stopping, the remaining steps share one `default_timeout_s`.
    async fn tear_down(&self) {
        let context = &self.lane.context;
        self.lane.until_held_is(false).await;
        let overdue = futures::FutureExt::shared(async {
            let stop = context.controller().stopped().await;
            tokio::time::sleep(context.default_timeout()).await;
            stop.failure()
        });
        for frame in self.frames(Phase::Teardown) {
            step::run(&frame, overdue.clone()).await;
        }
    }
}
