//! The component's own entries in the run's record. The host masks them and marks them as the component's.

use serde::Serialize;

use crate::{host, json};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Debug,
    Info,
    Warning,
    Error,
}

pub fn debug(text: &str) {
    host::log(Level::Debug, text);
}

pub fn info(text: &str) {
    host::log(Level::Info, text);
}

pub fn warning(text: &str) {
    host::log(Level::Warning, text);
}

pub fn error(text: &str) {
    host::log(Level::Error, text);
}

pub fn event(name: &str, data: &(impl Serialize + ?Sized)) {
    host::event(name, &json::encode(data));
}

/// A check that the step adds to those of the test. A hard one that did not pass fails the step.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[must_use = "a check counts only once it is recorded"]
pub struct Check {
    pub name: String,
    pub passed: bool,
    pub soft: bool,
    pub message: String,
    /// JSON text.
    pub expected: Option<String>,
    /// JSON text.
    pub actual: Option<String>,
}

impl Check {
    pub fn new(name: impl Into<String>, passed: bool) -> Self {
        Self { name: name.into(), passed, ..Self::default() }
    }

    pub fn message(self, message: impl Into<String>) -> Self {
        Self { message: message.into(), ..self }
    }

    pub fn expected(self, value: &(impl Serialize + ?Sized)) -> Self {
        Self { expected: Some(json::encode(value)), ..self }
    }

    pub fn actual(self, value: &(impl Serialize + ?Sized)) -> Self {
        Self { actual: Some(json::encode(value)), ..self }
    }

    /// A soft failure is reported and leaves the verdict alone.
    pub fn soft(self) -> Self {
        Self { soft: true, ..self }
    }

    pub fn record(self) {
        host::check(self);
    }
}
