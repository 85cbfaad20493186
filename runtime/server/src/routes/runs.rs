//! Starting jobs, and checking inputs or YAML without starting one.

use axum::Json;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use testlab::compiler::{Diagnostic, PostedError, check_posted};
use testlab::settings::Inputs;
use testlab::{InputFault, Lab};
use utoipa::ToSchema;

use super::State;
use super::request::{Admin, Document};
use crate::access::Client;
use crate::error::{Answer, Refusal};
use crate::jobs::{Job, Subject};
use crate::packages::{Package, PackageFile};

#[derive(Deserialize, ToSchema)]
struct PackageRun {
    package_id: Option<String>,
    /// A `file_path` in the package store. `package_id` wins over it.
    path: Option<String>,
    /// The run's inputs, which keep their JSON types. `skip_tests` may be a list.
    #[schema(value_type = Option<Object>)]
    runtime_vars: Option<Inputs>,
}

#[derive(Serialize, ToSchema)]
pub(super) struct Accepted {
    job_id: String,
    /// `QUEUED` for a package, and `queued` for YAML.
    status: &'static str,
}

#[derive(Serialize, ToSchema)]
pub(super) struct Findings {
    /// `ok` or `error`.
    status: &'static str,
    errors: Vec<Finding>,
}

#[derive(Serialize, ToSchema)]
struct Finding {
    /// Such as `execution[0].uses`; empty for the document as a whole.
    path: String,
    message: String,
}

#[derive(Serialize, ToSchema)]
pub(super) struct Checked {
    /// There is no problem, so a job would start.
    ok: bool,
    problems: Vec<Problem>,
}

#[derive(Serialize, ToSchema)]
struct Problem {
    /// The run variable to correct, if there is one.
    field: Option<String>,
    /// With a `field`, it goes on from that name, as in `is required`.
    message: String,
}

type Started = Answer<(StatusCode, Json<Accepted>)>;

/// Run a package
///
/// A package that does not verify, or a run that is refused, makes the job `FAILED`.
#[utoipa::path(post, path = "/testlab/run/package", tag = "Runs", request_body = PackageRun,
    responses(
        (status = 202, description = "The job is queued", body = Accepted),
        (status = 400, description = "The body is malformed, or names no .tck", body = Refusal),
        (status = 403, description = "`path` is outside the package store, or a participant gives what is not theirs to give", body = Refusal),
        (status = 404, description = "There is no such package", body = Refusal),
        (status = 429, description = "The queue is full, or a participant's share of it", body = Refusal),
    ))]
pub(super) async fn run_package(app: State, client: Client, body: Document) -> Started {
    let ((file, package, mut inputs), participant) = (requested(&app, &client, &body).await?, client.participant()?);
    // The run refuses them too. A package that does not open fails as a job, for a participant as for anyone.
    if let Some(participant) = participant.clone()
        && let Ok(tck) = app.loader.for_running(file.clone()).await
    {
        let lab = app.lab.clone();
        let check = move || {
            InputFault::refuse(participant.forbidden_inputs(lab.settings(), tck.plan(), &inputs)).map(|()| inputs)
        };
        inputs = app.workers.run(check).await?.map_err(|refusal| Refusal::forbidden(refusal.0))?;
    }
    let label = |job: &mut Job| {
        let Some(Package { package_id, name, version, label, .. }) = package else { return };
        (job.package_id, job.package_name, job.package_version) = (Some(package_id), Some(name), Some(version));
        job.name_tck(label);
    };
    let job_id = app.jobs.submit(Subject::Package(file), inputs, participant, label).await?;
    Ok((StatusCode::ACCEPTED, Json(Accepted { job_id, status: "QUEUED" })))
}

/// Check a run before it is started
///
/// It lists what `POST /testlab/run/package` with the same body would be refused for: inputs, bindings, skipped tests
/// and grants. It makes no job and sends nothing.
#[utoipa::path(post, path = "/testlab/run/check", tag = "Runs", operation_id = "check_run", request_body = PackageRun,
    responses(
        (status = 200, description = "The problems, if any", body = Checked),
        (status = 400, description = "The body is malformed, or names no .tck", body = Refusal),
        (status = 403, description = "`path` is outside the package store, or comes from a participant", body = Refusal),
        (status = 404, description = "There is no such package", body = Refusal),
    ))]
