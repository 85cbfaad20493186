//! Replays a recording in silence, and compares what comes of it with the trace.

use std::io::{self, BufReader};
use std::pin::Pin;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use bytes::Bytes;
use jiff::Timestamp;
use testlab_events::{Listener, RunResult, Span};
use testlab_evidence::{Contents, Outcome, Scratch, Setup};
use testlab_mask::Masker;
use testlab_network::{Script, Transport};
use testlab_player::Platform;
use testlab_recording::{Notes, Recording, Replay, Variation, World};
use testlab_report::{Difference, Rehearsal, compare};

use super::{Replayable, TestFinding};
use crate::{Error, Lab, Participant, RunOptions, Tck};

/// How long a replay may take if `limits.run_s` does not say.
const USUAL_DEADLINE_S: f64 = 600.0;
const STACK_BYTES: usize = 8 << 20;

/// All that a replay needs but its kit.
#[derive(Clone)]
pub(super) struct Stage {
    /// It has the run's grants and bindings, the reader's limits, and no way to open a socket.
    pub lab: Lab,
    pub setup: Arc<Setup>,
    pub recording: Arc<Recording>,
    participant: Option<Participant>,
    trace: Scratch,
    started_at: Timestamp,
}

struct Unplugged;

impl Script for Unplugged {
    fn answer(
        &self,
        _: http::Request<Bytes>,
    ) -> Pin<Box<dyn Future<Output = io::Result<http::Response<Bytes>>> + Send + '_>> {
        Box::pin(async { Err(io::Error::other("a replay opens none")) })
    }
}

impl Stage {
    pub fn new(reader: &Lab, contents: &Contents, started_at: Timestamp) -> Result<Self, Error> {
        let mut settings = contents.setup.settings.over(reader.settings());
        settings.limits.run_s.get_or_insert(USUAL_DEADLINE_S);
        let recording = Recording::open(Arc::clone(&contents.recording.0), &settings.limits)
            .map_err(|cause| Error::Refused(format!("the recording cannot be replayed: {cause}")))?;
        let transport = Transport::scripted(&settings, Arc::new(Unplugged))?;
        Ok(Self {
            lab: Lab { platform: Platform { settings: Arc::new(settings), transport }, ..reader.clone() },
            setup: Arc::new(contents.setup.clone()),
            recording: Arc::new(recording),
            participant: contents
                .setup
                .participant
                .as_ref()
                .map(|(name, listed)| Participant::new(name, listed))
                .transpose()?,
            trace: contents.trace.clone(),
            started_at,
        })
    }

    /// A run's own limit on time does not bind the replay that closes it.
    pub fn after_a_run_of(mut self, run: Span) -> Self {
        Arc::make_mut(&mut self.lab.platform.settings).limits.run_s = Some(USUAL_DEADLINE_S + 2.0 * run.seconds());
        self
    }

    pub fn deadline(&self) -> Duration {
        Duration::try_from_secs_f64(self.lab.settings().limits.run_s.unwrap_or_default()).unwrap_or(Duration::MAX)
    }

    /// Takes the time that loading the kit took, in whole seconds, off the deadline.
    pub fn spend(&mut self, time: Duration) {
        let left = &mut Arc::make_mut(&mut self.lab.platform.settings).limits.run_s;
        *left = left.map(|left| (left - time.as_secs() as f64).max(0.0));
    }

    pub fn with(self, tck: &Tck) -> Replayable {
        Replayable { tck: Tck { lab: self.lab.clone(), ..tck.clone() }, stage: self }
    }

    pub fn options(&self, variation: Variation) -> RunOptions {
        let (setup, since_1970) = (&self.setup, self.started_at.as_duration().try_into().unwrap_or_default());
        let mocks = setup.mocks.as_ref().map(|mocks| (mocks.port, mocks.key.clone()));
        let mut options = RunOptions::default();
        (options.run_id, options.inputs) = (setup.run_id.clone(), setup.inputs.clone());
        (options.inputs_are_remote, options.only, options.jobs) =
            (setup.inputs_are_remote, setup.only.clone(), setup.jobs);
        options.participant = self.participant.clone();
        options.world = World::Replaying(Replay::new(Arc::clone(&self.recording), since_1970, mocks, variation));
        options
    }
}

