use serde::Serialize;

use super::{Reply, find_header};
use crate::{Result, Seconds, host, json};

/// A request in the making.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Request {
    pub method: String,
    pub url: String,
    pub headers: Vec<(String, String)>,
    pub body: Option<Vec<u8>>,
    pub service: Option<String>,
    pub follow_redirects: bool,
    pub timeout: Option<Seconds>,
    pub discard_body: bool,
}

impl Request {
    /// The method is put in upper case.
    pub fn new(method: impl AsRef<str>, url: impl Into<String>) -> Self {
        Self {
            method: method.as_ref().to_ascii_uppercase(),
            url: url.into(),
            headers: Vec::new(),
            body: None,
            service: None,
            follow_redirects: true,
            timeout: None,
            discard_body: false,
        }
    }

    pub fn get(url: impl Into<String>) -> Self {
        Self::new("GET", url)
    }

    pub fn post(url: impl Into<String>) -> Self {
        Self::new("POST", url)
    }

    pub fn put(url: impl Into<String>) -> Self {
        Self::new("PUT", url)
    }

    pub fn delete(url: impl Into<String>) -> Self {
        Self::new("DELETE", url)
    }

    /// Sets a header, in place of any of that name. A value that is a credential handle, alone or after `Bearer `, is
    /// sent as the credential.
    pub fn header(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        let name = name.into();
        self.headers.retain(|(key, _)| !key.eq_ignore_ascii_case(&name));
        self.headers.push((name, value.into()));
        self
    }

    /// Sets these headers, in place of earlier ones of their names. A name that they repeat is sent with each value.
    pub fn headers(mut self, headers: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>) -> Self {
        let added: Vec<_> = headers.into_iter().map(|(name, value)| (name.into(), value.into())).collect();
        self.headers.retain(|(name, _)| find_header(&added, name).is_none());
        self.headers.extend(added);
        self
    }

    pub fn header_value(&self, name: &str) -> Option<&str> {
        find_header(&self.headers, name)
    }

    /// Adds a pair to the URL's query. A fragment, which is never sent, is dropped.
    pub fn query(mut self, name: impl AsRef<str>, value: impl AsRef<str>) -> Self {
        self.url.truncate(self.url.find('#').unwrap_or(self.url.len()));
        let start = self.url.find('?').unwrap_or_else(|| {
            self.url.push('?');
            self.url.len() - 1
        });
        form_urlencoded::Serializer::for_suffix(&mut self.url, start + 1).append_pair(name.as_ref(), value.as_ref());
        self
    }

    /// Sends these bytes, with no content type.
    pub fn body(self, body: impl Into<Vec<u8>>) -> Self {
        Self { body: Some(body.into()), ..self }
    }

    /// Sends compact JSON, as `application/json` unless a header says otherwise.
    pub fn json(self, body: &(impl Serialize + ?Sized)) -> Self {
        self.body(json::encode(body)).default_content_type("application/json")
    }

    /// Sends a form, as `application/x-www-form-urlencoded` unless a header says otherwise.
    pub fn form(self, fields: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>) -> Self {
        let body = form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish();
        self.body(body).default_content_type("application/x-www-form-urlencoded")
    }

    /// Has the host add the credentials of this service of the TCK.
    pub fn service(self, name: impl Into<String>) -> Self {
        Self { service: Some(name.into()), ..self }
    }

    /// Bounds each connect, write and read. By default, the setting `default_timeout_s` does.
    pub fn timeout(self, timeout: impl Into<Option<Seconds>>) -> Self {
        Self { timeout: timeout.into(), ..self }
    }

    /// Redirects are followed by default, except by a request that carries a credential.
    pub fn follow_redirects(self, follow_redirects: bool) -> Self {
        Self { follow_redirects, ..self }
    }

    /// Leaves the reply's body with the host, for a step whose output is [`ReplyBody`](crate::ReplyBody).
    pub fn discard_body(self) -> Self {
        Self { discard_body: true, ..self }
    }

    /// Any status is a reply. A request that gets none fails with `TRANSPORT_FAILED`.
    pub fn send(&self) -> Result<Reply> {
        host::send(self)
    }

    fn default_content_type(self, content_type: &str) -> Self {
        if self.header_value("Content-Type").is_some() { self } else { self.header("Content-Type", content_type) }
    }
}
