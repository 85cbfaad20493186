//! The one serialized form of a record.
//!
//! The trace and the server's stream are projections of it: each leaves out some members and renames others, and
//! passes the rest on. A member that does not apply is null, never absent.

mod calls;
mod json;
mod run;
mod step;

pub use self::json::{Defer, Json, Object};
pub use self::run::{identity, run_result};
#[doc(inline)]
pub use crate::form_object as object;
use crate::{Entry, Record, Verdict};

pub struct Form<'a> {
    pub kind: Kind,
    /// The identity and attempt number of the record's step, if it has one.
    pub step: Option<Object<'a>>,
    pub data: Object<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    RunStarted,
    CheckpointsPlanned,
    CheckpointUpdated,
    TestStarted,
    StepStarted,
    Call,
    Denied,
    Listening,
    Waiting,
    Suspended,
    Received,
    Selecting,
    Selected,
    Log,
    Custom,
    StepFinished(Verdict),
    TestFinished(Verdict),
    Paused,
    Resumed,
    Held,
    Restored,
    Cancelling,
    RunFinished,
}

impl<'a> Form<'a> {
    /// The form of its entry, with the run's identity if that is the run's start.
    pub fn of_record(record: &'a Record) -> Self {
        let form = Self::of(&record.entry);
        match &record.identity {
            Some(identity) => Self { data: form.data.followed_by(run::identity(identity)), ..form },
            None => form,
        }
    }

    pub fn of(entry: &'a Entry) -> Self {
        let (at, (kind, data)) = match entry {
            Entry::RunStarted(info) => (None, (Kind::RunStarted, run::run_started(info))),
            Entry::CheckpointsPlanned(plan) => {
                (None, (Kind::CheckpointsPlanned, object!["checkpoints": Json::of(plan)]))
            }
            Entry::CheckpointUpdated(update) => (None, (Kind::CheckpointUpdated, run::checkpoint_updated(update))),
            Entry::TestStarted(test) => (None, (Kind::TestStarted, run::test_started(test))),
            Entry::StepStarted { at, inputs } => {
                (Some(at), (Kind::StepStarted, step::started(&at.step, inputs.as_deref())))
            }
            Entry::Activity { at, activity } => (Some(at), step::activity(activity)),
            Entry::StepFinished { at, result } => {
                (Some(at), (Kind::StepFinished(result.verdict), step::result(result)))
            }
            Entry::TestFinished(result) => (None, (Kind::TestFinished(result.verdict), run::test_result(result))),
            Entry::Control { control, occurrence } => (None, run::control(control, *occurrence)),
            Entry::RunFinished(result) => (None, (Kind::RunFinished, run_result(result))),
        };
        Self { kind, step: at.map(step::context), data }
    }
}
