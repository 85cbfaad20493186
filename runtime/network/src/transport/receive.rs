//! Sends a request that has passed every check, and reads its reply within bounds.

use std::error::Error;
use std::fmt::Display;
use std::io::Read;
use std::iter::successors;
use std::time::{Duration, Instant};

use flate2::read::{MultiGzDecoder, ZlibDecoder};
use http::header::CONTENT_ENCODING;
use reqwest::{RequestBuilder, Response};
use serde_json::json;
use testlab_contract::{Failure, code, json_size};
use tokio::time::timeout;

use super::{Transport, script};
use crate::Reply;
use crate::message::is_json;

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
    fn parsed_bytes(self) -> u64 {
        self.body_bytes.saturating_mul(8)
    }
}

/// Why there is no reply.
enum Fault {
    Client(reqwest::Error),
    Scripted(std::io::Error),
    Silent,
    Endless,
    TooLarge,
    TooLargeOnceParsed,
    Corrupt(std::io::Error),
}

impl Transport {
    /// `call` names the request in messages.
    pub(crate) async fn receive(
        &self,
        request: RequestBuilder,
        url: &str,
        bounds: Bounds,
        call: impl Display,
    ) -> Result<Reply, Failure> {
        let head = async {
            match &self.script {
                None => request.send().await.map_err(Fault::Client),
                Some(script) => {
                    script::play(&**script, request.build().map_err(Fault::Client)?).await.map_err(Fault::Scripted)
                }
            }
        };
        exchange(head, url, bounds).await.map_err(|fault| explain(fault, bounds, call))
    }
}

fn explain(fault: Fault, bounds: Bounds, call: impl Display) -> Failure {
    match fault {
        Fault::Client(error) => match causes(&error).find_map(|cause| cause.downcast_ref::<Failure>()) {
            Some(denial) => denial.clone(),
            None if error.is_dns() => {
                transport_failure(call, format!("its host is not known ({})", root_cause(&error)))
            }
            None if error.is_connect() => transport_failure(call, format!("no connection ({})", root_cause(&error))),
            None => transport_failure(call, root_cause(&error)),
        },
        Fault::Scripted(error) => transport_failure(call, format!("no connection ({error})")),
        Fault::Silent => transport_failure(call, format!("it timed out after {:?} of silence", bounds.silence)),
        Fault::Endless => {
            transport_failure(call, format!("it timed out, as the reply had not ended after {:?}", bounds.body_time))
        }
        Fault::Corrupt(error) => transport_failure(call, format!("the reply does not decompress ({error})")),
        Fault::TooLarge => too_large(call, format!("has more than {} bytes", bounds.body_bytes), bounds),
        Fault::TooLargeOnceParsed => {
            too_large(call, format!("would take more than {} bytes once parsed", bounds.parsed_bytes()), bounds)
        }
    }
}

fn too_large(call: impl Display, size: String, bounds: Bounds) -> Failure {
    Failure::sut(format!("the reply to {call} {size}. Raise the setting `limits.reply_bytes`"))
        .with_code(code::LIMIT_EXCEEDED)
        .with_context(json!({"limit": "limits.reply_bytes", "value": bounds.body_bytes}))
}

pub(crate) fn transport_failure(call: impl Display, reason: impl Display) -> Failure {
    Failure::sut(format!("{call} failed: {reason}")).with_code(code::TRANSPORT_FAILED)
}

async fn exchange(
    head: impl Future<Output = Result<Response, Fault>>,
    url: &str,
    bounds: Bounds,
) -> Result<Reply, Fault> {
    let started = Instant::now();
    let mut response = timeout(bounds.silence, head).await.map_err(|_| Fault::Silent)??;
    let mut body = timeout(bounds.body_time, read_body(&mut response, bounds)).await.map_err(|_| Fault::Endless)??;
    let codings = response.headers().get_all(CONTENT_ENCODING).iter().filter_map(|value| value.to_str().ok());
    for coding in codings.flat_map(|list| list.split(',')).rev() {
        body = decompress(body, coding.trim(), bounds.body_bytes)?;
    }
    let headers = response.headers().iter();
    let headers =
        headers.map(|(name, value)| (name.to_string(), String::from_utf8_lossy(value.as_bytes()).into_owned()));
    let reply =
        Reply::new(response.status().as_u16(), headers.collect(), body.into(), url.to_owned(), started.elapsed());
    if reply.header("content-type").is_some_and(is_json) && json_size::exceeds(&reply.body, bounds.parsed_bytes()) {
        return Err(Fault::TooLargeOnceParsed);
    }
    Ok(reply)
}

async fn read_body(response: &mut Response, bounds: Bounds) -> Result<Vec<u8>, Fault> {
    if response.content_length().is_some_and(|length| length > bounds.body_bytes) {
        return Err(Fault::TooLarge);
    }
    let mut body = Vec::new();
    while let Some(part) =
        timeout(bounds.silence, response.chunk()).await.map_err(|_| Fault::Silent)?.map_err(Fault::Client)?
    {
        if (body.len() + part.len()) as u64 > bounds.body_bytes {
            return Err(Fault::TooLarge);
        }
        body.extend_from_slice(&part);
    }
    Ok(body)
}

/// Done here rather than by the client, which would take `Content-Encoding` and `Content-Length` away from the checks.
fn decompress(body: Vec<u8>, coding: &str, limit: u64) -> Result<Vec<u8>, Fault> {
    let decoder: Box<dyn Read> = match coding.to_ascii_lowercase().as_str() {
        _ if body.is_empty() => return Ok(body),
        "gzip" | "x-gzip" => Box::new(MultiGzDecoder::new(body.as_slice())),
        "deflate" => Box::new(ZlibDecoder::new(body.as_slice())),
        _ => return Ok(body),
    };
    let mut plain = Vec::new();
    decoder.take(limit.saturating_add(1)).read_to_end(&mut plain).map_err(Fault::Corrupt)?;
    if plain.len() as u64 > limit { Err(Fault::TooLarge) } else { Ok(plain) }
}

fn causes(error: &reqwest::Error) -> impl Iterator<Item = &(dyn Error + 'static)> {
    successors(error.source(), |&cause| cause.source())
}

/// The innermost error's text. The outer errors only repeat the URL, whose query may be secret.
pub(super) fn root_cause(error: &reqwest::Error) -> String {
    causes(error).last().map_or_else(|| "the client gave no reason".to_owned(), ToString::to_string)
}
