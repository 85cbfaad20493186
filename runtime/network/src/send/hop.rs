//! Where one request goes, and where its reply says to go next.

use std::fmt;

use http::Method;
use percent_encoding::percent_decode_str;
use serde_json::json;
use testlab_contract::Failure;
use testlab_mask::Masker;
use url::Url;

use super::headers::held_handle;
use crate::origin::Origin;
use crate::{Caller, Headers, Reply, Request};

/// A request's method and URL, parsed once: what is checked is what is sent.
pub(super) struct Hop {
    pub method: Method,
    pub url: Url,
    pub origin: Origin,
    /// The headers before the cookie jar added to them.
    pub own_headers: Headers,
}

impl Hop {
    /// Parses the method and URL of `request`, and writes their normalised forms back into it.
    pub fn parse(request: &mut Request, caller: Caller<'_>) -> Result<Self, Failure> {
        let unusable = |reason: &dyn fmt::Display| {
            format!("`{}` cannot be requested: {reason}. Write a URL that starts with http:// or https://", request.url)
        };
        let mut url = Url::parse(&request.url).map_err(|error| Failure::authoring(unusable(&error)))?;
        let origin = Origin::of(&url).ok_or_else(|| {
            let message = unusable(&format_args!("its scheme is `{}`", url.scheme()));
            if caller.is_component() { Failure::denied(message) } else { Failure::authoring(message) }
        })?;
        url.set_fragment(None);
        request.url = url.to_string();
        request.method.make_ascii_uppercase();
        let method = Method::from_bytes(request.method.as_bytes()).map_err(|_| {
            Failure::authoring(format!("`{}` is not an HTTP method. Write one such as GET or POST", request.method))
        })?;
        if method == Method::CONNECT {
            return Err(Failure::denied("CONNECT would open a tunnel, which no flag allows. Request the URL itself"));
        }
        Ok(Self { method, url, origin, own_headers: Vec::new() })
    }

    /// The request that follows from `reply`, if it is a redirect that `request` follows.
    pub fn redirected(&self, request: &Request, reply: &Reply, masker: &Masker) -> Option<Request> {
        let becomes_get = match reply.status {
            301 => self.method == Method::POST,
            302 | 303 => self.method != Method::HEAD && self.method != Method::GET,
            307 | 308 => false,
            _ => return None,
        };
        if !request.follow_redirects || self.own_headers.iter().any(|(_, value)| held_handle(value).is_some()) {
            return None;
        }
        let url = self.url.join(reply.header("location")?).ok()?;
        let leaves_origin = Origin::of(&url).as_ref() != Some(&self.origin);
        let follows = |(name, value): &&(String, String)| {
            let holds_secret = || !name.eq_ignore_ascii_case("content-type") && masker.contains_secret(&json!(value));
            let is_secret = || masker.is_secret_header(name) || holds_secret();
            !(leaves_origin && (name.eq_ignore_ascii_case("host") || is_secret()))
        };
        Some(Request {
            method: if becomes_get { Method::GET.to_string() } else { request.method.clone() },
            headers: self.own_headers.iter().filter(follows).cloned().collect(),
            body: request.body.clone().filter(|_| !becomes_get),
            timeout_s: request.timeout_s,
            ..Request::get(url)
        })
    }
}

/// Leaves out the query and user info, which may be secret.
impl fmt::Display for Hop {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {}{}", self.method, self.origin, self.url.path())
    }
}

/// Whether the path of a URL, as written, has a `..` segment, even an encoded or disguised one.
pub fn climbs(url: &str) -> bool {
    let path = url.split(['?', '#']).next().unwrap_or_default().replace(['\t', '\n', '\r'], "");
    let decoded = percent_decode_str(&path).decode_utf8_lossy();
    decoded.split(['/', '\\', ';']).any(|segment| segment.trim() == "..")
}
