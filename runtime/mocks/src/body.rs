//! Reads the bodies of calls, within a bound on the memory that all of them take together.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use axum::body::{Body, HttpBody};
use axum::http::StatusCode;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use testlab_content::{Codings, MediaType, Undecodable, json_text};
use testlab_contract::{foreign_json, json_size};

use crate::InboundCall;

/// How long a client may take to send its body.
const TIMEOUT: Duration = Duration::from_secs(30);
/// The most that is read of a refused call, to show in the record.
pub(crate) const REFUSED_BYTES: usize = 16 << 10;
/// The bytes of each body that do not count against the total, so that large bodies cannot lock out ordinary calls.
const FREE_BYTES: usize = 64 << 10;
const LEAST_TOTAL_BYTES: usize = 256 << 20;

/// The status and the reason with which a call is turned away.
pub(crate) type Refusal = (StatusCode, String);

/// The bounds on bodies. Clones share the total.
#[derive(Clone, Debug)]
pub(crate) struct Bodies {
    max_bytes: usize,
    pub total_bytes: usize,
    taken: Arc<AtomicUsize>,
}

/// One body's share of the total. Dropping it gives the share back.
#[derive(Debug)]
pub(crate) struct Room {
    bodies: Bodies,
    bytes: usize,
    /// About what the body takes, its free bytes included.
    pub body_bytes: usize,
}

impl Bodies {
    pub fn new(max_bytes: usize) -> Self {
        Self { max_bytes, total_bytes: max_bytes.saturating_mul(4).max(LEAST_TOTAL_BYTES), taken: Arc::default() }
    }

    pub async fn read(&self, call: &InboundCall, body: Body) -> Result<(Value, Room), Refusal> {
        let mut room = Room { bodies: self.clone(), bytes: 0, body_bytes: 0 };
        let bytes = tokio::time::timeout(TIMEOUT, self.collect(body, &mut room))
            .await
            .map_err(|_| (StatusCode::REQUEST_TIMEOUT, format!("its body did not arrive within {TIMEOUT:?}")))??;
        if bytes.is_empty() {
            let has_no_body = ["GET", "HEAD", "DELETE", "OPTIONS"].contains(&call.method.as_str());
            return Ok((if has_no_body { Value::Null } else { json!({}) }, room));
        }
        let content_type =
            call.headers.iter().rfind(|(name, _)| name == "content-type").map(|(_, value)| value.as_str());
        let (media, codings) = (MediaType::of(content_type), Codings::of(&call.headers));
        if bytes.len() <= REFUSED_BYTES && codings.is_empty() {
            return decode(&bytes, &media, room);
        }
        let work = move || decode(&decompress(&codings, bytes, &mut room)?, &media, room);
        let decoded = tokio::task::spawn_blocking(work).await;
        decoded.unwrap_or_else(|_| Err((StatusCode::INTERNAL_SERVER_ERROR, "its body could not be read".to_owned())))
    }

    /// Reads the body of a call that is refused anyway, for the record. Gives null unless the body is small.
    pub async fn glance(&self, call: &InboundCall, body: Body) -> Value {
        let small = Self { taken: Arc::default(), ..Self::new(self.max_bytes.min(REFUSED_BYTES)) };
        small.read(call, body).await.map(|(value, _)| value).unwrap_or_default()
    }

    async fn collect(&self, mut body: Body, room: &mut Room) -> Result<Vec<u8>, Refusal> {
        self.admit(usize::try_from(body.size_hint().lower()).unwrap_or(usize::MAX))?;
        let mut bytes = Vec::new();
        while let Some(frame) = std::future::poll_fn(|task| std::pin::Pin::new(&mut body).poll_frame(task)).await {
            let frame = frame.map_err(|_| (StatusCode::BAD_REQUEST, "its body broke off".to_owned()))?;
            let piece = frame.into_data().unwrap_or_default();
            let size = bytes.len() + piece.len();
            self.admit(size)?;
            room.grow_to(size)?;
            bytes.extend_from_slice(&piece);
        }
        Ok(bytes)
    }

    fn admit(&self, size: usize) -> Result<(), Refusal> {
        let too_large = || (StatusCode::PAYLOAD_TOO_LARGE, format!("its body has more than {} bytes", self.max_bytes));
        (size <= self.max_bytes).then_some(()).ok_or_else(too_large)
    }
}

impl Room {
    fn grow_to(&mut self, size: usize) -> Result<(), Refusal> {
        let (bytes, total) = (size.saturating_sub(FREE_BYTES).max(self.bytes), self.bodies.total_bytes);
        if bytes > total {
            let reason = format!("its body would take more than {total} bytes of memory. Raise `limits.reply_bytes`");
            return Err((StatusCode::PAYLOAD_TOO_LARGE, reason));
        }
        let take = |taken: usize| taken.checked_add(bytes - self.bytes).filter(|taken| *taken <= total);
        if self.bodies.taken.try_update(Ordering::SeqCst, Ordering::SeqCst, take).is_err() {
            let reason = "the mock server holds too many large bodies at present. Send it again later";
            return Err((StatusCode::SERVICE_UNAVAILABLE, reason.to_owned()));
        }
        (self.bytes, self.body_bytes) = (bytes, size);
        Ok(())
    }
}

impl Drop for Room {
    fn drop(&mut self) {
        self.bodies.taken.fetch_sub(self.bytes, Ordering::SeqCst);
    }
}

fn decompress(codings: &Codings, coded: Vec<u8>, room: &mut Room) -> Result<Vec<u8>, Refusal> {
    let (coded_bytes, mut growth) = (coded.len(), Ok(()));
    let plain = codings.undo(coded, |size| {
        growth = room.bodies.admit(size).and_then(|()| room.grow_to(coded_bytes + size));
        growth.is_ok()
    });
    growth?;
    plain.map_err(|why| {
        let is_unknown = matches!(why, Undecodable::Unknown(_));
        (
            if is_unknown { StatusCode::UNSUPPORTED_MEDIA_TYPE } else { StatusCode::BAD_REQUEST },
            format!("its body {why}"),
        )
    })
}

fn decode(bytes: &[u8], media: &MediaType, mut room: Room) -> Result<(Value, Room), Refusal> {
    let text = if media.is_json() { json_text(bytes) } else { media.text(bytes) };
    let is_json = serde_json::from_str::<&RawValue>(&text).is_ok();
    let decoded_bytes = if is_json { json_size::once_parsed(text.as_bytes()) } else { text.len() };
    room.grow_to(bytes.len().saturating_add(decoded_bytes))?;
    let parsed = is_json.then(|| foreign_json::parse(&text).ok()).flatten();
    Ok((parsed.unwrap_or_else(|| text.into()), room))
}
