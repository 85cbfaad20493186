//! One run of a program, from its preparation to its last event.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::Duration;

use futures::future;
use testlab_contract::{Failure, code};
use testlab_events::{
    CaveatKind, CheckpointEntry, Control, Event, Identity, Listener, Recorder, Remark, RunEnd, RunInfo, RunResult,
};
use testlab_language::Checker;
use testlab_mask::Masker;
use testlab_mocks::MockHub;
use testlab_network::{Network, Transport};
use testlab_recording::{Replay, Strand, World};
use testlab_settings::{Inputs, Settings};
use tokio_util::task::AbortOnDropHandle;

use crate::apis::Exercised;
use crate::control::{Stop, run_end};
use crate::coverage::Tally;
use crate::expansions::Expansions;
use crate::extensions::Guests;
use crate::lane::Lane;
use crate::order::play_in_order;
use crate::prepare::{Preparation, Prepared, network_mode};
use crate::selection::{Selected, select};
use crate::services::Services;
use crate::session::{Requests, play_as_asked};
use crate::{Controller, NoOperator, Operator, Participant, Presence, Program, Refusal, identity, inputs, overrides};

/// Past this, tests whose records are held back wait for the test whose turn it is.
const HELD_RECORD_BYTES: u64 = 64 << 20;

/// What runs share.
#[derive(Clone)]
pub struct Platform {
    pub settings: Arc<Settings>,
    pub transport: Arc<Transport>,
}

/// The options of one run. Start from `RunOptions::default()`, which has a new run id.
#[derive(Clone)]
#[non_exhaustive]
pub struct RunOptions {
    /// Thirty-two hex digits.
    pub run_id: String,
    /// The run variables, `skip_tests` and bindings among them.
    pub inputs: Inputs,
    /// The inputs come from a client of the server, not from the operator, so a URL in them grants no network access.
    pub inputs_are_remote: bool,
    /// Whose system is tested, if the run is to be confined to it.
    pub participant: Option<Participant>,
    /// The file names or ids of the only tests to run, which makes the run partial. Empty means all.
    pub only: Vec<String>,
    /// How many tests run side by side. More than one needs a plan that was compiled for it.
    pub jobs: NonZeroUsize,
    pub operator: Arc<dyn Operator>,
    pub controller: Controller,
    /// A mock server that is already listening. Without one, a run that has mocks starts its own.
    pub mocks: Option<SharedMocks>,
    /// The library sets it, for evidence and for replays.
    #[doc(hidden)]
    pub world: World,
}

#[derive(Clone)]
pub struct SharedMocks {
    pub hub: MockHub,
    pub port: u16,
}

impl Default for RunOptions {
    fn default() -> Self {
        Self {
            run_id: uuid::Uuid::new_v4().simple().to_string(),
            inputs: Inputs::new(),
            inputs_are_remote: false,
            participant: None,
            only: Vec::new(),
            jobs: NonZeroUsize::MIN,
            operator: Arc::new(NoOperator),
            controller: Controller::default(),
            mocks: None,
            world: World::Live,
        }
    }
}

/// What an operator should agree to before a run is played.
#[derive(Debug, Default)]
pub struct Approval<'a> {
    pub checkpoints: Vec<&'a CheckpointEntry>,
    /// The grants, secret inputs and public mocks of a TCK that ships components, one item a line. Show it as it is:
    /// masking it again would let the TCK hide an item by declaring its words secret.
    pub consent: &'a [String],
    /// An item of `consent` needs the setting `allow`, so a yes is not enough and the run will be refused.
    pub needs_allow: bool,
}

/// A run that is ready to play.
pub struct Run {
    platform: Platform,
    pub(crate) program: Arc<Program>,
    pub(crate) options: RunOptions,
    pub(crate) tests: Vec<Selected>,
    masker: Arc<Masker>,
    pub(crate) prepared: Result<Prepared, Refusal>,
}

