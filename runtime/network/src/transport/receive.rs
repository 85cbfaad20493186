//! Sends a request that has passed every check, and reads its reply within bounds.

use std::fmt::Display;
use std::io::ErrorKind;
use std::sync::Arc;
use std::time::{Duration, Instant};

use aws_lc_rs::digest::{SHA256, digest};
use bytes::Bytes;
use http::header::{CONTENT_LENGTH, TRANSFER_ENCODING};
use http::{HeaderMap, Method, Version};
use reqwest::Response;
use reqwest::tls::TlsInfo;
use testlab_content::{Codings, MediaType, header_pairs};
use testlab_contract::{Failure, json_size};
use testlab_recording::{self as recording, Body, Strand};
use tokio::time::timeout;
use url::Url;

use super::fault::{Fault, has_kind, is_closed};
use super::{Transport, reuse, script};
use crate::Reply;
use crate::origin::Origin;

#[derive(Clone, Copy)]
pub(crate) struct Bounds {
    /// For the reply's head, and for each part of its body.
    pub silence: Duration,
    /// For the whole body, so that a reply that drips also ends.
    pub body_time: Duration,
    pub body_bytes: u64,
}

impl Bounds {
    /// The most memory that a JSON body may take once parsed. Ordinary documents take about five times their length,
    /// and ones made of tiny values take fifty.
    pub(super) fn parsed_bytes(self) -> u64 {
        self.body_bytes.saturating_mul(8)
    }
}

/// A request as it goes on the wire.
pub(crate) struct Outgoing<'a> {
    pub method: &'a Method,
    pub url: &'a Url,
    pub origin: &'a Origin,
    pub headers: HeaderMap,
    pub body: Option<Bytes>,
    /// The origin may be shown the client certificate.
    pub trusted: bool,
}

impl Outgoing<'_> {
    fn as_recorded(&self) -> recording::Request {
        let body = String::from_utf8_lossy(self.body.as_deref().unwrap_or_default());
        recording::Request::new(self.method.as_str(), self.url.as_str(), body.into_owned())
    }
}

/// Why a request got no reply.
pub(crate) enum NoReply {
    /// No connection came about.
    Absent(Failure),
    /// Not a byte came back.
    Silent(Failure),
    /// The connection ended, or what came back is not HTTP.
    Dropped(Failure),
    Other(Failure),
}

/// The reply that `live` gets, or the recorded one: a replay ends here, below every check and above every socket.
/// `call` names the request in messages.
pub(crate) async fn receive(
    request: &Outgoing<'_>,
    live: impl Future<Output = Result<recording::Reply, Failure>>,
    bounds: Bounds,
    strand: &Strand,
    call: impl Display + Sync,
) -> Result<Reply, Failure> {
    let recording::Reply { status, headers, body: Body(body), duration, .. } =
        strand.exchange(|| request.as_recorded(), live).await?;
    let reply = Reply::new(status, headers, body, request.url.to_string(), duration);
    if reply.body.len() as u64 > bounds.body_bytes {
        return Err(Fault::TooLarge.explain(bounds, call));
    }
    if MediaType::of(reply.header("content-type")).is_json() && json_size::exceeds(&reply.body, bounds.parsed_bytes()) {
        return Err(Fault::TooLargeOnceParsed.explain(bounds, call));
    }
    Ok(reply)
}

impl Transport {
    pub(crate) async fn exchange(
        &self,
        request: &Outgoing<'_>,
        bounds: Bounds,
        call: &(impl Display + Sync),
    ) -> Result<recording::Reply, NoReply> {
        let started = Instant::now();
        let explain = |fault: Fault| fault.explain(bounds, call);
        let response = match timeout(bounds.silence, self.head(request)).await {
            Ok(Ok(response)) => response,
            Ok(Err(fault)) if fault.is_absence() => return Err(NoReply::Absent(explain(fault))),
            Ok(Err(Fault::Client(error))) if !error.is_connect() && !error.is_builder() => {
                return Err(NoReply::Dropped(explain(Fault::Client(error))));
            }
            Ok(Err(fault)) => return Err(NoReply::Other(explain(fault))),
            Err(_) => return Err(NoReply::Silent(explain(Fault::Silent))),
        };
        Self::rest(response, bounds, started).await.map_err(|fault| NoReply::Other(explain(fault)))
    }

    async fn rest(mut response: Response, bounds: Bounds, started: Instant) -> Result<recording::Reply, Fault> {
        let body = timeout(bounds.body_time, read_body(&mut response, bounds)).await.map_err(|_| Fault::Endless)??;
        let headers = header_pairs(response.headers());
        let body = decompress(Codings::of(&headers), body, bounds.body_bytes).await?;
        let certificate = response.extensions().get().and_then(TlsInfo::peer_certificate);
        Ok(recording::Reply {
            status: response.status().as_u16(),
            headers: Arc::new(headers),
            body: Body(body.into()),
            duration: started.elapsed(),
            certificate: certificate.map(|der| hex::encode(digest(&SHA256, der))),
        })
    }

    async fn head(&self, request: &Outgoing<'_>) -> Result<Response, Fault> {
        let build = |keeps_connections| {
            let client = self.client(request, keeps_connections).map_err(Fault::Other)?;
            let builder = client.request(request.method.clone(), request.url.clone()).headers(request.headers.clone());
            Ok(request.body.iter().cloned().fold(builder, reqwest::RequestBuilder::body))
        };
        if let Some(script) = &self.script {
            let request = build(true)?.build().map_err(Fault::Client)?;
            return script::play(&**script, request).await.map_err(Fault::Scripted);
        }
        // A server may close a kept connection just as a request sets out on it, and nobody can tell whether the request
        // arrived. So only one that is safe to send again goes over a kept connection.
        if request.method.is_safe() {
            match reuse::watch(build(true)?.send()).await {
                (Err(error), true) if is_closed(&error) => {}
                (outcome, _) => return outcome.map_err(Fault::Client),
            }
        }
        build(false)?.send().await.map_err(Fault::Client)
    }
}

async fn read_body(response: &mut Response, bounds: Bounds) -> Result<Vec<u8>, Fault> {
    if response.content_length().is_some_and(|length| length > bounds.body_bytes) {
        return Err(Fault::TooLarge);
    }
    let is_framed = [CONTENT_LENGTH, TRANSFER_ENCODING].iter().any(|name| response.headers().contains_key(name));
    let ends_with_connection = !is_framed && response.version() < Version::HTTP_2;
    let mut body = Vec::new();
    loop {
        match timeout(bounds.silence, response.chunk()).await.map_err(|_| Fault::Silent)? {
            Ok(Some(part)) if (body.len() + part.len()) as u64 > bounds.body_bytes => return Err(Fault::TooLarge),
            Ok(Some(part)) => body.extend_from_slice(&part),
            Ok(None) => return Ok(body),
            // Many servers close a TLS connection without announcing it.
            Err(error) if ends_with_connection && has_kind(&error, ErrorKind::UnexpectedEof) => return Ok(body),
            Err(error) => return Err(Fault::Client(error)),
        }
    }
}

/// A few bytes can stand for a whole `limit`, so the work is done off the runtime.
async fn decompress(codings: Codings, body: Vec<u8>, limit: u64) -> Result<Vec<u8>, Fault> {
    if codings.is_empty() {
        return Ok(body);
    }
    let undone = tokio::task::spawn_blocking(move || codings.undo(body, |size| size as u64 <= limit)).await;
    undone.unwrap_or_else(|crash| Err(std::io::Error::other(crash).into())).map_err(Fault::Undecodable)
}
