//! Admits, queues, finds and retires jobs.

mod evidence;
mod frames;
mod inputs;
mod live;
mod play;
mod prompts;
mod queue;
mod record;
mod results;
mod sample_call;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use axum::body::Bytes;
use axum::http::StatusCode;
use futures::StreamExt;
use parking_lot::Mutex;
use rusqlite::Connection;
use serde_json::value::RawValue;
use testlab::settings::{Inputs, Settings};
use testlab::{Participant, RunOptions, SharedMocks};
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

pub(crate) use self::evidence::file_beside as evidence_beside;
pub(crate) use self::frames::Frame;
pub(crate) use self::live::LiveJob;
pub(crate) use self::prompts::Prompts;
pub(crate) use self::record::{Job, Status};
pub(crate) use self::results::{Criteria, TckResult};
pub(crate) use self::sample_call::SampleCall;

use self::live::Outcome;
use self::queue::Queue;
use crate::error::{Answer, Refusal};
use crate::metrics::Metrics;
use crate::packages::{Loader, PackageFile};
use crate::spool::{Pieces, whole};
use crate::store::{Page, Store, jobs};
use crate::workers::Workers;
use crate::{Error, json_text};

const INTERRUPTED: &str = "the server stopped abruptly before the job had finished, so its teardown may not have \
                           run; remove what it left on your connectors, and start it again";
const WORKERS: usize = 4;
/// Making evidence replays the job, which takes the memory of a job that never waits.
const EVIDENCE_WORKERS: usize = 2;
const STORING_AGAIN_AFTER: Duration = Duration::from_millis(500);

pub(crate) struct Jobs {
    settings: Settings,
    store: Arc<Store>,
    loader: Arc<Loader>,
    pub mocks: SharedMocks,
    live: Mutex<HashMap<String, Arc<LiveJob>>>,
    pub metrics: Metrics,
    queue: Queue,
    workers: Workers,
    evidence_workers: Workers,
    tasks: TaskTracker,
    closing: CancellationToken,
}

/// What a job runs.
pub(crate) enum Subject {
    Package(PackageFile),
    Test(Bytes),
}

/// A job that waits for its turn. Its YAML and its inputs stay text, since parsed they can be many times larger.
struct Order {
    subject: Subject,
    inputs: Box<RawValue>,
    participant: Option<Participant>,
}

impl Jobs {
    /// Takes over the jobs in `store`. Those that an earlier server left unfinished have failed.
    pub async fn open(
        settings: Settings,
        store: Arc<Store>,
        loader: Arc<Loader>,
        mocks: SharedMocks,
    ) -> Result<Arc<Self>, Error> {
        store.write(fail_interrupted).await?;
        let (queue, metrics) = (Queue::new(&settings), Metrics::new()?);
        let (live, tasks, closing) = Default::default();
        let (workers, evidence_workers) = (Workers::new(WORKERS), Workers::new(EVIDENCE_WORKERS));
        let jobs =
            Self { settings, store, loader, mocks, live, metrics, queue, workers, evidence_workers, tasks, closing };
        jobs.retire().await?;
        Ok(Arc::new(jobs))
    }

    /// Queues a job, and gives its id once it is stored. `label` fills in the fields that say what the job runs.
    pub async fn submit(
        self: &Arc<Self>,
        subject: Subject,
        inputs: Inputs,
        participant: Option<Participant>,
        label: impl FnOnce(&mut Job),
    ) -> Answer<String> {
        let mut job = Job::queued(RunOptions::default().run_id);
        job.runtime_vars = self::inputs::all_masked(&inputs);
        job.participant = participant.as_ref().map(|it| it.name().to_owned());
        label(&mut job);
        let order = Order { subject, inputs: json_text(&inputs), participant };
        drop(inputs);

        let (accept, accepted) = oneshot::channel();
        // From here on a spawned task owns the job, so a client that hangs up cannot leave it half made.
        let _admitted = self.tasks.token();
        let live = self.admit(&job)?;
        let (jobs, id) = (Arc::clone(self), job.job_id.clone());
        tracing::info!(job = id, participant = job.participant, tck = job.tck_id, "job queued");
        let stored = self.store.write(move |connection| jobs::insert(connection, &job));
        self.tasks.spawn(async move {
            let stored = stored.await;
            let _ = accept.send(stored.clone());
            match stored {
                Ok(()) => jobs.see_through(live, order).await,
                Err(_) => drop(jobs.live.lock().remove(&live.id)),
            }
        });
        accepted.await.map_err(Refusal::internal)??;
        Ok(id)
    }

    fn admit(&self, job: &Job) -> Answer<Arc<LiveJob>> {
        let mut all = self.live.lock();
        if self.closing.is_cancelled() {
            return Err(Refusal::new(StatusCode::SERVICE_UNAVAILABLE, "the server is shutting down; try again later"));
        }
        self.queue.admit(job.participant.as_deref(), all.values().map(|job| job.participant.as_deref()))?;
        let live = Arc::new(LiveJob::new(job.clone(), Arc::clone(&self.store), self.closing.child_token()));
        all.insert(live.id.clone(), Arc::clone(&live));
        Ok(live)
    }

