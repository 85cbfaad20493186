//! JSON Schema, which the host applies as `validate/schema` does.

use serde::Serialize;
use serde_json::Value;

use crate::apis::Api;
use crate::{Result, host, json, rules};

#[derive(Clone, Copy, Debug)]
pub enum Schema<'a> {
    Inline(&'a Value),
    /// A JSON pointer into the API's file, such as [`Content::schema`](crate::apis::Content::schema).
    OfApi(&'a Api, &'a str),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Violation {
    /// Where it is in the subject.
    pub pointer: String,
    pub keyword: String,
    /// Where the keyword is in the schema or in the API's file.
    pub schema_location: String,
    /// It quotes no value.
    pub message: String,
    /// For a built-in step the start of the value, masked, and for any other its type.
    pub received: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Verdict {
    /// The first fifty.
    pub violations: Vec<Violation>,
    pub total: u32,
}

/// Only exact rules apply `format`.
pub fn validate(schema: Schema<'_>, subject: &(impl Serialize + ?Sized)) -> Result<Verdict> {
    host::validate(schema, &json::encode(subject), rules::mode().enforces_exact())
}
