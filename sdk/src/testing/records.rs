//! What a test asks the host afterwards. Lists are in order, and cover every step that the host ran.

use std::time::Duration;

use serde_json::Value;

use super::{Sealed, TestHost};
use crate::http::Request;
use crate::mocks::{ExpectedCall, Route};
use crate::operator::Question;
use crate::trace::{Check, Level};

macro_rules! records {
    ($($(#[$doc:meta])* $name:ident: $kind:ty,)*) => {$(
        $(#[$doc])*
        pub fn $name(&self) -> $kind {
            Clone::clone(&self.0.borrow().$name)
        }
    )*};
}

impl TestHost {
    records! {
        requests: Vec<Request>,
        routes: Vec<Route>,
        waits: Vec<ExpectedCall>,
        questions: Vec<Question>,
        logs: Vec<(Level, String)>,
        events: Vec<(String, Value)>,
        checks: Vec<Check>,
        doubts: Vec<String>,
        sealed: Vec<Sealed>,
        /// The URLs that were declared as data planes.
        dataplanes: Vec<String>,
        /// The URLs that were to be handed to a connector.
        relays: Vec<String>,
        /// How often a wrapper ran its step.
        proceeds: usize,
        /// How far the clock has moved.
        elapsed: Duration,
    }

    /// The call that the last step's outcome named.
    pub fn call(&self) -> Option<u32> {
        self.0.borrow().outcome_call
    }

    /// The status that the last step's outcome gave.
    pub fn status(&self) -> Option<u16> {
        self.0.borrow().outcome_status
    }

    /// The value of a variable.
    pub fn stored(&self, name: &str) -> Option<Value> {
        serde_json::from_str(self.0.borrow().variables.get(name)?).ok()
    }
}