/// What every step of a run under way can reach.
pub(crate) struct Context {
    pub settings: Arc<Settings>,
    pub program: Arc<Program>,
    pub options: RunOptions,
    pub guests: Guests,
    pub services: Services,
    pub network: Network,
    pub masker: Arc<Masker>,
    pub checker: Checker,
    pub recorder: Recorder,
    pub tally: Arc<Tally>,
    pub exercised: Arc<Exercised>,
    pub expansions: Arc<Expansions>,
}

impl Run {
    /// Prepares a run, inside a Tokio runtime. It fails only on the choice of tests: a run that is refused for its
    /// inputs, bindings or grants can still be played, and records its refusal.
    pub fn new(platform: &Platform, program: &Arc<Program>, options: RunOptions) -> Result<Self, Refusal> {
        let plan = &program.plan;
        let masker = Arc::new(Masker::new());
        inputs::mask_secrets(plan, &options.inputs, &masker);
        let tests = select(plan, &testlab_settings::skip_tests(&options.inputs)?, &options.only)?;
        let playing = tests.iter().filter(|test| !test.info.skipped).map(|test| &plan.tests[test.position]).collect();
        let prepared = Preparation { platform, program, options: &options, tests: playing, masker: &masker }.prepare();
        Ok(Self { platform: platform.clone(), program: Arc::clone(program), options, tests, masker, prepared })
    }

    /// A session may be asked for a test in `skip_tests`, which needs its components, grants and mocks like any other.
    pub(crate) async fn prepare_skipped_tests(&mut self) {
        if self.tests.iter().all(|test| !test.info.skipped) {
            return;
        }
        let earlier = std::mem::replace(&mut self.prepared, Err(Refusal(String::new())));
        if let Some(server) = earlier.ok().and_then(|prepared| prepared.mocks?.server) {
            server.shutdown().await;
        }
        let Self { platform, program, options, masker, .. } = &*self;
        let tests = self.tests.iter().map(|test| &program.plan.tests[test.position]).collect();
        self.prepared = Preparation { platform, program, options, tests, masker }.prepare();
    }

    pub fn controller(&self) -> &Controller {
        &self.options.controller
    }

    /// Knows the run's secrets, for any text that the caller shows or keeps.
    pub fn masker(&self) -> &Arc<Masker> {
        &self.masker
    }

    /// The port and the key of the run's mocks, if it has any.
    #[doc(hidden)]
    pub fn mock_access(&self) -> Option<(u16, &str)> {
        let mocks = self.prepared.as_ref().ok()?.mocks.as_ref()?;
        Some((mocks.port, mocks.run.key()))
    }

