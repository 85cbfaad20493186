//! The outline of a plan: its tests, steps and checkpoints, without their parameters.
//!
//! The compiler writes these descriptions and events carry them, so neither crate needs the other.

mod checkpoint;
mod keys;
mod origin;
mod test;

pub use checkpoint::CheckpointEntry;
pub use keys::{Keys, inherited_keys, requirements};
pub use origin::{Location, Provenance, Signer};
pub use test::{StepRef, TestInfo};
