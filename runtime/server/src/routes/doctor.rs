//! Trying the server's own bindings.

use axum::Json;
use testlab::upkeep::{Diagnosis, DoctorOptions};

use super::State;
use crate::Error;
use crate::error::Answer;

/// Try the server's bindings
///
/// As `testlab doctor --json`. It takes some seconds, and changes nothing.
#[utoipa::path(post, path = "/testlab/doctor", tag = "Server", operation_id = "doctor",
    responses((status = 200, description = "`ok`, and the `findings`", body = Object)))]
pub(super) async fn doctor(app: State) -> Answer<Json<Diagnosis>> {
    let mut options = DoctorOptions::default();
    options.mocks = Some(app.jobs.mocks.clone());
    let _alone = app.doctoring.lock().await;
    Ok(Json(app.lab.doctor(&options).await.map_err(|error| Error(error.to_string()))?))
}
