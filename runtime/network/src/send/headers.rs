//! From the headers that a caller wrote to those on the wire.

use http::header::{ACCEPT_ENCODING, CONTENT_LENGTH, HOST, RANGE};
use http::{HeaderMap, HeaderName, HeaderValue, Method};
use testlab_contract::Failure;
use testlab_mask::is_handle;

use super::hop::Hop;
use crate::origin::Origin;
use crate::{Caller, Request, Vault};

/// Far more than any server accepts, and far less than a `HeaderMap` holds.
const MAX_HEADERS: usize = 1000;

const FRAMING: [&str; 9] = [
    "connection",
    "content-length",
    "expect",
    "keep-alive",
    "proxy-connection",
    "te",
    "trailer",
    "transfer-encoding",
    "upgrade",
];

/// The prefix and the handle, if `value` is a handle alone or after `Bearer `.
pub(super) fn held_handle(value: &str) -> Option<(&str, &str)> {
    let prefix = if value.starts_with("Bearer ") { "Bearer " } else { "" };
    value.strip_prefix(prefix).filter(|rest| is_handle(rest)).map(|handle| (prefix, handle))
}

/// Validates the headers and puts each credential in place of its handle.
pub(super) fn for_the_wire(
    request: &Request,
    hop: &Hop,
    caller: Caller<'_>,
    vault: &Vault,
) -> Result<HeaderMap, Failure> {
    if request.headers.len() > MAX_HEADERS {
        return Err(Failure::authoring(format!("a request may have at most {MAX_HEADERS} headers")));
    }
    let mut wire = HeaderMap::new();
    for (written, value) in &request.headers {
        let name = HeaderName::try_from(written).map_err(|_| {
            Failure::authoring(format!("`{written}` is not a header name. Use letters, digits and `-`"))
        })?;
        if !is_left_to_the_host(&name, value, &hop.origin, caller)? {
            let value = wire_value(written, value, &hop.origin, caller, vault)?;
            wire.append(name, value);
        }
    }
    // The host takes credentials out of a component's replies. It could not find one that is split over ranges, or in
    // an encoding that it cannot read.
    if caller.is_component() {
        if wire.contains_key(RANGE) && wire.values().any(HeaderValue::is_sensitive) {
            return Err(Failure::denied("a component may not send `Range` with a credential. Ask for the whole body"));
        }
        wire.remove(ACCEPT_ENCODING);
    }
    wire.entry(ACCEPT_ENCODING).or_insert(HeaderValue::from_static("gzip"));
    // Some servers refuse these methods without a length, which the client sends only with a body.
    let has_no_body = request.body.as_ref().is_none_or(|body| body.is_empty());
    if has_no_body && [Method::POST, Method::PUT, Method::PATCH].contains(&hop.method) {
        wire.insert(CONTENT_LENGTH, HeaderValue::from(0));
    }
    Ok(wire)
}

/// Whether this is `Host` or a framing header, which is dropped because the HTTP client sets it. A built-in step may
/// write one, unless `Host` names another host. Any other component is denied.
fn is_left_to_the_host(name: &HeaderName, value: &str, origin: &Origin, caller: Caller<'_>) -> Result<bool, Failure> {
    if name != HOST && !FRAMING.contains(&name.as_str()) {
        return Ok(false);
    }
    let scheme = if origin.tls { "https" } else { "http" };
    let names_another_host = name == HOST && Origin::parse(&format!("{scheme}://{value}")).as_ref() != Some(origin);
    if caller.is_component() || names_another_host {
        return Err(Failure::denied(format!(
            "the header `{name}` follows from the URL and the body, and no flag lets a step set it. Leave it out"
        )));
    }
    Ok(true)
}

fn wire_value(
    name: &str,
    value: &str,
    origin: &Origin,
    caller: Caller<'_>,
    vault: &Vault,
) -> Result<HeaderValue, Failure> {
    let encode = |text: &str| {
        let encoded = HeaderValue::from_str(text.trim_matches([' ', '\t'])).ok().filter(|_| text.is_ascii());
        encoded
            .ok_or_else(|| Failure::authoring(format!("the value of the header `{name}` must be ASCII, on one line")))
    };
    if let Some((prefix, handle)) = held_handle(value) {
        let mut encoded = encode(&format!("{prefix}{}", vault.release(handle, caller, origin)?))?;
        encoded.set_sensitive(true);
        return Ok(encoded);
    }
    vault.handle_within(value).map_or_else(|| encode(value), |credential| Err(credential.misuse()))
}
