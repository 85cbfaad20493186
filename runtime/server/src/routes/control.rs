//! Steering jobs.

use axum::Json;
use serde::{Deserialize, Serialize};
use testlab::Controller;
use utoipa::ToSchema;

use super::request::{Document, JobId, KnownJob};
use crate::error::{Answer, Refusal};
use crate::jobs::{Questions, Status};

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
        (status = 409, description = "No question is open, or it is at another step", body = Refusal),
    ))]
pub(super) async fn select(job: KnownJob, body: Document) -> Answer<Json<Chosen>> {
    let Choice { value, step_id } = body.json(r#"{"value": "OPTION ID"}"#)?;
    if value.is_empty() {
        return Err(Refusal::bad_request("`value` is empty; give the id of an option"));
    }
    let live = job.live.filter(|_| !job.status.is_final()).ok_or_else(Questions::none_open)?;
    live.questions.answer(step_id.as_deref(), &value)?;
    Ok(Json(Chosen { job_id: job.id.job_id, value }))
}
