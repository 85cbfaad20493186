//! Replies that come from a function instead of a connection.

use std::io;
use std::pin::Pin;

use bytes::Bytes;

/// Stands in for every server. It gets each request as it would go on the wire, with real credentials.
pub trait Script: Send + Sync {
    /// An error is a connection that failed.
    fn answer(
        &self,
        request: http::Request<Bytes>,
    ) -> Pin<Box<dyn Future<Output = io::Result<http::Response<Bytes>>> + Send + '_>>;
}

pub(super) async fn play(script: &dyn Script, request: reqwest::Request) -> io::Result<reqwest::Response> {
    let request = http::Request::<reqwest::Body>::try_from(request).map_err(io::Error::other)?;
    let request = request.map(|body| Bytes::copy_from_slice(body.as_bytes().unwrap_or_default()));
    Ok(script.answer(request).await?.into())
}
