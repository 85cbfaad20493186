//! Runs a plan: its phases, the store, mocks and choices. Everything that happens is emitted as a typed event.
//!
//! The player knows contracts and imports, and no step by name.

mod added_checks;
mod apis;
mod blame;
mod calls;
mod checks;
mod control;
mod coverage;
mod expansions;
mod extensions;
mod faults;
mod frame;
mod gathered;
mod hold;
mod host;
mod identity;
mod inputs;
mod invoke;
mod lane;
mod off_runtime;
mod operator;
mod order;
mod output;
mod overrides;
mod parameters;
mod participant;
mod phases;
mod places;
mod prepare;
mod presence;
mod remote;
mod reporting;
mod run;
mod selection;
mod services;
mod session;
mod signatures;
mod step;

pub use control::Controller;
pub use extensions::{Extension, Program};
pub use faults::{InputFault, input_faults};
pub use operator::{Answer, AwaitedCall, NoOperator, Operator, WrittenCheck};
pub use participant::Participant;
#[doc(hidden)]
pub use places::ExecutionSteps;
pub use presence::Presence;
pub use reporting::render_report;
pub use run::{Approval, Platform, Run, RunOptions, SharedMocks};
pub use session::Session;

/// Why a run does not start. The text names the cause and the remedy.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Refusal(pub String);

impl From<testlab_contract::Failure> for Refusal {
    fn from(failure: testlab_contract::Failure) -> Self {
        Self(failure.message)
    }
}

impl From<testlab_settings::Error> for Refusal {
    fn from(error: testlab_settings::Error) -> Self {
        Self(error.to_string())
    }
}
