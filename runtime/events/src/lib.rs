//! The typed, masked record of a run.
//!
//! The player gives [`Event`]s to a [`Recorder`], which masks them, follows the checkpoints, builds the results and
//! hands [`Record`]s to its [`Listener`]s. No listener ever sees an unmasked value. Those that write JSON take it
//! from the module `form`.

mod activity;
mod api_coverage;
mod caveat;
mod check;
mod checkpoint;
mod event;
// Public for the trace and the server, and no part of the library's promised API.
#[doc(hidden)]
pub mod form;
mod record;
mod recorder;
mod remark;
mod result;
mod subject;

pub use activity::{
    Activity, Choice, Endpoint, Exchange, Fields, InboundCall, Level, Presentation, Request, Response, Selection,
    fields,
};
pub use api_coverage::{ApiCoverage, OperationCoverage};
pub use caveat::{Caveat, CaveatKind, Coverage, Criterion};
pub use check::{AssertionSummary, CallRef, Check, JudgedReply, Round, Severity};
pub use checkpoint::{CheckpointState, CheckpointStatus, CheckpointTag, CheckpointUpdate};
pub use event::{Changes, Control, Event, RunEnd, StepOutcome, TestEnd};
pub use record::{Entry, Listener, Record, StepContext};
pub use recorder::{BODY_CHARS, Recorder, cut};
pub use remark::{Doubt, Remark};
pub use result::{
    KEPT_EXCHANGES, RunResult, Span, StepResult, TEST_CANCELLED, TestResult, Verdict, WRONG_SETTING, clears_the_system,
};
pub use subject::{Component, ComponentSource, Identity, RunInfo};
pub use testlab_outline::{
    CheckpointEntry, Keys, Location, Provenance, Signer, StepRef, TestInfo, inherited_keys, requirements,
};