pub(super) async fn check(app: State, client: Client, body: Document) -> Answer<Json<Checked>> {
    let (file, _, inputs) = requested(&app, &client, &body).await?;
    let options = app.jobs.run_options(inputs, client.participant()?);
    let problems = match app.loader.for_running(file).await {
        Ok(tck) => {
            let faults = app.workers.run(move || tck.input_faults(options)).await?;
            faults.into_iter().map(|fault| Problem { field: fault.input, message: fault.problem }).collect()
        }
        Err(error) => vec![Problem { field: None, message: error.to_string() }],
    };
    Ok(Json(Checked { ok: problems.is_empty(), problems }))
}

async fn requested(app: &State, client: &Client, body: &Document) -> Answer<(PackageFile, Option<Package>, Inputs)> {
    let request: PackageRun = body.json(r#"{"package_id": "ID", "runtime_vars": {"NAME": "VALUE"}}"#)?;
    let [id, path] = [request.package_id, request.path].map(|text| text.filter(|text| !text.is_empty()));
    if path.is_some() {
        Admin::of(client)?;
    }
    let (file, package) = match (id, path) {
        (Some(id), _) => {
            app.packages.find(id).await.map(|package| (package.file_path.clone().into(), Some(package)))?
        }
        (None, Some(path)) => (app.packages.locate(path.as_ref()).await?, None),
        (None, None) => return Err(Refusal::bad_request("the body names no package; give `package_id` or `path`")),
    };
    Ok((PackageFile::open(file).await, package, request.runtime_vars.unwrap_or_default()))
}

/// Check one YAML document
///
/// A manifest is checked without its files, and a test without a manifest.
#[utoipa::path(post, path = "/testlab/compile", tag = "Runs",
    request_body(content = String, content_type = "application/x-yaml"),
    responses(
        (status = 200, description = "Its errors, if any", body = Findings),
        (status = 403, description = "The client is a participant", body = Refusal),
    ))]
pub(super) async fn compile(app: State, _: Admin, Document(yaml): Document) -> Answer<Json<Findings>> {
    let lab = app.lab.clone();
    let diagnostics = app.workers.run(move || check_posted(&yaml, lab.catalog(), &lab.settings().limits)).await?;
    let errors = diagnostics.into_iter().filter(Diagnostic::is_error);
    let errors: Vec<_> = errors.map(|error| Finding { path: error.path, message: error.message }).collect();
    Ok(Json(Findings { status: if errors.is_empty() { "ok" } else { "error" }, errors }))
}

/// Run one test
///
/// It runs as a TCK of one test, with no variables and no assets.
#[utoipa::path(post, path = "/testlab/tck-execution/run", tag = "Runs",
    request_body(content = String, content_type = "application/x-yaml"),
    responses(
        (status = 202, description = "The job is queued", body = Accepted),
        (status = 400, description = "The body is empty, not YAML or no mapping", body = Refusal),
        (status = 403, description = "The server runs only signed packages, or the client is a participant", body = Refusal),
        (status = 422, description = "It is no valid test", body = Refusal),
        (status = 429, description = "The queue is full", body = Refusal),
    ))]
pub(super) async fn run_test(app: State, _: Admin, Document(yaml): Document) -> Started {
    let (lab, posted) = (app.lab.clone(), yaml.clone());
    let name = app.workers.run(move || name_if_runnable(&lab, &posted)).await??;
    let job_id = app.jobs.submit(Subject::Test(yaml), Inputs::new(), None, |job| job.tck_id = Some(name)).await?;
    Ok((StatusCode::ACCEPTED, Json(Accepted { job_id, status: "queued" })))
}

fn name_if_runnable(lab: &Lab, yaml: &[u8]) -> Answer<String> {
    let loaded = lab.load_test(yaml);
    let invalid = |diagnostics| testlab::Error::Invalid(diagnostics).to_string();
    let tck = loaded.map_err(|error| Refusal::forbidden(error.to_string()))?.map_err(|error| match error {
        PostedError::Unreadable(diagnostics) => Refusal::bad_request(invalid(diagnostics)),
        PostedError::Invalid(diagnostics) => Refusal::unprocessable(invalid(diagnostics)),
    })?;
    if tck.plan().tests.is_empty() {
        return Err(Refusal::unprocessable("a manifest alone has no test to run; post a test, or upload a package"));
    }
    Ok(tck.plan().metadata.name.clone())
}

/// Run one test, by another path
///
/// The same as `POST /testlab/tck-execution/run`, refusals included.
#[utoipa::path(post, path = "/testlab/tck-execution/run/yaml", tag = "Runs",
    request_body(content = String, content_type = "application/x-yaml"),
    responses((status = 202, description = "The job is queued", body = Accepted)))]
pub(super) async fn run_yaml(app: State, admin: Admin, yaml: Document) -> Started {
    run_test(app, admin, yaml).await
}
