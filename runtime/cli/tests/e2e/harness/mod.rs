//! Runs the binary on a TCK in a scratch folder, against loopback servers that the test starts.

mod outcome;
mod project;
mod service;

pub use outcome::Outcome;
pub use project::{Project, Running};
pub use service::{Received, Reply, Service};
