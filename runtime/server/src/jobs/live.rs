//! A job that has not finished: its state in memory, and how its frames reach the store.

use std::io;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use rusqlite::Connection;
use serde_json::value::RawValue;
use testlab::Controller;
use testlab::contract::Phase;
use testlab::events::{Activity, Caveat, Control, Entry, Listener, Record, form};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::inputs::RunInputs;
use super::record::WaitingFor;
use super::results::Criteria;
use super::{Frame, Job, Prompts, Status};
use crate::store::{Store, jobs};
use crate::{Error, json_text};

pub(crate) struct LiveJob {
    pub id: String,
    /// The controller calls the job's listener, which locks `state`, so never use it while `state` is locked.
    pub controller: Controller,
    pub participant: Option<String>,
    pub prompts: Arc<Prompts>,
    /// Fires when the job is told to stop, which ends its wait for a turn or for its package.
    pub(super) stopping: CancellationToken,
    /// Locked while a change is submitted, so that the store gets changes in their order.
    state: Mutex<State>,
    /// Kept out of `state` because that is stored, and a later step may yet show that an input is a secret.
    inputs: OnceLock<RunInputs>,
    store: Arc<Store>,
    feed: Arc<Feed>,
}

struct State {
    job: Job,
    /// Set once its end is on its way to the store. Until that is committed, clients see `job` as it was.
    ending_as: Option<Status>,
    /// The waits and choices that were announced, oldest first.
    announced: Vec<WaitingFor>,
}

/// What the store's thread tells the job and its streams.
#[derive(Default)]
struct Feed {
    /// Changes whenever there are new frames, and is true once there will be no more.
    complete: watch::Sender<bool>,
    failure: OnceLock<Error>,
}

/// How a job ended.
pub(super) struct Outcome {
    pub status: Status,
    pub error: Option<String>,
    pub result: Option<Box<RawValue>>,
    pub caveats: Option<Vec<Caveat>>,
}

impl Outcome {
    pub fn failed(error: impl ToString) -> Self {
        Self { status: Status::Failed, error: Some(error.to_string()), result: None, caveats: None }
    }

    /// For a failure of the server's own, which its administrator must hear of.
    pub fn faulty(job: &str, error: Error) -> Self {
        tracing::error!(job, %error, "a job failed through the server's fault");
        Self::failed(error)
    }
}

impl LiveJob {
    pub(super) fn new(job: Job, store: Arc<Store>, stopping: CancellationToken) -> Self {
        let (controller, prompts, inputs, feed) = Default::default();
        let (id, participant) = (job.job_id.clone(), job.participant.clone());
        let state = Mutex::new(State { job, ending_as: None, announced: Vec::new() });
        Self { id, participant, controller, prompts, stopping, state, inputs, store, feed }
    }

    pub fn snapshot(&self) -> Job {
        let job = self.state.lock().job.clone();
        let job = Job { waiting_for: self.waiting_for(), ..job };
        if job.started_at.is_some() { self.with_inputs(job) } else { job }
    }

    pub(super) fn waiting_for(&self) -> Option<WaitingFor> {
        let state = self.state.lock();
        let open = state.announced.iter().rev().find(|prompt| self.prompts.is_open(prompt));
        open.filter(|_| !state.job.status.is_final()).cloned()
    }

    pub(super) fn running_time_s(&self) -> Option<f64> {
        Some(crate::now().duration_since(self.state.lock().job.started_at?).as_secs_f64())
    }

    pub(super) fn show_inputs(&self, inputs: RunInputs) {
        self.inputs.get_or_init(|| inputs);
    }

    fn with_inputs(&self, job: Job) -> Job {
        Job { runtime_vars: self.inputs.get().map_or(job.runtime_vars, RunInputs::masked), ..job }
    }

    pub fn status(&self) -> Status {
        let state = self.state.lock();
        state.ending_as.unwrap_or(state.job.status)
    }

    /// Changes whenever the store has new frames, and is true once there will be no more.
    pub fn frames_complete(&self) -> watch::Receiver<bool> {
        self.feed.complete.subscribe()
    }

    /// Ends the job for its clients at once, while its run goes on to tear down. Gives the status that it then has.
    pub fn cancel(&self) -> Status {
        let mut state = self.state.lock();
        if state.ending_as.is_none()
            && let Some(frame) = state.job.conclude(Status::Cancelled, None)
        {
            self.save(Some(state.job.clone()), vec![frame]);
        }
        drop(state);
        self.stop();
        self.status()
    }

    pub(super) fn stop(&self) {
        self.stopping.cancel();
        self.controller.cancel();
    }

    pub(super) fn amend(&self, change: impl FnOnce(&mut Job)) {
        let mut state = self.state.lock();
        change(&mut state.job);
        self.save(Some(state.job.clone()), Vec::new());
    }

    pub(super) fn listener(self: &Arc<Self>, criteria: Criteria) -> Box<dyn Listener> {
        Box::new(JobListener { live: Arc::clone(self), criteria })
    }

