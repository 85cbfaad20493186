//! What anyone may read: the health check, the web page and the API's description.

use axum::body::Bytes;
use axum::extract::Path;
use axum::http::header::{
    CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, REFERRER_POLICY, X_CONTENT_TYPE_OPTIONS,
};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, get};
use axum::{Json, Router};
use include_dir::{Dir, include_dir};
use minijinja::Environment;
use minijinja::value::Serde;
use serde::Serialize;
use utoipa::ToSchema;
use utoipa::openapi::OpenApi;

use crate::error::{Answer, Refusal};
use crate::{Error, json_text};

static WEB: Dir = include_dir!("$CARGO_MANIFEST_DIR/web");

const PAGE_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'";
const DOCS_POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'";
const HTML: &str = "text/html; charset=utf-8";

#[derive(Serialize, ToSchema)]
pub(super) struct Health {
    /// `ok`.
    status: &'static str,
    version: &'static str,
}

/// Check that the server is up
#[utoipa::path(get, path = "/testlab/health", tag = "Server", security(()),
    responses((status = 200, description = "It is", body = Health)))]
pub(super) async fn health() -> Json<Health> {
    Json(Health { status: "ok", version: env!("CARGO_PKG_VERSION") })
}

pub(super) fn router(description: &OpenApi) -> Result<Router, Error> {
    let docs = docs(description).map_err(|cause| Error(format!("cannot make the API's description: {cause:#}")))?;
    let docs = fixed(HTML, docs);
    Ok(Router::new()
        .route("/", get(async || web_file("index.html")))
        .route("/testlab/ui/{*file}", get(async |Path(file): Path<String>| web_file(&file)))
        .route("/openapi.json", fixed("application/json", json_text(description).to_string()))
        .route("/docs", docs.clone())
        .route("/redoc", docs))
}

fn docs(description: &OpenApi) -> Result<String, minijinja::Error> {
    let events = description.extensions.as_ref().and_then(|extensions| extensions.get("x-events"));
    let context = minijinja::context! { events => Serde(events), ..minijinja::Value::from(Serde(description)) };
    Environment::new().render_named_str("docs.html", include_str!("docs.html"), context)
}

fn fixed(media_type: &'static str, text: String) -> MethodRouter {
    let content = Bytes::from(text);
    get(async move || page(media_type, DOCS_POLICY, content))
}

fn web_file(name: &str) -> Answer<Response> {
    let file = WEB.get_file(name).ok_or_else(|| Refusal::not_found("the web page has no such file"))?;
    let media_type = match name.rsplit('.').next() {
        Some("html") => HTML,
        Some("js") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        Some("png") => "image/png",
        _ => "application/octet-stream",
    };
    Ok(page(media_type, PAGE_POLICY, file.contents().into()))
}

fn page(media_type: &str, policy: &str, content: Bytes) -> Response {
    let headers = [
        (CONTENT_TYPE, media_type),
        (CONTENT_SECURITY_POLICY, policy),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (REFERRER_POLICY, "same-origin"),
        (CACHE_CONTROL, "no-cache"),
    ];
    (headers, content).into_response()
}
