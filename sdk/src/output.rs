use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use crate::http::Reply;
use crate::json;

/// What a step may give: any type that is `Serialize` and `JsonSchema`, an [`Outcome`], or a [`ReplyBody`].
pub trait Output {
    /// The type whose schema describes the output.
    type Value: JsonSchema;

    const IS_REPLY_BODY: bool = false;

    /// The output as JSON text; `None` for a reply's body.
    fn encode(self) -> Outcome<Option<String>>;
}

impl<T: Serialize + JsonSchema> Output for T {
    type Value = T;

    fn encode(self) -> Outcome<Option<String>> {
        Outcome::new(Some(json::encode(&self)))
    }
}

/// An output, with the call that checks see as `request` and `response`. By default that is the step's last call.
#[derive(Debug)]
pub struct Outcome<T> {
    pub value: T,
    pub call: Option<u32>,
    pub status: Option<u16>,
}

impl<T> Outcome<T> {
    pub fn new(value: T) -> Self {
        Self { value, call: None, status: None }
    }

    /// Takes the number in [`Reply::call`].
    pub fn call(self, call: u32) -> Self {
        Self { call: Some(call), ..self }
    }

    /// Replaces the call's `status_code`. The host ignores it unless the component is built in.
    pub fn status(self, status: u16) -> Self {
        Self { status: Some(status), ..self }
    }
}

impl<T: Output> Output for Outcome<T> {
    type Value = T::Value;

    const IS_REPLY_BODY: bool = T::IS_REPLY_BODY;

    fn encode(self) -> Outcome<Option<String>> {
        let inner = self.value.encode();
        Outcome { value: inner.value, call: self.call.or(inner.call), status: self.status.or(inner.status) }
    }
}

/// The body of a reply, which the host decodes. After [`Request::discard_body`](crate::http::Request::discard_body)
/// it never enters the component.
#[derive(Debug)]
pub struct ReplyBody {
    call: u32,
}

impl ReplyBody {
    pub fn of(reply: &Reply) -> Self {
        Self { call: reply.call }
    }
}

impl Output for ReplyBody {
    type Value = Value;

    const IS_REPLY_BODY: bool = true;

    fn encode(self) -> Outcome<Option<String>> {
        Outcome::new(None).call(self.call)
    }
}