    /// Empty for a run that will be refused for its inputs or bindings.
    pub fn approval(&self) -> Approval<'_> {
        let Ok(prepared) = &self.prepared else { return Approval::default() };
        let playing = self.tests.iter().filter(|test| !test.info.skipped);
        Approval {
            checkpoints: playing.flat_map(|test| &test.info.checkpoints).collect(),
            consent: &prepared.consent,
            needs_allow: prepared.ungranted.is_some(),
        }
    }

    pub fn info(&self) -> RunInfo {
        let plan = &self.program.plan;
        let guests = self.prepared.iter().flat_map(|prepared| prepared.guests.values());
        RunInfo {
            run_id: self.options.run_id.clone(),
            tck_id: plan.id.clone(),
            tck_name: plan.metadata.name.clone(),
            tck_version: plan.metadata.version.clone(),
            network: network_mode(&self.platform.settings, plan, &self.options).to_string(),
            components: guests.map(|guest| Arc::clone(&guest.about)).collect(),
            partial: self.tests.len() < plan.tests.len(),
            tests: self.tests.iter().map(|test| Arc::clone(&test.info)).collect(),
        }
    }

    /// Which TCK and player this is, and which system it tests.
    ///
    /// A run that will be refused shows no input, since one under a misspelt name may be a secret. A client's inputs
    /// show only in the run's result, since a step may yet reveal that one is.
    pub fn identity(&self) -> Identity {
        let bindings = self.prepared.as_ref().ok().map(|prepared| &prepared.bindings);
        let mut identity = identity::of(&self.program.plan, &self.options, bindings, &self.masker);
        if self.prepared.is_ok() && !self.options.inputs_are_remote {
            identity.inputs =
                identity::inputs(&self.program.plan, &self.options, &self.platform.settings.limits, &self.masker);
        }
        identity
    }

    /// Tells the recorder how the operator made the run differ from the TCK. Gives the fate of each test of the plan,
    /// should it not be played.
    fn note_choices(&self, recorder: &Recorder, is_session: bool) -> Vec<&'static str> {
        let plan = &self.program.plan;
        let caveat = |kind, name: &str| recorder.remark(Remark::Caveat(kind, name.to_owned()));
        overrides::names(plan, &self.options).for_each(|name| caveat(CaveatKind::Overridden, name));
        let mut selected = self.tests.iter().peekable();
        let fates = plan.tests.iter().enumerate().map(|(position, test)| {
            let (kind, fate) = match selected.next_if(|selected| selected.position == position) {
                // Only its end shows which tests a session has skipped.
                Some(_) if is_session => return "was skipped",
                Some(selected) if selected.info.skipped => (CaveatKind::Skipped, "was skipped"),
                Some(_) => return "never started",
                None => (CaveatKind::Partial, "was left out"),
            };
            caveat(kind, &test.file);
            fate
        });
        fates.collect()
    }

    /// Runs the tests, which counts as approving the run. The listener that keeps the record should come first.
    pub async fn play(self, listeners: Vec<Box<dyn Listener>>) -> Arc<RunResult> {
        self.play_on(None, listeners).await
    }

    /// With `requests`, a test is played only when one asks for it.
    pub(crate) async fn play_on(self, requests: Option<Requests>, listeners: Vec<Box<dyn Listener>>) -> Arc<RunResult> {
        let recorder = Recorder::new(Arc::clone(&self.masker), listeners);
        let controller = self.options.controller.clone();
        let (program, tally, fates) =
            (Arc::clone(&self.program), Arc::<Tally>::default(), self.note_choices(&recorder, requests.is_some()));
        let (mut identity, options, masker) = (self.identity(), self.options.clone(), Arc::clone(&self.masker));
        let limits = self.platform.settings.limits;
        recorder.remark(Remark::Identity(Arc::new(identity.clone())));
        controller.start_reporting(&recorder, Event::RunStarted(self.info()));
        let strand = options.world.strand("", None);
        let exercised = Arc::<Exercised>::default();
        let end =
            self.play_tests(requests, recorder.clone(), Arc::clone(&tally), Arc::clone(&exercised), &strand).await;
        controller.stop_reporting();
        if strand.was_paused(controller.has_reported_a_pause()) && strand.is_replaying() {
            recorder.emit(Event::Control(Control::Paused));
        }
        if end.is_ok() {
            identity.inputs = identity::inputs(&program.plan, &options, &limits, &masker);
            recorder.remark(Remark::Identity(Arc::new(identity)));
        }
        recorder.remark(Remark::Criteria(tally.conclude(&program.plan, |position| fates[position])));
        if end.is_ok() {
            recorder.remark(Remark::Apis(exercised.conclude(&program.plan)));
        }
        recorder.emit(Event::RunFinished(end.unwrap_or_else(|refusal| RunEnd::Refused(refusal.0))));
        recorder.result().expect("a started run has a result once it has finished")
    }

    async fn play_tests(
        self,
        requests: Option<Requests>,
        recorder: Recorder,
        tally: Arc<Tally>,
        exercised: Arc<Exercised>,
        strand: &Strand,
    ) -> Result<RunEnd, Refusal> {
        let Prepared { store, bindings, services, network, guests, mocks, ungranted, .. } = self.prepared?;
        ungranted.map_or(Ok(()), Err)?;
        let has_connectors = bindings.iter().next().is_some() || !self.program.plan.services.is_empty();
        let is_live = self.options.world.replay().is_none();
        let _presence = (has_connectors && is_live).then(|| Presence::announce(&self.options.run_id));
        let (mocks, server) = mocks.map_or((None, None), |mocks| (Some(mocks.run), mocks.server));
        let context = Arc::new(Context {
            expansions: Expansions::new(&self.platform.settings.limits),
            settings: self.platform.settings,
            program: self.program,
            options: self.options,
            guests,
            services,
            network,
            checker: Checker::new(Arc::clone(&self.masker)),
            masker: self.masker,
            recorder,
            tally,
            exercised,
        });
        let _watchdog = context.settings.limits.run_s.map(|seconds| watch_time(context.controller().clone(), seconds));
        context.load_components().await;
        let lane = Lane::new(&context, store, mocks);
        match requests {
            Some(requests) => play_as_asked(&lane, self.tests, requests).await,
            None => play_in_order(&lane, self.tests).await,
        }
        lane.strand().finish().await;
        lane.close();
        if let Some(server) = server {
            server.shutdown().await;
        }
        Ok(strand.stop(context.reason_to_stop()).map_or(RunEnd::Ran, run_end))
    }
}

