//! Reading jobs.

use std::sync::Arc;

use axum::http::header::{CONTENT_DISPOSITION, CONTENT_LENGTH, CONTENT_SECURITY_POLICY, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use futures::{StreamExt, TryStreamExt, future, stream};
use serde::Deserialize;
use testlab::report::{Format, ReadError, RunReport};
use utoipa::IntoParams;

use super::State;
use super::request::{JobId, KnownJob, Paging, Parameters, TOTAL_COUNT, known};
use crate::access::Client;
use crate::error::{Answer, Refusal};
use crate::jobs::{Job, Status, evidence_beside};
use crate::json_text;
use crate::spool::{pieces_of, streamed, whole};
use crate::store::jobs;

const USUAL_PAGE: u32 = 50;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Filter {
    /// Only jobs with this status, in any case.
    status: Option<String>,
    /// Only jobs with this text in their id, or in the name of their TCK, package or participant.
    search: Option<String>,
    /// `true` for only the jobs in a wait or a choice.
    waiting: Option<bool>,
    /// `false` leaves each `result` null.
    results: Option<bool>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Wanted {
    /// `json` (the default), `junit` or `html`.
    format: Option<String>,
}

/// List the jobs
///
/// The 50 most recent unless `limit` says otherwise, oldest first. `offset` counts back from the newest. A
/// participant gets only their own.
#[utoipa::path(get, path = "/testlab/tck-execution", tag = "Jobs", operation_id = "list_jobs", params(Filter, Paging),
    responses(
        (status = 200, description = "One page; the header `X-Total-Count` counts all that match", body = Vec<Job>),
        (status = 400, description = "A parameter is malformed", body = Refusal),
    ))]
pub(super) async fn list(
    app: State,
    client: Client,
    Parameters(filter): Parameters<Filter>,
    Parameters(paging): Parameters<Paging>,
) -> Answer<Response> {
    let status = filter.status.filter(|name| !name.is_empty()).map(|name| status_named(&name)).transpose()?;
    let wanted = jobs::Filter {
        status,
        participant: client.participant_name().map(str::to_owned),
        search: filter.search.map(|text| text.trim().to_owned()),
        ids: (filter.waiting == Some(true)).then(|| app.jobs.waiting()),
    };
    let (ids, total) = app.jobs.list(wanted, paging.page(USUAL_PAGE)?).await?;
    // Results can be large, so the jobs are read and sent one by one.
    let (all, with_results) = (Arc::clone(&app.jobs), filter.results.unwrap_or(true));
    let found = stream::iter(ids).then(move |id| {
        let all = Arc::clone(&all);
        async move {
            match all.find(&id).await?.filter(|job| status.is_none_or(|it| it == job.status)) {
                Some(job) if with_results => all.json_with_result(&job).await.map(Some),
                job => Ok(job.map(|job| whole(json_text(&job).get().to_owned()))),
            }
        }
    });
    let listed = found.try_filter_map(future::ok).enumerate();
    let items = listed.map(|(at, job)| job.map(|job| whole(if at == 0 { "" } else { "," }).chain(job))).try_flatten();
    let array = streamed(whole("[").chain(items).chain(whole("]")).boxed());
    Ok(([(CONTENT_TYPE, "application/json")], [(TOTAL_COUNT, total)], array).into_response())
}

fn status_named(name: &str) -> Answer<Status> {
    Status::ALL.into_iter().find(|status| status.as_str().eq_ignore_ascii_case(name)).ok_or_else(|| {
        Refusal::bad_request(format!("`status` must be one of {}", Status::ALL.map(Status::as_str).join(", ")))
    })
}

/// Show a job
#[utoipa::path(get, path = "/testlab/tck-execution/{job_id}", tag = "Jobs", operation_id = "show_job", params(JobId),
    responses(
        (status = 200, description = "The job", body = Job),
        (status = 404, description = "There is no such job", body = Refusal),
    ))]
