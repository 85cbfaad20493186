use std::borrow::Cow;

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::find_header;
use crate::{Failure, Result};

/// What a server answered.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reply {
    /// The number of this call within the step, from 1.
    pub call: u32,
    pub status: u16,
    pub headers: Vec<(String, String)>,
    /// After decompression.
    pub body: Vec<u8>,
    /// The URL that answered, after redirects.
    pub url: String,
}

impl Reply {
    /// The last header of that name, in any case.
    pub fn header(&self, name: &str) -> Option<&str> {
        find_header(&self.headers, name)
    }

    /// The status is 2xx.
    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }

    /// Blames the system under test unless the status is 2xx.
    pub fn require_success(self) -> Result<Self> {
        if self.is_success() {
            return Ok(self);
        }
        Err(Failure::sut(format!("{} answered with status {}", self.url, self.status)))
    }

    /// The body as UTF-8, with U+FFFD for bad bytes.
    pub fn text(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.body)
    }

    /// Parses the body whatever its content type, and blames the system under test if it does not fit.
    pub fn json<T: DeserializeOwned>(&self) -> Result<T> {
        let text = self.text();
        testlab_contract::foreign_json::parse(text.trim_start_matches('\u{feff}'))
            .map_err(|error| Failure::sut(format!("{} did not answer with the expected JSON: {error}", self.url)))
    }

    /// The body as JSON if its content type starts with `application/json`, in any case, and it parses, else as text.
    pub fn value(&self) -> Value {
        let is_json =
            self.header("Content-Type").is_some_and(|name| name.to_ascii_lowercase().starts_with("application/json"));
        is_json.then(|| self.json().ok()).flatten().unwrap_or_else(|| self.text().into())
    }
}
