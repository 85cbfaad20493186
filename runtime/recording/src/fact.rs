//! What a recording holds: one [`Entry`] on each line.

use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;
use testlab_contract::{Failure, foreign_json};
use testlab_mask::could_mask;

pub type Pairs = Vec<(String, String)>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    /// Empty for what happened outside the tests.
    pub test: Arc<str>,
    /// 0 for the test's own steps, else the number of an answer or a pause that went on beside them.
    pub branch: u32,
    pub step: Arc<str>,
    pub fact: Fact,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fact {
    Exchange(Exchange),
    Wait {
        route: String,
        waited: Waited<Result<Arrival, Failure>>,
    },
    Calls {
        route: String,
        calls: Result<Vec<LoggedCall>, Failure>,
    },
    Choice(Waited<Chosen>),
    /// A call for which a component computed the reply.
    Answer {
        branch: u32,
        route: String,
        call: Call,
    },
    /// A pause took effect at the step's `occurrence`th chance.
    Hold {
        branch: u32,
        occurrence: u32,
    },
    /// The run was paused at some time.
    Paused,
    /// A service's token or a step's cookies, unless they had expired.
    Kept {
        name: String,
        value: Option<String>,
    },
    Signature(Signature),
    /// In nanoseconds.
    WallClock(u64),
    MonotonicClock(u64),
    Random(#[serde(with = "hex")] Vec<u8>),
    /// The step's timer with this number rang.
    Timer(u32),
    /// The step's `occurrence`th execution was ended from outside, after this many beats.
    Cut {
        occurrence: u32,
        beats: u64,
        failure: Failure,
    },
    /// The run was stopping when the strand looked, after it had looked this often in vain.
    Stop {
        looks: u64,
        stop: Stop,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Exchange {
    pub request: Request,
    pub reply: Result<Reply, Failure>,
}

/// What finds a reply again. In evidence, its secrets are masked.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Request {
    pub method: String,
    pub url: String,
    pub body: String,
    /// Of the URL and the body together, before they were masked.
    pub length: usize,
}

impl Request {
    pub fn new(method: &str, url: &str, body: String) -> Self {
        Self { method: method.to_owned(), url: url.to_owned(), length: url.len() + body.len(), body }
    }

    /// Whether masking `other` could give this.
    pub(crate) fn may_be(&self, other: &Self) -> bool {
        self.method == other.method && could_mask(&self.url, &other.url) && could_mask(&self.body, &other.body)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Reply {
    pub status: u16,
    pub headers: Arc<Pairs>,
    /// After decompression.
    pub body: Body,
    pub duration: Duration,
    /// The SHA-256 of the TLS peer's certificate, in hex.
    pub certificate: Option<String>,
}

/// How far a wait or a choice got.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Waited<T> {
    /// All the time for which it has been open, without pauses.
    pub time: Duration,
    /// `None` if a pause suspended it.
    pub end: Option<T>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Arrival {
    pub call: Call,
    /// Since 1970.
    pub received_at: Duration,
    pub response: (u16, Json),
    /// The reason, and the failure that it amounts to.
    pub refused: Option<(String, Failure)>,
}

/// A call to a mock.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Call {
    pub method: String,
    pub path: String,
    pub headers: Pairs,
    pub query: Pairs,
    pub body: Json,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LoggedCall {
    pub call: Call,
    pub refused: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Chosen {
    Option { position: usize, id: String },
    Nothing(Failure),
}

/// The outcome of checking a signature, which a stand-in no longer has.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Signature {
    /// The message, a dot and the signature in base64url, which together are a JWT.
    pub token: String,
    pub key: Json,
    pub valid: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stop {
    Cancelled,
    OutOfTime(Failure),
    /// The run's record can no longer be kept.
    Unrecorded(String),
}

/// Bytes, stored as text if they are UTF-8.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "StoredBody<String>")]
pub struct Body(pub Bytes);

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum StoredBody<T> {
    Text(T),
    Base64(String),
}

impl Serialize for Body {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let encoded = |_| StoredBody::Base64(BASE64_STANDARD.encode(&self.0));
        str::from_utf8(&self.0).map_or_else(encoded, StoredBody::Text).serialize(serializer)
    }
}

impl TryFrom<StoredBody<String>> for Body {
    type Error = base64::DecodeError;

    fn try_from(stored: StoredBody<String>) -> Result<Self, Self::Error> {
        match stored {
            StoredBody::Text(text) => Ok(Self(text.into())),
            StoredBody::Base64(text) => Ok(Self(BASE64_STANDARD.decode(text)?.into())),
        }
    }
}

/// A stranger's value. It is stored as its text, so that it may nest as deeply inside an entry as it did outside.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Json(pub Arc<Value>);

impl Serialize for Json {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&self.0)
    }
}

impl<'de> Deserialize<'de> for Json {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        foreign_json::parse(&String::deserialize(deserializer)?).map(Self).map_err(D::Error::custom)
    }
}
