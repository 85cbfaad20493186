//! A job's frames as server-sent events. They come from the store alone, so a client sees only what would survive a
//! crash, and a slow client holds only one page of frames in memory.

use std::sync::Arc;
use std::time::Duration;

use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::http::{HeaderMap, HeaderName, StatusCode};
use axum::response::{IntoResponse, Response};
use futures::{StreamExt, TryStreamExt};
use serde::Deserialize;
use serde_json::json;
use tokio::sync::watch;
use tokio::time::{Instant, timeout_at};
use utoipa::IntoParams;

use super::State;
use super::request::{JobId, KnownJob, Parameters};
use crate::Error;
use crate::access::Client;
use crate::error::{Answer, Refusal};
use crate::spool::{Pieces, streamed, whole};
use crate::store::{Store, jobs, users};

const KEEPALIVE: Duration = Duration::from_secs(15);
const LONGEST_SILENCE: Duration = Duration::from_secs(600);
const X_ACCEL_BUFFERING: HeaderName = HeaderName::from_static("x-accel-buffering");

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Following {
    /// `false` closes the stream after the frames that there are, for a client that polls.
    follow: Option<bool>,
}

/// Follow a job
///
/// Its frames from the first, numbered from 1. The stream closes after `job.completed`, `job.failed` or
/// `job.cancelled`, or with `stream.timeout` after ten minutes with no frame. The list of events, `x-events`, has
/// their fields.
#[utoipa::path(get, path = "/testlab/tck-execution/{job_id}/stream", tag = "Jobs",
    params(JobId, Following, ("Last-Event-ID" = Option<i64>, Header, description = "Start after this frame.")),
    responses(
        (status = 200, description = "Server-sent events", body = String, content_type = "text/event-stream"),
        (status = 204, description = "The job has ended, and there is no later frame"),
        (status = 404, description = "There is no such job", body = Refusal),
    ))]
pub(super) async fn stream(
    app: State,
    client: Client,
    job: KnownJob,
    headers: HeaderMap,
    Parameters(following): Parameters<Following>,
) -> Answer<Response> {
    let last = headers.get("last-event-id").and_then(|id| id.to_str().ok()?.trim().parse().ok()).unwrap_or(0);
    let (complete, id) = (job.live.map(|live| live.frames_complete()), job.id.job_id.clone());
    // A browser reconnects to a stream that has closed, until it gets 204.
    if complete.as_ref().is_none_or(|complete| *complete.borrow())
        && app.store.read(move |connection| jobs::last_frame(connection, &id)).await?.is_some_and(|(id, _)| id <= last)
    {
        return Ok(StatusCode::NO_CONTENT.into_response());
    }
    let reader = Reader {
        store: Arc::clone(&app.store),
        job_id: job.id.job_id,
        token_sha256: client.user.map(|(_, hash)| hash),
        last,
        complete: complete.filter(|_| following.follow != Some(false)),
        patience: Patience { keepalive: KEEPALIVE, silence: LONGEST_SILENCE },
        silent_since: Some(Instant::now()),
    };
    let texts = futures::stream::try_unfold(reader, async |mut reader| {
        Ok::<_, Error>(reader.next().await?.map(|text| (text, reader)))
    });
    let headers = [(CONTENT_TYPE, "text/event-stream"), (CACHE_CONTROL, "no-cache"), (X_ACCEL_BUFFERING, "no")];
    Ok((headers, streamed(texts.try_flatten().boxed())).into_response())
}

struct Reader {
    store: Arc<Store>,
    job_id: String,
    /// Of the user who reads, whose removal ends the stream.
    token_sha256: Option<String>,
    /// The id of the last frame that the client has.
    last: i64,
    /// `None` if no further frame is to be waited for.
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
            let token = self.token_sha256.clone();
            let page = move |connection: &_| match token {
                Some(hash) if users::with_token(connection, &hash)?.is_none() => Ok(None),
                _ => jobs::stream_after(connection, &id, last).map(|(text, last)| Some((spool.keep(text), last))),
            };
            let Some((text, last)) = self.store.read(page).await? else { return Ok(None) };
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
            token_sha256: None,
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
