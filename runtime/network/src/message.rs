//! Requests, replies and the record of both.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, SystemTime};

use bytes::Bytes;
use serde_json::Value;
use testlab_content::{MediaType, json_text};
use testlab_contract::{Failure, foreign_json};

/// Names and values. A name may repeat.
pub type Headers = Vec<(String, String)>;

/// Is told of every exchange, in the order in which they end.
pub type Recorder<'a> = &'a (dyn Fn(Exchange) + Send + Sync);

#[derive(Clone, Debug)]
pub struct Request {
    pub method: String,
    pub url: String,
    /// A value may be a credential handle, alone or after `Bearer `.
    pub headers: Headers,
    pub body: Option<Bytes>,
    /// The service whose credentials are added.
    pub service: Option<String>,
    /// A request that carries a credential follows none.
    pub follow_redirects: bool,
    /// Bounds the wait for the reply's head, and for each part of its body.
    pub timeout_s: Option<f64>,
}

impl Request {
    /// A `GET` that follows redirects.
    pub fn get(url: impl Into<String>) -> Self {
        Self {
            method: "GET".to_owned(),
            url: url.into(),
            headers: Vec::new(),
            body: None,
            service: None,
            follow_redirects: true,
            timeout_s: None,
        }
    }
}

/// What a server answered. Clones share the body and its decoded form.
#[derive(Clone, Debug)]
pub struct Reply {
    pub status: u16,
    /// Names are in lower case.
    pub headers: Arc<Headers>,
    /// After decompression.
    pub body: Bytes,
    pub url: String,
    pub duration: Duration,
    decoded: Arc<OnceLock<Arc<Value>>>,
    parsed: Arc<OnceLock<Option<Arc<Value>>>>,
}

impl Reply {
    pub(crate) fn new(status: u16, headers: Arc<Headers>, body: Bytes, url: String, duration: Duration) -> Self {
        Self { status, headers, body, url, duration, decoded: Arc::default(), parsed: Arc::default() }
    }

    /// The last header of this name, in any case.
    pub fn header(&self, name: &str) -> Option<&str> {
        last_header(&self.headers, name)
    }

    /// The body as [`decode_body`] reads it. It is parsed only once.
    pub fn decoded(&self) -> Arc<Value> {
        self.decoded.get_or_init(|| Arc::new(decode_body(self.header("content-type"), &self.body))).clone()
    }

    /// The JSON of a body that [`Reply::decoded`] leaves as text, because its type is such as `application/ld+json`.
    pub fn parsed(&self) -> Option<Arc<Value>> {
        let parse = || {
            let media = MediaType::of(self.header("content-type"));
            let is_left_as_text = media.is_json() && !media.is_plain_json();
            is_left_as_text.then(|| foreign_json::parse(&json_text(&self.body)).ok()).flatten().map(Arc::new)
        };
        self.parsed.get_or_init(parse).clone()
    }
}

/// One request and what came of it. It holds handles, never credentials.
#[derive(Clone, Debug)]
pub struct Exchange {
    pub method: String,
    /// As sent, or as written if it does not parse.
    pub url: String,
    pub headers: Headers,
    pub body: Option<Bytes>,
    pub started_at: SystemTime,
    pub outcome: Result<Reply, Failure>,
}

fn last_header<'h>(headers: &'h Headers, name: &str) -> Option<&'h str> {
    headers.iter().rfind(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
}

/// As [`decode_body`], for the body of a request with these headers.
pub fn decode_sent_body(headers: &Headers, body: &[u8]) -> Value {
    decode_body(last_header(headers, "content-type"), body)
}

/// JSON if the content type starts with `application/json` and the body parses; else text in the named charset.
pub fn decode_body(content_type: Option<&str>, body: &[u8]) -> Value {
    let media = MediaType::of(content_type);
    let json = media.is_plain_json().then(|| foreign_json::parse(&json_text(body)).ok()).flatten();
    json.unwrap_or_else(|| media.text(body).into())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_valid_json_with_the_json_type_is_parsed() {
        assert_eq!(decode_body(Some("application/json; charset=utf-8"), "[1, \"ü\"]".as_bytes()), json!([1, "ü"]));
        assert_eq!(decode_body(Some("application/json"), b"\xEF\xBB\xBFnull"), Value::Null);
        assert_eq!(decode_body(Some("application/ld+json"), b"{}"), json!("{}"));
        assert_eq!(decode_body(Some("application/json"), b"{\"a\": "), json!("{\"a\": "));
        assert_eq!(decode_body(None, b""), json!(""));
    }

    #[test]
    fn json_is_utf_8_whatever_its_label() {
        assert_eq!(
            decode_body(Some("application/json; charset=iso-8859-1"), "[\"größe\"]".as_bytes()),
            json!(["größe"])
        );
    }

    #[test]
    fn no_object_passes_for_a_number() {
        assert!(decode_body(Some("application/json"), br#"{"$serde_json::private::Number": "1"}"#).is_object());
    }
}
