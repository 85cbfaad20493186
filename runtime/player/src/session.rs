//! A run that stays open between its tests, so that each is played when it is asked for.

use std::collections::HashMap;
use std::sync::Arc;

use testlab_events::{CaveatKind, Listener, Remark, RunResult, TestInfo, TestResult, Verdict};
use testlab_recording::World;
use tokio::sync::{mpsc, oneshot, watch};
use tokio::task::JoinHandle;

use crate::lane::Lane;
use crate::selection::{Selected, is_named, unknown};
use crate::{Controller, Program, Refusal, Run, phases};

/// An open run. Its variables and mocks last from test to test, and one test is played at a time.
///
/// The latest attempt of a test counts, and a repeat is a caveat. Dropping a session closes it in the background.
pub struct Session {
    program: Arc<Program>,
    tests: Vec<Selected>,
    controller: Controller,
    requests: mpsc::UnboundedSender<Request>,
    played: watch::Receiver<Played>,
    playing: JoinHandle<Arc<RunResult>>,
}

/// By each test's index in the run.
type Played = HashMap<usize, Attempts>;

struct Attempts {
    /// 0 for a test that was only skipped.
    count: u32,
    latest: Arc<TestResult>,
}

struct Request {
    tests: Vec<Selected>,
    results: oneshot::Sender<Vec<Arc<TestResult>>>,
}

/// The run's end of a session.
pub(crate) struct Requests {
    queue: mpsc::UnboundedReceiver<Request>,
    played: watch::Sender<Played>,
}

impl Run {
    /// Starts the run and plays no test yet. That counts as approving it. A refused run is recorded, and is the error.
    pub async fn open(mut self, listeners: Vec<Box<dyn Listener>>) -> Result<Session, Refusal> {
        if !matches!(self.options.world, World::Live) {
            return Err(Refusal(
                "a session leaves no evidence, as it may repeat a test until it passes; play the run".into(),
            ));
        }
        self.prepare_skipped_tests().await;
        let ((requests, queue), (report, played)) = (mpsc::unbounded_channel(), watch::channel(Played::new()));
        let (program, tests, controller) = (Arc::clone(&self.program), self.tests.clone(), self.controller().clone());
        let playing = tokio::spawn(self.play_on(Some(Requests { queue, played: report }), listeners));
        let session = Session { program, tests, controller, requests, played, playing };
        match session.ask(Vec::new()).await {
            Some(_) => Ok(session),
            None => Err(Refusal(session.close().await.error.clone().unwrap_or_default())),
        }
    }
}

impl Session {
    pub fn controller(&self) -> &Controller {
        &self.controller
    }

    /// Plays every test in the manifest's order, but those in `skip_tests`.
    pub async fn run_all(&self) -> Vec<Arc<TestResult>> {
        self.ask(self.tests.clone()).await.unwrap_or_default()
    }

    /// As [`run_all`](Self::run_all), without the tests that the manifest marks `async: true`.
    pub async fn run_scheduled(&self) -> Vec<Arc<TestResult>> {
        let scheduled = self.tests.iter().filter(|test| !self.program.plan.tests[test.position].on_demand());
        self.ask(scheduled.cloned().collect()).await.unwrap_or_default()
    }

    /// Plays the test with this file name or id, also if `skip_tests` lists it. Preconditions that have not passed yet
    /// are played first, and the test is skipped if they fail.
    pub async fn run_test(&self, name: &str) -> Result<Arc<TestResult>, Refusal> {
        let Selected { position, info } = self.find(name)?;
        let wanted =
            Selected { position: *position, info: Arc::new(TestInfo { skipped: false, ..TestInfo::clone(info) }) };
        let result = self.ask(vec![wanted]).await.and_then(|mut results| results.pop());
        result.filter(|it| it.test.index == info.index).ok_or_else(|| {
            Refusal(format!("`{name}` cannot be played again, as the run has been stopped or its preconditions fail"))
        })
    }

