//! Runs the binary on a TCK in a scratch folder, against loopback servers that the test starts.

mod evidence;
mod outcome;
mod project;
mod service;

pub use evidence::{EVIDENCE, Entries, SIGNER};
pub use outcome::Outcome;
pub use project::Project;
pub use service::{Reply, Service, free_port};
