//! Bounds the time that a client may take over a request's body.

use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, BodyDataStream, Bytes, HttpBody};
use axum::extract::Request;
use axum::http::StatusCode;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use futures::{StreamExt, future, stream};
use tokio::sync::Notify;
use tokio::time::{Instant, timeout, timeout_at};

use crate::error::Refusal;

const LONGEST_STALL: Duration = Duration::from_secs(15);
/// The slowest rate allowed, so that a client cannot hold a request open by sending a byte now and then.
const SLOWEST_BYTES_PER_S: f64 = 16_384.0;
/// How long the rest of a refused body is read and thrown away. A client that is cut off while it sends may never
/// get to read the refusal.
const LINGER: Duration = Duration::from_secs(5);

pub(super) async fn within_time(request: Request, next: Next) -> Response {
    if request.body().is_end_stream() {
        return next.run(request).await;
    }
    let stalled = Arc::new(Notify::new());
    let request = request.map(|body| {
        let arrival =
            Arrival { rest: Some(body.into_data_stream()), due: Instant::now(), stalled: Arc::clone(&stalled) };
        Body::from_stream(stream::unfold(arrival, async |mut arrival| Some((arrival.next().await?, arrival))).fuse())
    });
    tokio::select! {
        response = next.run(request) => response,
        () = stalled.notified() => {
            let detail = "the request's body stalled, or came too slowly; send it again";
            Refusal::new(StatusCode::REQUEST_TIMEOUT, detail).into_response()
        }
    }
}

struct Arrival {
    rest: Option<BodyDataStream>,
    /// When a client sending at `SLOWEST_BYTES_PER_S` would have got this far.
    due: Instant,
    stalled: Arc<Notify>,
}

impl Arrival {
    async fn next(&mut self) -> Option<Result<Bytes, axum::Error>> {
        let deadline = self.due.min(Instant::now()) + LONGEST_STALL;
        let Ok(piece) = timeout_at(deadline, self.rest.as_mut()?.next()).await else {
            self.rest = None;
            self.stalled.notify_one();
            return future::pending().await;
        };
        match &piece {
            Some(Ok(bytes)) => self.due += Duration::from_secs_f64(bytes.len() as f64 / SLOWEST_BYTES_PER_S),
            _ => self.rest = None,
        }
        piece
    }
}

impl Drop for Arrival {
    fn drop(&mut self) {
        if let Some(mut rest) = self.rest.take() {
            tokio::spawn(timeout(LINGER, async move { while let Some(Ok(_)) = rest.next().await {} }));
        }
    }
}
