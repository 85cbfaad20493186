//! What a test tells the host beforehand.

use std::cell::RefCell;
use std::rc::Rc;

use serde::Serialize;
use serde_json::Value;
use testlab_contract::{CheckMode, Phase};

use super::{TestHost, World};
use crate::apis::Operation;
use crate::http::{Reply, Request};
use crate::mocks::InboundCall;
use crate::schemas::{Schema, Verdict};
use crate::wrapped::StepResult;
use crate::{Failure, Result, json};

impl TestHost {
    fn told<T>(self, change: impl FnOnce(&mut World) -> T) -> Self {
        change(&mut self.0.borrow_mut());
        self
    }

    /// Steps run in `execution` unless this says otherwise.
    pub fn phase(self, phase: Phase) -> Self {
        self.told(|world| world.phase = Some(phase))
    }

    /// Steps run by loose rules unless this says otherwise.
    pub fn check_mode(self, mode: CheckMode) -> Self {
        self.told(|world| world.check_mode = mode)
    }

    /// Acts as if the test had written a check of the status on each step.
    pub fn checking_status(self) -> Self {
        self.told(|world| world.status_is_checked = true)
    }

    /// Plays [`signatures::verify`](crate::signatures::verify).
    pub fn on_verify(self, verify: impl FnMut(&str, &Value, &[u8], &[u8]) -> Result<bool> + 'static) -> Self {
        self.told(|world| world.on_verify = Some(Rc::new(RefCell::new(verify))))
    }

    /// Plays [`schemas::validate`](crate::schemas::validate).
    pub fn on_validate(self, validate: impl FnMut(Schema<'_>, &Value) -> Result<Verdict> + 'static) -> Self {
        self.told(|world| world.on_validate = Some(Rc::new(RefCell::new(validate))))
    }

    /// Declares an API, which a step is given as `{"api_document": {"id": ID}}`. Its examples are null.
    pub fn api(self, id: &str, operations: &[Operation]) -> Self {
        self.told(|world| world.apis.insert(id.to_owned(), json::encode(operations)))
    }

    /// Sets a variable, under the name by which the step reads it.
    pub fn variable(self, name: &str, value: impl Serialize) -> Self {
        self.told(|world| world.variables.insert(name.to_owned(), json::encode(&value)))
    }

    /// Sets what a late parameter resolves to.
    pub fn late(self, parameter: &str, value: impl Serialize) -> Self {
        self.told(|world| world.late.insert(parameter.to_owned(), json::encode(&value)))
    }

    pub fn schema(self, id: &str, file: impl Into<Vec<u8>>) -> Self {
        self.told(|world| world.schemas.insert(id.to_owned(), file.into()))
    }

    pub fn testdata(self, id: &str, file: impl Into<Vec<u8>>) -> Self {
        self.told(|world| world.testdata.insert(id.to_owned(), file.into()))
    }

    /// Queues the reply to a request.
    pub fn reply(self, reply: Reply) -> Self {
        self.told(|world| world.queued_replies.push_back(Ok(reply)))
    }

    /// Queues a request's failure.
    pub fn fail(self, failure: Failure) -> Self {
        self.told(|world| world.queued_replies.push_back(Err(failure)))
    }

    /// Queues a call to a mock. With none, a wait times out.
    pub fn inbound(self, call: InboundCall) -> Self {
        self.told(|world| world.queued_calls.push_back(call))
    }

    /// Queues the operator's answer, as a position from 0. With none, a question times out.
    pub fn choice(self, position: usize) -> Self {
        self.told(|world| world.queued_choices.push_back(position))
    }

    /// Answers requests once the queue is empty.
    pub fn on_request(self, answer: impl FnMut(&Request) -> Result<Reply> + 'static) -> Self {
        self.told(|world| world.on_request = Some(Rc::new(RefCell::new(answer))))
    }

    /// Plays the nested steps, given the parameter, the step's position in it, and `each.item`.
    pub fn on_nested(self, run: impl FnMut(&str, u32, Option<Value>) -> Result<Value> + 'static) -> Self {
        self.told(|world| world.on_nested = Some(Rc::new(RefCell::new(run))))
    }

    /// Plays the step inside a wrapper. The clock moves on by the result's duration.
    pub fn on_proceed(self, run: impl FnMut() -> Result<StepResult> + 'static) -> Self {
        self.told(|world| world.on_proceed = Some(Rc::new(RefCell::new(run))))
    }

    /// Plays [`expressions::holds`](crate::expressions::holds).
    pub fn on_holds(self, holds: impl FnMut(&Value, Option<&str>, &str, &Value) -> Result<bool> + 'static) -> Self {
        self.told(|world| world.on_holds = Some(Rc::new(RefCell::new(holds))))
    }

    /// Plays [`expressions::extract`](crate::expressions::extract).
    pub fn on_extract(self, extract: impl FnMut(&Value, &str) -> Result<Value> + 'static) -> Self {
        self.told(|world| world.on_extract = Some(Rc::new(RefCell::new(extract))))
    }
}
