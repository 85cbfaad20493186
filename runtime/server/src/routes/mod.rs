//! The routes. Each handler's attribute is its part of the OpenAPI description.

mod body;
mod control;
mod events;
mod jobs;
mod observe;
mod packages;
mod pages;
mod request;
mod runs;
mod stream;
mod upkeep;

use std::sync::Arc;

use axum::extract::{DefaultBodyLimit, Request};
use axum::http::header::{CACHE_CONTROL, X_CONTENT_TYPE_OPTIONS};
use axum::http::{HeaderValue, StatusCode};
use axum::response::Response;
use axum::routing::get;
use axum::{Router, middleware};
use testlab::Lab;
use testlab::mocks::MockHub;
use utoipa::OpenApi;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::Error;
use crate::access::{self, Access};
use crate::error::Refusal;
use crate::jobs::Jobs;
use crate::packages::{Loader, Packages};
use crate::store::Store;
use crate::workers::Workers;

/// The boundaries and headers around an upload's file.
const FORM_BYTES: usize = 64 << 10;
const WORKERS: usize = 4;

/// What the handlers work with.
pub(crate) struct App {
    pub lab: Lab,
    pub jobs: Arc<Jobs>,
    pub store: Arc<Store>,
    packages: Packages,
    loader: Arc<Loader>,
    /// For posted YAML and reports.
    workers: Workers,
    /// Keeps clients from having the bound services probed many times at once.
    doctoring: tokio::sync::Mutex<()>,
}

type State = axum::extract::State<Arc<App>>;

impl App {
    pub fn new(lab: Lab, store: Arc<Store>, packages: Packages, loader: Arc<Loader>, jobs: Arc<Jobs>) -> Self {
        Self { lab, jobs, store, packages, loader, workers: Workers::new(WORKERS), doctoring: Default::default() }
    }
}

#[derive(OpenApi)]
#[openapi(
    info(
        title = "testlab",
        description = "Runs dataspace conformance test kits as jobs. If the server has a token or a user, every route \
            but the health check needs `Authorization: Bearer TOKEN`, and answers 401 without it. To a participant, \
            another's job is 404. A page on another origin, \
            or an unknown Host, gets 403. A body that is too large gets 413, and one that stalls 408. Any path that \
            is not listed here is a mock's.",
    ),
    security((), ("token" = []))
)]
struct Api;

pub(crate) fn all(app: &Arc<App>, access: &Arc<Access>, hub: &MockHub) -> Result<Router, Error> {
    let (open, mut description) =
        OpenApiRouter::with_openapi(Api::openapi()).routes(routes!(pages::health)).split_for_parts();
    let (guarded, operations) = operations().split_for_parts();
    description.merge(operations);
    description.extensions = Some([("x-events", events::described())].into_iter().collect());
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    description.components.get_or_insert_default().add_security_scheme("token", bearer);

    let upload_bytes = usize::try_from(app.lab.settings().max_upload_bytes).unwrap_or(usize::MAX);
    let guarded = guarded
        .method_not_allowed_fallback(async || {
            Refusal::new(StatusCode::METHOD_NOT_ALLOWED, "this route has no such method; /docs lists the routes")
        })
        .route_layer(DefaultBodyLimit::max(upload_bytes.saturating_add(FORM_BYTES)))
        .route_layer(middleware::from_fn_with_state((Arc::clone(access), Arc::clone(&app.store)), access::guard))
        .route_layer(middleware::from_fn(body::within_time))
        .route_layer(middleware::map_response(uncached))
        .route_layer(middleware::from_fn_with_state(Arc::clone(app), observe::observe))
        .with_state(Arc::clone(app));
    Ok(with_mocks(open.merge(pages::router(&description)?), hub).merge(guarded))
}

pub(crate) fn mocks_only(hub: &MockHub) -> Router {
    with_mocks(Router::new().route("/testlab/health", get(pages::health)), hub)
}

fn operations() -> OpenApiRouter<Arc<App>> {
    OpenApiRouter::new()
        .routes(routes!(packages::upload, packages::list))
        .routes(routes!(packages::describe, packages::remove))
        .routes(routes!(runs::check))
        .routes(routes!(runs::run_package))
        .routes(routes!(runs::compile))
        .routes(routes!(runs::run_test))
        .routes(routes!(runs::run_yaml))
        .routes(routes!(jobs::list))
        .routes(routes!(jobs::show))
        .routes(routes!(stream::stream))
        .routes(routes!(jobs::report))
        .routes(routes!(jobs::evidence))
        .routes(routes!(control::pause))
        .routes(routes!(control::resume))
        .routes(routes!(control::cancel))
        .routes(routes!(control::select))
        .routes(routes!(control::call))
        .routes(routes!(upkeep::doctor))
        .routes(routes!(upkeep::metrics))
        .routes(routes!(upkeep::me))
}

/// Gives the mocks all that `router` does not take, such as a POST to `/`.
fn with_mocks(router: Router, hub: &MockHub) -> Router {
    let hub = hub.clone();
    let mock = async move |request: Request| hub.handle(request).await;
    router.method_not_allowed_fallback(mock.clone()).fallback(mock)
}

async fn uncached(mut response: Response) -> Response {
    let headers = response.headers_mut();
    headers.entry(CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    headers.insert(X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response
}
