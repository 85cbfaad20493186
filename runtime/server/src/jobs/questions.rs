//! The choices of one run that wait for a client.

use futures::FutureExt;
use futures::future::BoxFuture;
use parking_lot::Mutex;
use testlab::Operator;
use testlab::events::{Selection, StepRef};
use tokio::sync::oneshot;

use crate::error::{Answer, Refusal};

/// The open questions. There may be several, since a mock's nested steps can ask while the test is asking.
#[derive(Default)]
pub(crate) struct Questions(Mutex<Vec<Question>>);

struct Question {
    step_id: String,
    option_ids: Vec<String>,
    /// Closed once the step has stopped waiting.
    answer: oneshot::Sender<usize>,
}

impl Questions {
    /// Answers the latest open question, or that of the step `step_id`.
    pub fn answer(&self, step_id: Option<&str>, option_id: &str) -> Answer<()> {
        let mut open = self.0.lock();
        open.retain(Question::is_open);
        if open.is_empty() {
            return Err(Self::none_open());
        }
        let asked = open.iter().rposition(|question| step_id.is_none_or(|id| id == question.step_id));
        let asked =
            asked.ok_or_else(|| Refusal::conflict("the open question is at another step; see `waiting_for`"))?;
        let option = open[asked].option_ids.iter().position(|id| id == option_id);
        let option = option.ok_or_else(|| Refusal::bad_request("`value` is not the id of an offered option"))?;
        open.remove(asked).answer.send(option).map_err(|_| Self::none_open())
    }

    pub fn none_open() -> Refusal {
        Refusal::conflict("the job has no open question; wait for `step.selecting`")
    }
}

impl Question {
    fn is_open(&self) -> bool {
        !self.answer.is_closed()
    }
}

impl Operator for Questions {
    fn ask(&self, step: &StepRef, selection: &Selection) -> BoxFuture<'static, testlab::Answer> {
        let (answer, answered) = oneshot::channel();
        let option_ids = selection.options.iter().map(|option| option.id.clone()).collect();
        let mut open = self.0.lock();
        open.retain(Question::is_open);
        open.push(Question { step_id: step.step_id().to_owned(), option_ids, answer });
        let abandoned = |_| testlab::Answer::Cancel("the job has ended".to_owned());
        answered.map(move |option| option.map_or_else(abandoned, testlab::Answer::Chosen)).boxed()
    }
}
