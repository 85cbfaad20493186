//! Steering jobs.

use axum::Json;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use testlab::Controller;
use utoipa::{IntoParams, ToSchema};

use super::State;
use super::request::{Document, JobId, KnownJob, Parameters};
use crate::access::Client;
use crate::error::{Answer, Refusal};
use crate::jobs::{Prompts, SampleCall, Status};

#[derive(Serialize, ToSchema)]
pub(super) struct Steered {
    job_id: String,
    status: Status,
}

#[derive(Deserialize, ToSchema)]
struct Choice {
    /// The id of an option.
    value: String,
    /// If given, the answer counts only for this step.
    step_id: Option<String>,
    /// If given, it counts only for the question that was open then: the `time` of `step.selecting`, or
    /// `waiting_for.since`. In a loop, that keeps a late answer from the next round.
    #[schema(value_type = Option<String>, format = DateTime)]
    since: Option<Timestamp>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Step {
    /// The step whose wait is meant, if several are open.
    step_id: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub(super) struct Chosen {
    job_id: String,
    value: String,
}

/// Pause a job
///
/// It is held before its next setup or execution step, or at once in a wait or a choice. While it is held, its
/// offers are withdrawn and its mocks answer 404.
#[utoipa::path(post, path = "/testlab/tck-execution/{job_id}/pause", tag = "Control", params(JobId),
    responses(
        (status = 200, description = "It is paused", body = Steered),
        (status = 404, description = "There is no such job", body = Refusal),
        (status = 409, description = "It is not running", body = Refusal),
    ))]
pub(super) async fn pause(job: KnownJob) -> Answer<Json<Steered>> {
    steer(job, Status::Running, Status::Paused, Controller::pause)
}

/// Resume a job
#[utoipa::path(post, path = "/testlab/tck-execution/{job_id}/resume", tag = "Control", params(JobId),
    responses(
        (status = 200, description = "It is running", body = Steered),
        (status = 404, description = "There is no such job", body = Refusal),
        (status = 409, description = "It is not paused", body = Refusal),
    ))]
pub(super) async fn resume(job: KnownJob) -> Answer<Json<Steered>> {
    steer(job, Status::Paused, Status::Running, Controller::resume)
}

fn steer(job: KnownJob, from: Status, to: Status, change: fn(&Controller) -> bool) -> Answer<Json<Steered>> {
    if job.status != from {
        return Err(Refusal::conflict(format!(
            "the job is {}, and would have to be {}",
            job.status.as_str(),
            from.as_str()
        )));
    }
    if !job.live.is_some_and(|live| change(&live.controller)) {
        return Err(Refusal::conflict(format!("the job is stopping, or has just become {}", to.as_str())));
    }
    Ok(Json(Steered { job_id: job.id.job_id, status: to }))
}

/// Cancel a job
///
/// Its stream ends at once. The step under way is ended and teardown runs; then the job has its `result`.
#[utoipa::path(post, path = "/testlab/tck-execution/{job_id}/cancel", tag = "Control", params(JobId),
    responses(
        (status = 200, description = "It is cancelled, or had finished and keeps its status", body = Steered),
        (status = 404, description = "There is no such job", body = Refusal),
    ))]
pub(super) async fn cancel(job: KnownJob) -> Json<Steered> {
    Json(Steered { job_id: job.id.job_id, status: job.live.map_or(job.status, |live| live.cancel()) })
}

/// Answer a choice
#[utoipa::path(post, path = "/testlab/tck-execution/{job_id}/select", tag = "Control", params(JobId),
    request_body = Choice,
    responses(
        (status = 200, description = "The step has its answer", body = Chosen),
        (status = 400, description = "`value` is missing, or is not an offered option", body = Refusal),
        (status = 404, description = "There is no such job", body = Refusal),
        (status = 409, description = "No question is open, or another than the one meant", body = Refusal),
    ))]
pub(super) async fn select(job: KnownJob, body: Document) -> Answer<Json<Chosen>> {
    let Choice { value, step_id, since } = body.json(r#"{"value": "OPTION ID"}"#)?;
    if value.is_empty() {
        return Err(Refusal::bad_request("`value` is empty; give the id of an option"));
    }
    let live = job.live.filter(|_| !job.status.is_final()).ok_or_else(Prompts::none_open)?;
    live.prompts.answer(step_id.as_deref(), since, &value)?;
    Ok(Json(Chosen { job_id: job.id.job_id, value }))
}

/// Show how to make the call that a job waits for
///
/// The command holds the key of all the run's mocks, so only the job's owner gets it.
#[utoipa::path(get, path = "/testlab/tck-execution/{job_id}/call", tag = "Control", params(JobId, Step),
    responses(
        (status = 200, description = "A command, and what the step will look for", body = SampleCall),
        (status = 403, description = "An administrator asks about a participant's job", body = Refusal),
        (status = 404, description = "There is no such job", body = Refusal),
        (status = 409, description = "No wait is open", body = Refusal),
    ))]
pub(super) async fn call(
    app: State,
    client: Client,
    job: KnownJob,
    Parameters(step): Parameters<Step>,
) -> Answer<Json<SampleCall>> {
    let no_wait = || Refusal::conflict("the job is not waiting for a call; wait for `step.waiting`");
    let live = job.live.filter(|_| !job.status.is_final()).ok_or_else(no_wait)?;
    if live.participant.as_deref() != client.participant_name() {
        return Err(Refusal::forbidden("only the participant who started this job gets the key of its mocks"));
    }
    let (step_id, awaited) = live.prompts.call(step.step_id.as_deref()).ok_or_else(no_wait)?;
    Ok(Json(app.workers.run(move || SampleCall::of(step_id, &awaited)).await?))
}
