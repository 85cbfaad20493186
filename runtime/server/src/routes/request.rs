//! Extractors whose refusals have the API's form.

use std::sync::Arc;

use axum::body::{Bytes, to_bytes};
use axum::extract::{FromRequest, FromRequestParts, Path, Query, Request};
use axum::http::request::Parts;
use axum::http::{HeaderName, StatusCode};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use utoipa::IntoParams;

use super::App;
use crate::access::Client;
use crate::error::{Answer, Refusal};
use crate::jobs::{LiveJob, Status};
use crate::store::Page;

const MAX_BODY_BYTES: usize = 2 << 20;
const MAX_PAGE: u32 = 1000;

pub(super) const TOTAL_COUNT: HeaderName = HeaderName::from_static("x-total-count");

/// A whole body of JSON or YAML, whatever its content type says.
pub(super) struct Document(pub Bytes);

impl<S: Sync> FromRequest<S> for Document {
    type Rejection = Refusal;

    async fn from_request(request: Request, _: &S) -> Answer<Self> {
        to_bytes(request.into_body(), MAX_BODY_BYTES).await.map(Self).map_err(|_| {
            let detail =
                format!("the body broke off or has more than {MAX_BODY_BYTES} bytes; upload a large TCK as a package");
            Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, detail)
        })
    }
}

impl Document {
    /// The refusal quotes nothing of the body, which may hold secrets.
    pub fn json<T: DeserializeOwned>(&self, shape: &str) -> Answer<T> {
        let refusal = |place| Refusal::bad_request(format!("the body must be JSON like {shape}{place}"));
        if !self.0.trim_ascii_start().starts_with(b"{") {
            return Err(refusal(String::new()));
        }
        serde_json::from_slice(&self.0)
            .map_err(|at| refusal(format!("; see line {}, column {}", at.line(), at.column())))
    }
}

/// The query string.
pub(super) struct Parameters<T>(pub T);

impl<S: Sync, T: DeserializeOwned> FromRequestParts<S> for Parameters<T> {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Answer<Self> {
        Query::try_from_uri(&parts.uri)
            .map(|Query(it)| Self(it))
            .map_err(|cause| Refusal::bad_request(cause.body_text()))
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Paging {
    /// How many to list, from 1 to 1000.
    limit: Option<u32>,
    /// How many to pass over first.
    offset: Option<u32>,
}

impl Paging {
    pub fn page(&self, usual_limit: u32) -> Answer<Page> {
        match self.limit.unwrap_or(usual_limit) {
            limit @ 1..=MAX_PAGE => Ok(Page { limit, offset: self.offset.unwrap_or(0) }),
            _ => Err(Refusal::bad_request(format!("`limit` must be from 1 to {MAX_PAGE}"))),
        }
    }
}

/// The id in the path. If it is not valid text it becomes empty, which matches no job or package.
pub(super) struct Id(pub String);

impl<S: Send + Sync> FromRequestParts<S> for Id {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Answer<Self> {
        Ok(Self(Path::from_request_parts(parts, state).await.map(|Path(id)| id).unwrap_or_default()))
    }
}

impl<S: Sync> FromRequestParts<S> for Client {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Answer<Self> {
        parts.extensions.get().cloned().ok_or_else(|| Refusal::internal("this route is not guarded; please report it"))
    }
}

/// Keeps participants out of a route.
pub(super) struct Admin;

impl Admin {
    pub fn of(client: &Client) -> Answer<Self> {
        match client.participant_name() {
            None => Ok(Self),
            Some(_) => Err(Refusal::forbidden(
                "only an administrator may do this; a participant starts jobs from the uploaded packages, by `package_id`",
            )),
        }
    }
}

impl<S: Sync> FromRequestParts<S> for Admin {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Answer<Self> {
        Self::of(&Client::from_request_parts(parts, state).await?)
    }
}

#[derive(IntoParams)]
#[into_params(parameter_in = Path)]
pub(super) struct JobId {
    /// 32 hex digits.
    pub job_id: String,
}

/// The job in the path. To a participant, there is no job but their own.
pub(super) struct KnownJob {
    pub id: JobId,
    pub status: Status,
    /// `None` once it has finished.
    pub live: Option<Arc<LiveJob>>,
}

impl FromRequestParts<Arc<App>> for KnownJob {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Answer<Self> {
        let Id(job_id) = Id::from_request_parts(parts, app).await?;
        let live = app.jobs.live(&job_id);
        let found = match &live {
            Some(live) => Some((live.status(), live.participant.clone())),
            None => app.jobs.find(&job_id).await?.map(|job| (job.status, job.participant)),
        };
        let client = Client::from_request_parts(parts, app).await?;
        let (status, _) = known(found.filter(|(_, owner)| client.may_see(owner.as_deref())))?;
        Ok(Self { id: JobId { job_id }, status, live })
    }
}

pub(super) fn known<T>(job: Option<T>) -> Answer<T> {
    job.ok_or_else(|| {
        Refusal::not_found("there is no job with this id; GET /testlab/tck-execution lists those that are kept")
    })
}
