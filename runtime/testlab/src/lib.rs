//! Loads and runs dataspace conformance test kits (TCKs), with every step in a WebAssembly sandbox.
//!
//! A [`Lab`] loads a [`Tck`] from a manifest or a package. A TCK lists its inputs and prepares a [`Run`], which tells
//! what an operator should approve, streams typed and masked events while it plays, and returns the result.
//!
//! ```no_run
//! use testlab::{Lab, LoadOptions, RunOptions, settings::Settings};
//!
//! # async fn example() -> Result<(), testlab::Error> {
//! let lab = Lab::new(Settings::default())?;
//! let tck = lab.load("parts.tck".as_ref(), &LoadOptions::default())?;
//!
//! let mut options = RunOptions::default();
//! options.inputs.insert("base_url".into(), "http://localhost:8080".into());
//! let result = tck.prepare(options)?.play(Vec::new()).await;
//! println!("{}", result.verdict.as_str());
//! # Ok(())
//! # }
//! ```
//!
//! The example `run_package` also lists the inputs and follows the events. A run can also leave
//! [`evidence`], from which anyone can compute its verdict again.
//!
//! # Panics
//!
//! Build with `panic = "unwind"`, which is Rust's default. The regex and schema libraries cannot be told to stop, so a
//! check that passes its limits, or that needs a remote schema, unwinds out of them. With `panic = "abort"` that would
//! end the process, and the compiler warns of it wherever [`Lab`] is used.

#![cfg_attr(panic = "abort", allow(deprecated))]

mod batched;
mod error;
pub mod evidence;
mod extensions;
mod folder;
mod lab;
mod load;
mod plugins;
mod reports;
mod stream;
mod tck;
pub mod upkeep;

pub use batched::batched;
pub use error::Error;
pub use lab::Lab;
pub use load::LoadOptions;
pub use plugins::Plugin;
pub use reports::Reporter;
pub use stream::event_stream;
pub use tck::Tck;
pub use testlab_player::{
    Answer, Approval, AwaitedCall, Controller, InputFault, Operator, Participant, Refusal, Run, RunOptions, Session,
    SharedMocks, WrittenCheck,
};
pub use {
    testlab_compiler as compiler, testlab_contract as contract, testlab_events as events, testlab_mask as mask,
    testlab_mocks as mocks, testlab_package as package, testlab_report as report, testlab_sandbox as sandbox,
    testlab_settings as settings,
};
