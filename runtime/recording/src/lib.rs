//! The one seam between a run and the world.
//!
//! All that a run learns from outside, such as a reply, the time or an operator's choice, it learns through a
//! [`Strand`]. A live strand only passes it on. A recording one also writes it down as a [`Fact`], and a replaying one
//! gives that fact in its place. `docs/evidence-format.md` specifies the recording.

mod ambient;
mod cut;
mod fact;
mod observe;
mod recording;
mod replay;
mod spool;
mod strand;
mod world;

pub use cut::Execution;
pub use fact::{
    Arrival, Body, Call, Chosen, Entry, Exchange, Fact, Json, LoggedCall, Pairs, Reply, Request, Signature, Stop,
    Waited,
};
pub use recording::Recording;
pub use replay::{Answerer, Notes, Replay, Served, Variation};
pub use spool::Spool;
pub use strand::Strand;
pub use world::World;
