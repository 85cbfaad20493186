//! What the server says of itself, and of its client.

use axum::Json;
use axum::http::HeaderName;
use axum::http::header::CONTENT_TYPE;
use serde::Serialize;
use testlab::upkeep::{Diagnosis, DoctorOptions};
use utoipa::ToSchema;

use super::State;
use super::request::Admin;
use crate::Error;
use crate::access::Client;
use crate::error::{Answer, Refusal};

/// Try the server's bindings
///
/// As `testlab doctor --json`. It takes some seconds, and changes nothing.
#[utoipa::path(post, path = "/testlab/doctor", tag = "Server", operation_id = "doctor",
    responses(
        (status = 200, description = "`ok`, and the `findings`", body = Object),
        (status = 403, description = "The client is a participant", body = Refusal),
    ))]
pub(super) async fn doctor(app: State, _: Admin) -> Answer<Json<Diagnosis>> {
    let mut options = DoctorOptions::default();
    options.mocks = Some(app.jobs.mocks.clone());
    let _alone = app.doctoring.lock().await;
    Ok(Json(app.lab.doctor(&options).await.map_err(|error| Error(error.to_string()))?))
}

/// Read the metrics
#[utoipa::path(get, path = "/testlab/metrics", tag = "Server",
    responses(
        (status = 200, description = "In Prometheus's text format", body = String, content_type = "text/plain"),
        (status = 403, description = "The client is a participant", body = Refusal),
    ))]
pub(super) async fn metrics(app: State, _: Admin) -> Answer<([(HeaderName, &'static str); 1], String)> {
    Ok(([(CONTENT_TYPE, prometheus::TEXT_FORMAT)], app.jobs.metrics_text()?))
}

#[derive(Serialize, ToSchema)]
pub(super) struct Me {
    /// Null with the server's own token, or with none.
    name: Option<String>,
    admin: bool,
    /// What a participant's jobs may reach, beside the server's bindings.
    origins: Vec<String>,
}

/// Show whose token this is
#[utoipa::path(get, path = "/testlab/me", tag = "Server", responses((status = 200, description = "The user", body = Me)))]
pub(super) async fn me(client: Client) -> Json<Me> {
    let admin = client.participant_name().is_none();
    let (name, origins) = client.user.map(|(user, _)| (user.name, user.origins)).unzip();
    Json(Me { name, admin, origins: origins.unwrap_or_default() })
}
