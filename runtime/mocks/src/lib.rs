//! The mock server: what a system under test calls back, and the waits for those calls.
//!
//! One [`MockHub`] serves every run of a process. Each run has a [`RunMocks`], whose routes end with it.

mod body;
mod call;
mod hub;
mod listener;
mod log;
mod reply;
mod route;
mod run;
mod server;
mod template;
mod wait;

pub use call::InboundCall;
pub use hub::MockHub;
pub use listener::Arrival;
pub use log::LoggedCall;
pub use reply::MockReply;
pub use route::{Address, Answer, Responder, Route};
pub use run::RunMocks;
pub use server::{Listeners, Server};
pub use wait::Wait;