    async fn see_through(self: Arc<Self>, live: Arc<LiveJob>, order: Order) {
        // A task of its own, so that even a panic ends in a verdict.
        let played = tokio::spawn(Arc::clone(&self).play(Arc::clone(&live), order)).await;
        let outcome = played.unwrap_or_else(|cause| Outcome::faulty(&live.id, cause.into()));
        let seconds = live.running_time_s();
        let mut is_stored = live.finish(outcome).await;
        tracing::info!(job = live.id, status = live.status().as_str(), seconds, "job finished");
        self.metrics.count_job(live.status(), seconds);
        // Until the disk has room for its end, the job stays in `live` so that clients can learn why it failed.
        while !is_stored && self.closing.run_until_cancelled(tokio::time::sleep(STORING_AGAIN_AFTER)).await.is_some() {
            is_stored = live.store_failure().await;
        }
        if is_stored {
            self.live.lock().remove(&live.id);
        }
        if let Err(error) = self.retire().await {
            tracing::error!(%error, "cannot remove old jobs; the next job's end tries again");
        }
    }

    async fn retire(&self) -> Result<(), Error> {
        let kept = self.settings.job_retention;
        for file in self.store.write(move |connection| jobs::retire(connection, kept)).await? {
            let remove =
                move || [evidence_beside(file.as_ref()), file.into()].iter().for_each(|it| crate::remove_file(it));
            self.workers.run(remove).await?;
        }
        Ok(())
    }

    pub fn live(&self, id: &str) -> Option<Arc<LiveJob>> {
        self.live.lock().get(id).cloned()
    }

    fn all_live(&self) -> Vec<Arc<LiveJob>> {
        self.live.lock().values().cloned().collect()
    }

    /// The ids of the jobs in a wait or a choice.
    pub fn waiting(&self) -> Vec<String> {
        self.all_live().iter().filter(|job| job.waiting_for().is_some()).map(|job| job.id.clone()).collect()
    }

    pub fn metrics_text(&self) -> Result<String, Error> {
        let status = |job: &Arc<LiveJob>| match job.status() {
            Status::Running if job.waiting_for().is_some() => Status::Waiting,
            status => status,
        };
        self.metrics.text(&self.all_live().iter().map(status).collect::<Vec<_>>())
    }

    /// The job, without its result.
    pub async fn find(&self, id: &str) -> Result<Option<Job>, Error> {
        let (live, id) = (self.live(id), id.to_owned());
        let freshest = |job: Job| live.filter(|_| job.finished_at.is_none()).map_or(job, |live| live.snapshot());
        Ok(self.store.read(move |connection| jobs::find(connection, &id)).await?.map(freshest))
    }

    /// `job` as JSON. Its result, which may be large, goes from the store into its place without being parsed.
    pub async fn json_with_result(&self, job: &Job) -> Result<Pieces, Error> {
        const MEMBER: &str = r#""result":"#;
        let (text, id, spool) = (json_text(job), job.job_id.clone(), Arc::clone(&self.store.spool));
        let read = move |connection: &Connection| jobs::result(connection, &id, |result| spool.keep(result));
        let result = if job.finished_at.is_some() { self.store.read(read).await? } else { None };
        // Only `runtime_vars` could hold such a member too, and it comes earlier.
        Ok(match result.zip(text.get().rsplit_once(&format!("{MEMBER}null"))) {
            Some((result, (head, tail))) => {
                whole([head, MEMBER].concat()).chain(result).chain(whole(tail.to_owned())).boxed()
            }
            None => whole(text.get().to_owned()),
        })
    }

    /// The ids of one page of jobs, and how many jobs match.
    pub async fn list(&self, filter: jobs::Filter, page: Page) -> Result<(Vec<String>, u32), Error> {
        // This read goes through the writer's queue, so that it sees every change of status that a client was told of.
        self.store.write(move |connection| jobs::list(connection, &filter, page)).await
    }

    /// Admits no more jobs, stops those that there are, and waits for their teardown.
    pub async fn shut_down(&self) {
        self.closing.cancel();
        self.all_live().iter().for_each(|job| job.stop());
        self.tasks.close();
        self.tasks.wait().await;
    }
}

fn fail_interrupted(connection: &Connection) -> rusqlite::Result<()> {
    for mut job in jobs::unfinished(connection)? {
        let error = Some(INTERRUPTED.to_owned());
        let last_alive = jobs::last_frame(connection, &job.job_id)?.and_then(|(_, time)| time);
        match job.finish(Status::Failed, error.clone()) {
            Some(frame) => jobs::append(connection, &job.job_id, &frame)?,
            // It was cancelled, and still tearing down.
            None => job.error = error,
        }
        job.ran_until(last_alive.unwrap_or_default());
        jobs::update(connection, &job)?;
    }
    Ok(())
}
