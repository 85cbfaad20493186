use axum::Json;
use axum::extract::Multipart;
use axum::extract::multipart::{MultipartError, MultipartRejection};
use axum::http::header::CONTENT_TYPE;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use utoipa::openapi::{KnownFormat, ObjectBuilder, RefOr, Schema, SchemaFormat, Type};
use utoipa::{IntoParams, PartialSchema, ToSchema};

use super::State;
use super::request::{Admin, Id, Paging, Parameters, TOTAL_COUNT};
use crate::access::Client;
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
/// Any bytes are stored. If they are no package that this server can open, `error` says why.
#[utoipa::path(post, path = "/testlab/packages", tag = "Packages", operation_id = "upload_package",
    request_body(content = UploadForm, content_type = "multipart/form-data"),
    responses(
        (status = 201, description = "It is stored", body = Package),
        (status = 400, description = "The file name or the form is malformed", body = Refusal),
        (status = 403, description = "The client is a participant", body = Refusal),
        (status = 413, description = "It is larger than `max_upload_bytes`", body = Refusal),
        (status = 415, description = "The form is URL-encoded", body = Refusal),
        (status = 422, description = "There is no `file`", body = Refusal),
    ))]
pub(super) async fn upload(
    app: State,
    _: Admin,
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
        let package = upload.finish().await?;
        tracing::info!(package = package.package_id, tck = package.label.tck_id, "package uploaded");
        return Ok((StatusCode::CREATED, Json(package)));
    }
    Err(no_file())
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Filter {
    /// Only packages with this text in their id, their file's name or their TCK's.
    search: Option<String>,
    /// `id` (the default) or `newest`.
    order: Option<String>,
}

/// List the packages
///
/// 100 at a time unless `limit` says otherwise.
#[utoipa::path(get, path = "/testlab/packages", tag = "Packages", operation_id = "list_packages", params(Filter, Paging),
    responses(
        (status = 200, description = "One page; the header `X-Total-Count` counts all that match", body = Vec<Package>),
        (status = 400, description = "A parameter is malformed", body = Refusal),
    ))]
pub(super) async fn list(
    app: State,
    client: Client,
    Parameters(filter): Parameters<Filter>,
    Parameters(paging): Parameters<Paging>,
) -> Answer<Response> {
    let (page, search) = (paging.page(USUAL_PAGE)?, filter.search.unwrap_or_default());
    let newest_first = match filter.order.as_deref() {
        None | Some("id") => false,
        Some("newest") => true,
        Some(_) => return Err(Refusal::bad_request("`order` must be id or newest")),
    };
    let list = move |connection: &_| packages::list(connection, search.trim(), newest_first, page);
    let (packages, total) = app.store.read(list).await?;
    let packages: Vec<_> = packages.into_iter().map(|package| shown_to(&client, package)).collect();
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
pub(super) async fn describe(app: State, client: Client, Id(id): Id) -> Answer<Response> {
    let (package, tck) = app.packages.examine(app.packages.find(id).await?).await?;
    let (lab, package) = (app.lab.clone(), shown_to(&client, package));
    let for_participant = client.participant_name().is_some();
    let describe =
        move || Json(Description::new(&package, tck.as_ref(), lab.settings(), for_participant)).into_response();
    Ok(app.workers.run(describe).await?)
}

/// Delete a package
///
/// Its jobs stay, and those that are queued or running go on.
#[utoipa::path(delete, path = "/testlab/packages/{package_id}", tag = "Packages", operation_id = "delete_package",
    params(("package_id" = String, Path, description = "12 hex digits.")),
    responses(
        (status = 204, description = "It is gone"),
        (status = 403, description = "The client is a participant", body = Refusal),
        (status = 404, description = "There is no such package", body = Refusal),
    ))]
pub(super) async fn remove(app: State, _: Admin, Id(id): Id) -> Answer<StatusCode> {
    app.packages.remove(id.clone()).await?;
    tracing::info!(package = id, "package deleted");
    Ok(StatusCode::NO_CONTENT)
}

fn shown_to(client: &Client, package: Package) -> Package {
    if client.participant_name().is_some() { Package { file_path: String::new(), ..package } } else { package }
}