pub(super) struct Rehearsed {
    pub result: Arc<RunResult>,
    pub masker: Arc<Masker>,
    pub notes: Notes,
    pub differences: Vec<Difference>,
    ran_out_of_time: bool,
}

impl Replayable {
    pub(super) fn rehearse(&self) -> Result<Rehearsed, Error> {
        let incomparable = |cause| Error::Refused(format!("the replay cannot be compared with the trace: {cause}"));
        let (reader, writer) = io::pipe().map_err(incomparable)?;
        let (trace, side_by_side) = (self.stage.trace.reader(), self.stage.setup.jobs.get() > 1);
        let comparing = thread::Builder::new().spawn(move || compare(trace, BufReader::new(reader), side_by_side));
        let comparing = comparing.map_err(incomparable)?;
        let rehearsed = self.play(Variation::None, vec![Box::new(Rehearsal::new(writer))])?;
        let differences = comparing.join().unwrap_or_else(|cause| std::panic::resume_unwind(cause));
        Ok(Rehearsed { differences: differences.map_err(incomparable)?, ..rehearsed })
    }

    /// The secrets that a replay with this variation comes to know.
    pub(super) fn secrets_with(&self, variation: Variation) -> Result<Arc<Masker>, Error> {
        Ok(self.play(variation, Vec::new())?.masker)
    }

    fn play(&self, variation: Variation, listeners: Vec<Box<dyn Listener>>) -> Result<Rehearsed, Error> {
        let options = self.stage.options(variation);
        let (world, controller) = (options.world.clone(), options.controller.clone());
        on_own_runtime(async move {
            let run = self.tck.prepare(options)?;
            let masker = Arc::clone(run.masker());
            let result = run.play(listeners).await;
            let notes = world.replay().map(Replay::notes).unwrap_or_default();
            Ok(Rehearsed {
                result,
                masker,
                notes,
                differences: Vec::new(),
                ran_out_of_time: controller.ran_out_of_time(),
            })
        })
    }
}

impl Rehearsed {
    /// Where the replay first departs from the trace, or else from what is `claimed`.
    pub fn difference(&self, claimed: &Outcome) -> Option<String> {
        let of_the_replay = self.result.error.clone().filter(|_| self.ran_out_of_time || self.result.refused);
        let in_the_trace = || self.differences.first().map(|first| first.text.clone());
        (of_the_replay.map(|error| format!("the replay did not get through: {error}")))
            .or_else(in_the_trace)
            .or_else(|| claimed.difference(&Outcome::of(&self.result)))
    }

    pub fn tests(&self) -> Vec<TestFinding> {
        let finding = |test: &Arc<testlab_events::TestResult>| {
            let reason = self.differences.iter().find(|it| it.test == Some(test.test.index)).map(|it| it.text.clone());
            TestFinding { id: test.test.id.clone(), status: test.verdict, reproduced: reason.is_none(), reason }
        };
        self.result.tests.iter().map(finding).collect()
    }
}

/// Uses a thread of its own, because a runtime cannot be started inside another.
pub(super) fn on_own_runtime<T: Send>(work: impl Future<Output = Result<T, Error>> + Send) -> Result<T, Error> {
    let drive = || {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let done = runtime.block_on(work);
        runtime.shutdown_background();
        io::Result::Ok(done)
    };
    let driven = thread::scope(|scope| {
        let driving = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, drive)?;
        driving.join().unwrap_or_else(|cause| std::panic::resume_unwind(cause))
    });
    driven.map_err(|cause| Error::Refused(format!("no thread could be started for the replay: {cause}")))?
}