impl Context {
    pub fn controller(&self) -> &Controller {
        &self.options.controller
    }

    /// Of a mutant's run only the verdict and the checks are read, so nothing else is masked and recorded.
    pub fn plays_a_mutant(&self) -> bool {
        self.options.world.replay().is_some_and(Replay::is_mutant)
    }

    pub fn default_timeout(&self) -> Duration {
        seconds(self.settings.default_timeout_s)
    }

    /// Why no further setup or execution step may start. Whatever a verdict depends on asks through its strand.
    pub fn reason_to_stop(&self) -> Option<Stop> {
        if let Some(reason) = self.recorder.failure() {
            self.controller().stop(Stop::Unrecorded(reason));
        }
        self.controller().reason_to_stop()
    }

    /// Holds a test that runs ahead of its turn between two steps, while too many records wait in memory.
    pub async fn until_records_fit(&self, test: usize) {
        while self.recorder.held_bytes(test) > HELD_RECORD_BYTES && self.reason_to_stop().is_none() {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    }

    /// Stops the run if the held records have outgrown the trace. A step cannot wait halfway, as its clocks run.
    pub fn bound_held_records(&self, test: usize) {
        let limit = self.settings.limits.run_trace_bytes;
        if self.recorder.held_bytes(test) > limit.saturating_add(2 * HELD_RECORD_BYTES) {
            let reason =
                format!("the records of tests that ran ahead passed {limit} bytes; raise limits.run_trace_bytes");
            self.controller().stop(Stop::Unrecorded(reason));
        }
    }

    /// Loads the components in advance, so that compiling does not count against a step's time. Errors are ignored
    /// here: a component that does not load fails the steps that use it.
    async fn load_components(&self) {
        let loads = self.guests.values().map(|guest| guest.extension.component.load());
        self.controller().unless_stopped(future::join_all(loads)).await;
    }
}

fn watch_time(controller: Controller, limit_s: f64) -> AbortOnDropHandle<()> {
    AbortOnDropHandle::new(tokio::spawn(async move {
        tokio::time::sleep(seconds(limit_s)).await;
        let message =
            format!("the run took more than {limit_s} s; raise the setting `limits.run_s` if it needs longer");
        controller.stop(Stop::OutOfTime(Failure::authoring(message).with_code(code::LIMIT_EXCEEDED)));
    }))
}

fn seconds(seconds: f64) -> Duration {
    Duration::try_from_secs_f64(seconds).unwrap_or_default()
}
