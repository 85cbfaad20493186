//! Counts and logs each request to the API.

use std::time::Instant;

use axum::extract::{MatchedPath, Request};
use axum::http::StatusCode;
use axum::middleware::Next;
use axum::response::Response;

use super::State;
use crate::access::Client;

pub(super) async fn observe(app: State, route: MatchedPath, request: Request, next: Next) -> Response {
    // The query is left out, as a client may have put a token there.
    let (started, method, path) = (Instant::now(), request.method().clone(), request.uri().path().to_owned());
    let response = next.run(request).await;
    let (code, method) = (response.status(), method.as_str());
    app.jobs.metrics.count_request(route.as_str(), code, started.elapsed());
    let client = response.extensions().get::<Client>();
    let user = client.and_then(|client| client.user.as_ref()).map(|(user, _)| user.name.as_str());
    if matches!(code, StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN | StatusCode::TOO_MANY_REQUESTS) {
        tracing::info!(method, path, code = code.as_u16(), user, "request refused");
    } else {
        tracing::debug!(method, path, code = code.as_u16(), user, "request");
    }
    response
}
