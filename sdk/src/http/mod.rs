//! HTTP, through the host. The host parses the URL, checks the grant, follows redirects and records the call.

mod reply;
mod request;

pub use reply::Reply;
pub use request::Request;

use crate::{Result, host};

/// Asks whether `url` may be handed to a connector, which would call it on the run's behalf.
pub fn permit_relay(url: &str) -> Result<()> {
    host::permit_relay(url)
}

/// The last header of that name, in any case.
fn find_header<'a>(headers: &'a [(String, String)], name: &str) -> Option<&'a str> {
    headers.iter().rev().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
}

/// Sends up to sixteen requests at once, and gives each reply with the time that it took. They share no cookies.
pub fn send_all(requests: &[Request]) -> Result<Vec<Result<(Reply, std::time::Duration)>>> {
    host::send_all(requests)
}
