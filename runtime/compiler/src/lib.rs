//! Turns a TCK's files into a [`Plan`], or into diagnostics. It does no I/O and knows no step by name.
//!
//! There are three stages, because the contracts of a TCK's own components come from the sandbox:
//!
//! 1. [`read_manifest`] says which components and extensions the TCK names.
//! 2. The caller puts their contracts, and the built-in ones, in a [`Catalog`].
//! 3. [`compile`] reads the tests and reports every fault at once.

mod catalog;
mod compile;
mod diagnostic;
mod export;
mod files;
mod independence;
mod keys;
mod manifest;
pub mod plan;
mod posted;
mod read_ahead;
mod references;
mod shape;
mod steps;
mod test_file;

pub use catalog::{Catalog, Entry, Source, validate_contract};
pub use compile::{Options, Rigor, compile};
pub use diagnostic::{Diagnostic, Severity, render};
pub use export::{StepReference, editor_schemas};
pub use files::Sources;
pub use keys::{KeyChecker, KeyFinding, WrittenKey};
pub use manifest::{Manifest, read_manifest};
pub use plan::Plan;
pub use posted::{PostedError, check_posted, plan_posted, plan_step};
