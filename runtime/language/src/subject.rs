//! What `returns` names and checks read: a step's output, request and response.

use std::sync::Arc;

use serde_json::{Map, Value};

use crate::headers::header;
use crate::path::{follow, segments, step};
use crate::{Shared, path_root};

/// The names that the output of a shipped or installed component cannot shadow. Only the host supplies them.
const HOST_NAMES: [&str; 3] = ["status_code", "request", "response"];
const MESSAGE_FIELDS: [&str; 6] = ["method", "url", "status_code", "headers", "body", "duration_ms"];

#[derive(Clone, Debug, Default)]
pub struct Request {
    pub method: String,
    pub url: String,
    /// An object.
    pub headers: Arc<Value>,
    pub body: Arc<Value>,
}

#[derive(Clone, Debug, Default)]
pub struct Response {
    pub status_code: u16,
    /// An object.
    pub headers: Arc<Value>,
    pub body: Arc<Value>,
    pub duration_ms: f64,
}

/// All that a step yielded.
#[derive(Clone, Debug, Default)]
pub struct Subject {
    pub output: Arc<Value>,
    pub request: Option<Request>,
    pub response: Option<Response>,
    /// `status_code` is the HTTP status even if the output has such a member.
    pub output_is_reply_body: bool,
    /// The output cannot shadow `status_code`, `request` or `response`.
    pub untrusted_output: bool,
}

/// A value of a [`Subject`], and whether HTTP's rules for names apply to it.
#[derive(Clone, Default)]
pub(crate) struct Located {
    pub value: Shared,
    pub role: Role,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Role {
    #[default]
    Data,
    /// A whole request or response.
    Message,
    Headers,
    Header,
}

impl Subject {
    /// The value of a `returns` name or a check's `input`; null if it finds nothing.
    pub fn lookup(&self, name: &str) -> Shared {
        self.locate(name, "").value
    }

    /// Looks `name` up, and applies `path` to what it finds.
    pub(crate) fn locate(&self, name: &str, path: &str) -> Located {
        let mut all: Vec<&str> = segments(name).collect();
        let in_name = all.len();
        all.extend(segments(path));
        let Some((first, rest)) = all.split_first().filter(|_| in_name > 0) else { return Located::default() };
        let means_message = rest.first().is_some_and(|field| self.means_message(first, field));
        let root = self.root(first).filter(|_| !means_message);
        let found = root.map(|root| root.follow(rest)).or_else(|| match rest {
            [] => self.message(first),
            // In `name`, only one segment may follow `request` or `response`. Anything deeper must be in `path`.
            [name, rest @ ..] if in_name <= 2 || means_message => Some(self.message_field(first, name)?.follow(rest)),
            _ => None,
        });
        found.unwrap_or_default()
    }

    /// Whether `side.field` is a part of the request or response, although the reply has a member named `side`.
    pub(crate) fn means_message(&self, side: &str, field: &str) -> bool {
        let fields: &[&str] = match side {
            "request" => &["method", "url", "headers", "body"],
            "response" => &["status_code", "headers", "body", "duration_ms"],
            _ => &[],
        };
        fields.contains(&field) && self.response.as_ref().is_some_and(|response| response.body.get(side).is_some())
    }

    /// The `request` or the `response` as one object.
    pub(crate) fn message(&self, side: &str) -> Option<Located> {
        let member = |name: &str| Some((name.to_owned(), Value::clone(&self.message_field(side, name)?.value)));
        let members: Map<String, Value> = MESSAGE_FIELDS.into_iter().filter_map(member).collect();
        (!members.is_empty()).then(|| Located { value: Value::Object(members).into(), role: Role::Message })
    }

    pub(crate) fn message_field(&self, side: &str, field: &str) -> Option<Located> {
        match side {
            "request" => self.request_field(field),
            "response" => self.response_field(field),
            _ => None,
        }
    }

    /// Whether the step took a reply apart itself, so that `response_body` is its member and not the whole output.
    fn is_an_answer(&self) -> bool {
        let members = ["status_code", "response_body", "response_headers", "operation"];
        !self.output_is_reply_body && members.iter().all(|name| self.output.get(name).is_some())
    }

    /// What the first segment of a name finds, unless that is null.
    pub(crate) fn root(&self, segment: &str) -> Option<Located> {
        let fixed = match segment {
            "response_body" if self.is_an_answer() => {
                return Located::data(&self.output).map(|it| it.follow(&[segment]));
            }
            "response_body" => Located::data(&self.output).or_else(|| self.response_field("body")),
            "response_headers" => self.response_field("headers"),
            "status_code" if self.output_is_reply_body => self.response_field(segment),
            _ => None,
        };
        let may_shadow = !(self.untrusted_output && HOST_NAMES.contains(&path_root(segment)));
        let member_of = |whole: &Arc<Value>| {
            let member = step(whole, segment).filter(|member| may_shadow && whole.is_object() && !member.is_null())?;
            Some(Located { value: Shared::from(Arc::clone(whole)).part(member), role: Role::Data })
        };
        fixed
            .or_else(|| member_of(&self.output))
            .or_else(|| self.response_field(segment))
            .or_else(|| member_of(&self.response.as_ref()?.body))
            .or_else(|| Located::data(&self.output).filter(|_| segment == "value"))
    }

    fn request_field(&self, field: &str) -> Option<Located> {
        let request = self.request.as_ref()?;
        match field {
            "method" => Located::scalar(request.method.as_str()),
            "url" => Located::scalar(request.url.as_str()),
            "headers" => Located::headers(&request.headers),
            "body" => Located::data(&request.body),
            _ => None,
        }
    }

    fn response_field(&self, field: &str) -> Option<Located> {
        let response = self.response.as_ref()?;
        match field {
            "status_code" => Located::scalar(response.status_code),
            "duration_ms" => Located::scalar(response.duration_ms),
            "headers" => Located::headers(&response.headers),
            "body" => Located::data(&response.body),
            _ => None,
        }
    }
}

impl Located {
    fn data(value: &Arc<Value>) -> Option<Self> {
        (!value.is_null()).then(|| Self { value: Arc::clone(value).into(), role: Role::Data })
    }

    fn scalar(value: impl Into<Value>) -> Option<Self> {
        Self::data(&Arc::new(value.into()))
    }

    fn headers(value: &Arc<Value>) -> Option<Self> {
        Some(Self { role: Role::Headers, ..Self::data(value)? })
    }

    fn follow(self, segments: &[&str]) -> Self {
        let (found, role) = match (segments, self.role) {
            ([], _) => return self,
            ([name, rest @ ..], Role::Headers) => {
                (header(&self.value, name).and_then(|value| follow(value, rest.iter().copied())), Role::Header)
            }
            _ => (follow(&self.value, segments.iter().copied()), self.role),
        };
        Self { value: found.map(|found| self.value.part(found)).unwrap_or_default(), role }
    }
}