pub(super) async fn show(app: State, job: KnownJob) -> Answer<Response> {
    let json = app.jobs.json_with_result(&known(app.jobs.find(&job.id.job_id).await?)?).await?;
    Ok(([(CONTENT_TYPE, "application/json")], streamed(json)).into_response())
}

/// Make a job's report
///
/// It is made from the job's trace. While the job runs, it shows what has happened so far.
#[utoipa::path(get, path = "/testlab/tck-execution/{job_id}/report", tag = "Jobs", params(JobId, Wanted),
    responses(
        (status = 200, description = "The report, as an attachment",
            content((Object = "application/json"), (String = "application/xml"), (String = "text/html"))),
        (status = 400, description = "There is no such format", body = Refusal),
        (status = 404, description = "There is no such job", body = Refusal),
        (status = 409, description = "The job has no trace", body = Refusal),
    ))]
pub(super) async fn report(app: State, job: KnownJob, Parameters(wanted): Parameters<Wanted>) -> Answer<Response> {
    let format = wanted.format.as_deref().map_or(Some(Format::Json), Format::from_name);
    let format = format.ok_or_else(|| Refusal::bad_request("`format` must be json, junit or html"))?;
    let (media_type, suffix) = match format {
        Format::Json => ("application/json", "json"),
        Format::Junit => ("application/xml", "xml"),
        Format::Html => ("text/html; charset=utf-8", "html"),
    };
    let id = job.id.job_id;
    let attachment = format!("attachment; filename=\"{id}.{suffix}\"");
    let no_trace = || Refusal::conflict("the job has no trace, as its run has not begun; see its `status` and `error`");
    let trace = app.store.read(move |connection| jobs::trace(connection, &id)).await?.ok_or_else(no_trace)?;
    let spool = Arc::clone(&app.store.spool);
    let render = move || match RunReport::read(trace.as_ref()) {
        Ok(run) => run.render(format).map(|report| spool.keep(report)).map_err(Refusal::internal),
        Err(ReadError::Empty { .. }) => Err(no_trace()),
        Err(error) => Err(Refusal::conflict(error.to_string())),
    };
    let headers =
        [(CONTENT_TYPE, media_type), (CONTENT_DISPOSITION, &attachment), (CONTENT_SECURITY_POLICY, "sandbox")];
    Ok((headers, streamed(app.workers.run(render).await??)).into_response())
}

/// Download a job's evidence
///
/// It is signed with the server's identity, and `testlab verify` computes the verdict again from it.
#[utoipa::path(get, path = "/testlab/tck-execution/{job_id}/evidence", tag = "Jobs", params(JobId),
    responses(
        (status = 200, description = "The evidence, as an attachment", content_type = "application/zip", body = String),
        (status = 404, description = "There is no such job", body = Refusal),
        (status = 409, description = "The job has not finished, or has no evidence", body = Refusal),
    ))]
pub(super) async fn evidence(app: State, job: KnownJob) -> Answer<Response> {
    let id = job.id.job_id;
    let attachment = format!("attachment; filename=\"{id}.evidence\"");
    let trace = app.store.read(move |connection| jobs::trace(connection, &id)).await?;
    let open = move || {
        let file = std::fs::File::open(evidence_beside(trace?.as_ref())).ok()?;
        Some((usize::try_from(file.metadata().ok()?.len()).ok()?, Arc::new(file)))
    };
    let (length, file) = app.workers.run(open).await?.ok_or_else(|| match job.live {
        Some(_) => Refusal::conflict("the job has no evidence yet; ask again once it has its `finished_at`"),
        None => Refusal::conflict(
            "the job has no evidence. Its run never started or ended, an earlier release ran it, or the evidence could \
             not be written; see its `error`, and its transcript on the server",
        ),
    })?;
    let headers = [(CONTENT_TYPE, "application/zip"), (CONTENT_DISPOSITION, &attachment)];
    Ok((headers, [(CONTENT_LENGTH, length)], streamed(pieces_of(file, length))).into_response())
}