    /// Stores the job's end. If part of its record was lost, the job is stored as failed. False if even that fails.
    pub(super) async fn finish(&self, outcome: Outcome) -> bool {
        let before = {
            let mut state = self.state.lock();
            state.ending_as = Some(if state.job.status.is_final() { state.job.status } else { outcome.status });
            state.job.clone()
        };
        // A refused run keeps all its inputs masked: it may have been refused for a secret sent under the wrong name.
        let ended = if outcome.result.is_some() { self.with_inputs(before.clone()) } else { before.clone() };
        let mut stored = self.store_end(ended, outcome).await;
        if let Err(error) = stored {
            tracing::error!(job = self.id, %error, "cannot store all of a job, so it fails");
            stored = self.store_end(before, Outcome::failed(error)).await;
        }
        if let Err(error) = &stored {
            tracing::error!(job = self.id, %error, "cannot store that a job has failed; trying until there is room");
            let mut state = self.state.lock();
            state.job.finish(Status::Failed, Some(error.to_string()));
            state.ending_as = None;
        }
        self.feed.complete.send_replace(true);
        stored.is_ok()
    }

    /// Stores a job as `finish` left it when it could store nothing. False if that fails again.
    pub(super) async fn store_failure(&self) -> bool {
        let job = self.state.lock().job.clone();
        let end = move |connection: &Connection| {
            if !jobs::has_final_status(connection, &job.job_id)? {
                jobs::append(connection, &job.job_id, &Frame::last_of(&job, crate::now()))?;
            }
            jobs::update(connection, &job)
        };
        self.store.write(end).await.is_ok()
    }

    async fn store_end(&self, mut job: Job, Outcome { status, error, result, caveats }: Outcome) -> Result<(), Error> {
        // Writes are committed in order, so after this empty one every frame is either stored or known to be lost.
        self.store.write(|_| Ok(())).await?;
        if let Some(lost) = self.feed.failure.get().filter(|_| status == Status::Completed) {
            return Err(lost.clone());
        }
        job.caveats = caveats;
        let frame = job.finish(status, error);
        let end = move |connection: &Connection| {
            result.map_or(Ok(()), |result| jobs::set_result(connection, &job.job_id, result.get()))?;
            frame.map_or(Ok(()), |frame| jobs::append(connection, &job.job_id, &frame))?;
            jobs::update(connection, &job)
        };
        self.store.write(end).await
    }

    fn save(&self, job: Option<Job>, frames: Vec<Frame>) {
        let (id, feed) = (self.id.clone(), Arc::clone(&self.feed));
        let is_last = job.as_ref().is_some_and(|job| job.status.is_final());
        let inputs = job.iter().map(|job| job.runtime_vars.get().len());
        let bytes = frames.iter().map(|frame| frame.data.len()).chain(inputs).sum();
        let change = move |connection: &Connection| {
            frames.iter().try_for_each(|frame| jobs::append(connection, &id, frame))?;
            job.map_or(Ok(()), |job| jobs::update(connection, &job))
        };
        self.store.submit(bytes, change, move |outcome| match outcome {
            Ok(()) => feed.complete.send_modify(|complete| *complete |= is_last),
            Err(error) => _ = feed.failure.set(error),
        });
    }
}

struct JobListener {
    live: Arc<LiveJob>,
    criteria: Criteria,
}

impl Listener for JobListener {
    fn record(&mut self, record: &Record) -> io::Result<()> {
        let live = &self.live;
        let frames = Frame::all_of(&live.id, record, &self.criteria);
        let State { job, announced, .. } = &mut *live.state.lock();
        // The stream of a cancelled job has ended; its teardown is in its result and its trace.
        if !job.status.is_final() && !frames.is_empty() {
            follow_prompts(announced, record);
            announced.retain(|prompt| live.prompts.is_open(prompt));
            let is_lasting = follow(job, record);
            live.save(is_lasting.then(|| job.clone()), frames);
        }
        live.feed.failure.get().map_or(Ok(()), |lost| Err(io::Error::other(lost.clone())))
    }

    fn wants_details(&self) -> bool {
        true
    }
}

/// Updates `job` from a record of its run. True if the change is worth storing, which a step's progress is not.
fn follow(job: &mut Job, record: &Record) -> bool {
    match &record.entry {
        Entry::RunStarted(_) => {
            job.started_at = Some(record.time);
            job.identity = record.identity.as_ref().map(|it| json_text(&form::identity(it).without(&["inputs"])));
            job.set_status(Status::Running, record.time);
        }
        Entry::Control { control: Control::Paused, .. } => job.set_status(Status::Paused, record.time),
        Entry::Control { control: Control::Resumed, .. } => job.set_status(Status::Running, record.time),
        Entry::TestStarted(test) => job.current_test = Some(test.name.clone()),
        Entry::StepStarted { at, .. } if at.step.phase != Phase::Teardown => {
            job.current_step = Some(at.step.label.clone());
            return false;
        }
        _ => return false,
    }
    true
}

fn follow_prompts(announced: &mut Vec<WaitingFor>, record: &Record) {
    let Entry::Activity { at, activity } = &record.entry else { return };
    let step_id = at.step.step_id();
    let waiting = |kind, timeout_s: &f64| WaitingFor {
        kind,
        test_id: at.step.test.id.clone(),
        step_id: step_id.to_owned(),
        timeout_s: *timeout_s,
        since: record.time,
        listener: None,
        selection: None,
    };
    let latest = match activity {
        Activity::Waiting { listener, timeout_s } => {
            Some(WaitingFor { listener: Some(listener.clone()), ..waiting("call", timeout_s) })
        }
        Activity::Selecting { selection, timeout_s } => {
            Some(WaitingFor { selection: Some(selection.clone()), ..waiting("choice", timeout_s) })
        }
        Activity::Received { .. } | Activity::Selected { .. } => None,
        _ => return,
    };
    announced.retain(|prompt| prompt.step_id != step_id);
    announced.extend(latest);
}
