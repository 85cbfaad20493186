//! What one run is waiting for: choices from a client, and calls to its mocks.

use std::sync::{Arc, Weak};

use futures::FutureExt;
use futures::future::BoxFuture;
use jiff::Timestamp;
use parking_lot::Mutex;
use testlab::events::{Selection, StepRef};
use testlab::{AwaitedCall, Operator};
use tokio::sync::oneshot;

use super::record::WaitingFor;
use crate::error::{Answer, Refusal};

/// There may be several of each, since a mock's nested steps can ask while the test is asking or waiting.
#[derive(Default)]
pub(crate) struct Prompts {
    questions: Mutex<Vec<Question>>,
    /// By step id. The step holds its call for as long as it waits.
    calls: Mutex<Vec<(String, Weak<AwaitedCall>)>>,
}

struct Question {
    step_id: String,
    option_ids: Vec<String>,
    opened_at: Timestamp,
    /// Closed once the step has stopped waiting.
    answer: oneshot::Sender<usize>,
}

impl Prompts {
    /// Answers the latest open question, or that of the step `step_id`. One that opened after `seen_at` is not meant.
    pub fn answer(&self, step_id: Option<&str>, seen_at: Option<Timestamp>, option_id: &str) -> Answer<()> {
        let mut open = self.questions.lock();
        open.retain(Question::is_open);
        if open.is_empty() {
            return Err(Self::none_open());
        }
        let asked = open.iter().rposition(|question| step_id.is_none_or(|id| id == question.step_id));
        let asked =
            asked.ok_or_else(|| Refusal::conflict("the open question is at another step; see `waiting_for`"))?;
        if seen_at.is_some_and(|time| time < open[asked].opened_at) {
            return Err(Refusal::conflict("that question has ended, and another is open; read it before you answer"));
        }
        let option = open[asked].option_ids.iter().position(|id| id == option_id);
        let option = option.ok_or_else(|| Refusal::bad_request("`value` is not the id of an offered option"))?;
        open.remove(asked).answer.send(option).map_err(|_| Self::none_open())
    }

    pub fn none_open() -> Refusal {
        Refusal::conflict("the job has no open question; wait for `step.selecting`")
    }

    /// The latest call that is awaited, or that of the step `step_id`, with its step's id.
    pub fn call(&self, step_id: Option<&str>) -> Option<(String, Arc<AwaitedCall>)> {
        let calls = self.calls.lock();
        let mut meant = calls.iter().rev().filter(|(id, _)| step_id.is_none_or(|wanted| wanted == id));
        meant.find_map(|(id, call)| Some((id.clone(), call.upgrade()?)))
    }

    /// No event tells that a nested step's time has run out.
    pub(super) fn is_open(&self, prompt: &WaitingFor) -> bool {
        match prompt.listener {
            Some(_) => self.call(Some(&prompt.step_id)).is_some(),
            None => self.questions.lock().iter().any(|it| it.step_id == prompt.step_id && it.is_open()),
        }
    }
}

impl Question {
    fn is_open(&self) -> bool {
        !self.answer.is_closed()
    }
}

impl Operator for Prompts {
    fn ask(&self, step: &StepRef, selection: &Selection) -> BoxFuture<'static, testlab::Answer> {
        let (answer, answered) = oneshot::channel();
        let option_ids = selection.options.iter().map(|option| option.id.clone()).collect();
        let mut open = self.questions.lock();
        open.retain(Question::is_open);
        open.push(Question { step_id: step.step_id().to_owned(), option_ids, opened_at: crate::now(), answer });
        let abandoned = |_| testlab::Answer::Cancel("the job has ended".to_owned());
        answered.map(move |option| option.map_or_else(abandoned, testlab::Answer::Chosen)).boxed()
    }

    fn expect(&self, step: &StepRef, call: &dyn Fn() -> AwaitedCall) -> Box<dyn Send> {
        let call = Arc::new(call());
        let mut calls = self.calls.lock();
        calls.retain(|(_, call)| call.strong_count() > 0);
        calls.push((step.step_id().to_owned(), Arc::downgrade(&call)));
        Box::new(call)
    }
}
