//! A job's frames as server-sent events. They come from the store alone, so a client sees only what would survive a
//! crash, and a slow client holds only one page of frames in memory.

use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::http::{HeaderMap, HeaderName};
use axum::response::{IntoResponse, Response};
use futures::TryStreamExt;
use serde_json::json;
use tokio::sync::watch;
use tokio::time::{Instant, timeout_at};

use super::State;
use super::request::{JobId, KnownJob};
use crate::Error;
use crate::error::Refusal;
use crate::spool::{Pieces, whole};
use crate::store::{Store, jobs};

const KEEPALIVE: Duration = Duration::from_secs(15);
const LONGEST_SILENCE: Duration = Duration::from_secs(600);
const X_ACCEL_BUFFERING: HeaderName = HeaderName::from_static("x-accel-buffering");

/// Follow a job
///
/// Its frames from the first, numbered from 1. The stream closes after `job.completed`, `job.failed` or
/// `job.cancelled`, or with `stream.timeout` after ten minutes with no frame.
#[utoipa::path(get, path = "/testlab/tck-execution/{job_id}/stream", tag = "Jobs",
    params(JobId, ("Last-Event-ID" = Option<i64>, Header, description = "Start after this frame.")),
    responses(
        (status = 200, description = "Server-sent events", body = String, content_type = "text/event-stream"),
        (status = 404, description = "There is no such job", body = Refusal),
    ))]
pub(super) async fn stream(app: State, job: KnownJob, headers: HeaderMap) -> Response {
    let last = headers.get("last-event-id").and_then(|id| id.to_str().ok()?.trim().parse().ok());
    let reader = Reader {
        store: Arc::clone(&app.store),
        job_id: job.id.job_id,
        last: last.unwrap_or(0),
        complete: job.live.map(|live| live.frames_complete()),
        patience: Patience { keepalive: KEEPALIVE, silence: LONGEST_SILENCE },
        silent_since: Some(Instant::now()),
    };
    let texts = futures::stream::try_unfold(reader, async |mut reader| {
        Ok::<_, Error>(reader.next().await?.map(|text| (text, reader)))
    });
    let headers = [(CONTENT_TYPE, "text/event-stream"), (CACHE_CONTROL, "no-cache"), (X_ACCEL_BUFFERING, "no")];
    (headers, Body::from_stream(texts.try_flatten())).into_response()
}

struct Reader {
    store: Arc<Store>,
    job_id: String,
    /// The id of the last frame that the client has.
    last: i64,
    /// `None` for a job that had finished when the stream was opened.
    complete: Option<watch::Receiver<bool>>,
    patience: Patience,
    /// `None` once the stream has timed out.
    silent_since: Option<Instant>,
}

struct Patience {
    keepalive: Duration,
    silence: Duration,
}

impl Reader {
    async fn next(&mut self) -> Result<Option<Pieces>, Error> {
        let Some(silent_since) = self.silent_since else { return Ok(None) };
        let keepalive_at = Instant::now() + self.patience.keepalive;
        loop {
            // Read this before the store, or frames that are stored between the two reads could be missed.
            let is_complete = self.complete.as_mut().is_none_or(|complete| *complete.borrow_and_update());
            let (id, last, spool) = (self.job_id.clone(), self.last, Arc::clone(&self.store.spool));
            let page = move |connection: &_| {
                jobs::stream_after(connection, &id, last).map(|(text, last)| (spool.keep(text), last))
            };
            let (text, last) = self.store.read(page).await?;
            if last != self.last {
                (self.last, self.silent_since) = (last, Some(Instant::now()));
                return Ok(Some(text));
            }
            let Some(complete) = self.complete.as_mut().filter(|_| !is_complete) else { return Ok(None) };
            match timeout_at(keepalive_at, complete.changed()).await {
                Ok(Ok(())) => {}
                Ok(Err(_)) => self.complete = None,
                Err(_) if silent_since.elapsed() < self.patience.silence => {
                    return Ok(Some(whole(":keepalive\n\n")));
                }
                Err(_) => return Ok(Some(whole(self.time_out()))),
            }
        }
    }

    fn time_out(&mut self) -> String {
        self.silent_since = None;
        let reason = format!("no event for {:?}; open the stream again, with Last-Event-ID", self.patience.silence);
        let data = json!({"kind": "stream_timeout", "job_id": self.job_id, "reason": reason});
        format!("event: stream.timeout\ndata: {data}\n\n")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    async fn next_text(reader: &mut Reader) -> String {
        let pieces: Vec<_> = reader.next().await.unwrap().unwrap().try_collect().await.unwrap();
        String::from_utf8(pieces.concat()).unwrap()
    }

    #[tokio::test]
    async fn a_silent_stream_is_kept_alive_until_it_times_out() {
        let (folder, complete) = (tempfile::tempdir().unwrap(), watch::Sender::new(false));
        let mut reader = Reader {
            store: Arc::new(Store::open(folder.path()).unwrap()),
            job_id: "quiet".to_owned(),
            last: 0,
            complete: Some(complete.subscribe()),
            patience: Patience { keepalive: Duration::from_millis(1), silence: Duration::MAX },
            silent_since: Some(Instant::now()),
        };
        assert_eq!(next_text(&mut reader).await, ":keepalive\n\n");
        reader.patience.silence = Duration::ZERO;
        assert!(next_text(&mut reader).await.starts_with("event: stream.timeout\ndata: {"));
        assert!(reader.next().await.unwrap().is_none());
    }
}
