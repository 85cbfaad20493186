use axum::Json;
use axum::extract::Multipart;
use axum::extract::multipart::{MultipartError, MultipartRejection};
use axum::http::header::CONTENT_TYPE;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use utoipa::openapi::{KnownFormat, ObjectBuilder, RefOr, Schema, SchemaFormat, Type};
use utoipa::{PartialSchema, ToSchema};

use super::State;
use super::request::{Id, Paging, Parameters, TOTAL_COUNT};
use crate::error::{Answer, Refusal};
use crate::packages::{Description, FileName, Package};
use crate::store::packages;

const FILE_FIELD: &str = "file";
const USUAL_PAGE: u32 = 100;

/// The form, which is read as a stream.
struct UploadForm;

impl ToSchema for UploadForm {}

impl PartialSchema for UploadForm {
    fn schema() -> RefOr<Schema> {
        let file = ObjectBuilder::new()
            .schema_type(Type::String)
            .format(Some(SchemaFormat::KnownFormat(KnownFormat::Binary)))
            .description(Some("The package, with a file name such as `parts-1.0.tck`."));
        ObjectBuilder::new().property(FILE_FIELD, file).required(FILE_FIELD).into()
    }
}

/// Upload a package
///
/// Any bytes are stored. They are verified when the package is described or run.
#[utoipa::path(post, path = "/testlab/packages", tag = "Packages", operation_id = "upload_package",
    request_body(content = UploadForm, content_type = "multipart/form-data"),
    responses(
        (status = 201, description = "It is stored", body = Package),
        (status = 400, description = "The file name or the form is malformed", body = Refusal),
        (status = 413, description = "It is larger than `max_upload_bytes`", body = Refusal),
        (status = 415, description = "The form is URL-encoded", body = Refusal),
        (status = 422, description = "There is no `file`", body = Refusal),
    ))]
pub(super) async fn upload(
    app: State,
    headers: HeaderMap,
    form: Result<Multipart, MultipartRejection>,
) -> Answer<(StatusCode, Json<Package>)> {
    const REMEDY: &str = "send multipart/form-data with the package as its field `file`";
    let no_file = || Refusal::unprocessable(format!("the request has no file; {REMEDY}"));
    if headers.get(CONTENT_TYPE).is_some_and(|kind| kind.as_bytes().starts_with(b"application/x-www-form-urlencoded")) {
        return Err(Refusal::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, format!("the form is URL-encoded; {REMEDY}")));
    }
    let unreadable = |cause: MultipartError| match cause.status() {
        StatusCode::PAYLOAD_TOO_LARGE => app.packages.too_large(),
        _ => Refusal::bad_request(format!("the form is malformed ({}); {REMEDY}", cause.body_text())),
    };
    let mut form = form.map_err(|_| no_file())?;
    while let Some(mut field) = form.next_field().await.map_err(unreadable)? {
        let Some(name) = field.file_name().filter(|_| field.name() == Some(FILE_FIELD)) else { continue };
        let mut upload = app.packages.receive(FileName::parse(name)?)?;
        while let Some(piece) = field.chunk().await.map_err(unreadable)? {
            upload.append(&piece).await?;
        }
        return Ok((StatusCode::CREATED, Json(upload.finish().await?)));
    }
    Err(no_file())
}

/// List the packages
///
/// By id, 100 at a time unless `limit` says otherwise.
#[utoipa::path(get, path = "/testlab/packages", tag = "Packages", operation_id = "list_packages", params(Paging),
    responses(
        (status = 200, description = "One page; the header `X-Total-Count` counts all", body = Vec<Package>),
        (status = 400, description = "A parameter is malformed", body = Refusal),
    ))]
pub(super) async fn list(app: State, Parameters(paging): Parameters<Paging>) -> Answer<Response> {
    let page = paging.page(USUAL_PAGE)?;
    let (packages, total) = app.store.read(move |connection| packages::list(connection, page)).await?;
    Ok(([(TOTAL_COUNT, total)], Json(packages)).into_response())
}

/// Describe a package
///
/// Verifies and opens it with the server's keys, and runs none of its code.
#[utoipa::path(get, path = "/testlab/packages/{package_id}", tag = "Packages", operation_id = "describe_package",
    params(("package_id" = String, Path, description = "12 hex digits.")),
    responses(
        (status = 200, description = "What is in it, or why it cannot be opened", body = Description),
        (status = 404, description = "There is no such package", body = Refusal),
    ))]
pub(super) async fn describe(app: State, Id(id): Id) -> Answer<Response> {
    let package = app.packages.find(id).await?;
    let opened = app.loader.for_describing(package.file_path.clone().into()).await;
    let lab = app.lab.clone();
    Ok(app.workers.run(move || Json(Description::new(&package, &opened, lab.settings())).into_response()).await?)
}

/// Delete a package
///
/// Its jobs stay, and those that are running go on.
#[utoipa::path(delete, path = "/testlab/packages/{package_id}", tag = "Packages", operation_id = "delete_package",
    params(("package_id" = String, Path, description = "12 hex digits.")),
    responses(
        (status = 204, description = "It is gone"),
        (status = 404, description = "There is no such package", body = Refusal),
    ))]
pub(super) async fn remove(app: State, Id(id): Id) -> Answer<StatusCode> {
    app.packages.remove(id).await.map(|()| StatusCode::NO_CONTENT)
}
