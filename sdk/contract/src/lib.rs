//! What a component's `describe` export says, and the few types that guests and the host share.
//!
//! The JSON form of [`Extension`] is part of the WIT package's contract: fields are only ever added, with defaults.

pub mod annotation;
pub mod api;
mod check_mode;
mod extension;
mod failure;
pub mod foreign_json;
pub mod json_size;
mod limits;
mod mock_role;
pub mod secret_names;
mod step;

pub use check_mode::CheckMode;
pub use extension::{Extension, Key, KeyPlace, KeyRole, ReportFormat, Wrapper};
pub use failure::{Failure, Origin, code};
pub use limits::Limits;
pub use mock_role::MockRole;
pub use step::{
    Caution, Checkpoint, CheckpointKind, Direction, HandleUse, Need, Nesting, Parameter, Phase, ServiceClass, Step,
    VariableUse, Via,
};

/// Starts the text that stands for a credential. Thirty-two random hex digits follow.
pub const HANDLE_PREFIX: &str = "testlab-handle:";

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