    /// How often a test has been played.
    pub fn attempts(&self, name: &str) -> Result<u32, Refusal> {
        Ok(self.played.borrow().get(&self.find(name)?.info.index).map_or(0, |attempts| attempts.count))
    }

    pub fn latest(&self, name: &str) -> Result<Option<Arc<TestResult>>, Refusal> {
        Ok(self.played.borrow().get(&self.find(name)?.info.index).map(|attempts| Arc::clone(&attempts.latest)))
    }

    /// Waits for the test under way, skips those that were never played, and gives the verdict.
    pub async fn close(self) -> Arc<RunResult> {
        drop(self.requests);
        self.playing.await.unwrap_or_else(|ended| std::panic::resume_unwind(ended.into_panic()))
    }

    fn find(&self, name: &str) -> Result<&Selected, Refusal> {
        let plan = &self.program.plan;
        let found = self.tests.iter().find(|test| is_named(&plan.tests[test.position], name));
        found.ok_or_else(|| Refusal(unknown(plan, "the request", name)))
    }

    /// `None` if the run has ended.
    async fn ask(&self, tests: Vec<Selected>) -> Option<Vec<Arc<TestResult>>> {
        let (results, answer) = oneshot::channel();
        self.requests.send(Request { tests, results }).ok()?;
        answer.await.ok()
    }
}

/// Serves requests until the session is closed.
pub(crate) async fn play_as_asked(lane: &Arc<Lane>, tests: Vec<Selected>, mut requests: Requests) {
    let (context, plan) = (&lane.context, &lane.context.program.plan);
    context.recorder.remark(Remark::AnyOrder);
    let preconditions = tests.first().filter(|test| plan.tests[test.position].is_preconditions);
    while let Some(Request { tests: mut wanted, results }) = requests.queue.recv().await {
        let is_cleared = || preconditions.is_none_or(|it| requests.has_passed(it));
        if let Some((first, preconditions)) = wanted.first().zip(preconditions) {
            let is_wanted = first.position == preconditions.position;
            // They may have made things that cannot be made twice.
            if is_wanted && is_cleared() && wanted.len() > 1 {
                wanted.remove(0);
            } else if !is_wanted && !is_cleared() {
                wanted.insert(0, preconditions.clone());
            }
        }
        let mut found = Vec::new();
        for test in wanted {
            let may_play = is_cleared() || plan.tests[test.position].is_preconditions;
            found.extend(requests.attempt(lane, test, may_play).await);
        }
        // Whoever asked may have stopped waiting.
        drop(results.send(found));
    }
    for test in tests {
        let caveat = |kind| context.recorder.remark(Remark::Caveat(kind, plan.tests[test.position].file.clone()));
        let count = requests.played.borrow().get(&test.info.index).map(|attempts| attempts.count);
        match count {
            None | Some(0) => caveat(CaveatKind::Skipped),
            Some(1) => {}
            Some(_) => caveat(CaveatKind::Repeated),
        }
        if count.is_none() {
            phases::skip(context, &test);
        }
    }
}

impl Requests {
    fn has_passed(&self, test: &Selected) -> bool {
        self.played.borrow().get(&test.info.index).is_some_and(|attempts| attempts.latest.verdict == Verdict::Passed)
    }

    /// `None` where a skip would have wiped out an earlier attempt, and with it a failure.
    async fn attempt(&self, lane: &Arc<Lane>, test: Selected, may_play: bool) -> Option<Arc<TestResult>> {
        let (context, index) = (&lane.context, test.info.index);
        let mut count = self.played.borrow().get(&index).map_or(0, |attempts| attempts.count);
        if may_play && !test.info.skipped && context.reason_to_stop().is_none() {
            context.tally.forget(index);
            phases::play(Arc::clone(lane), test).await;
            count += 1;
        } else if count == 0 {
            phases::skip(context, &test);
        } else {
            return None;
        }
        let latest = context.recorder.test_result(index)?;
        self.played.send_modify(|played| drop(played.insert(index, Attempts { count, latest: Arc::clone(&latest) })));
        Some(latest)
    }
}
