//! The mock server, called over loopback.

mod answers;
mod routing;
mod serving;
mod support;
mod waits;
