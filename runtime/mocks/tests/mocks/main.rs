//! The mock server, called over loopback.

mod answers;
mod bodies;
mod routing;
mod serving;
mod support;
mod waits;
