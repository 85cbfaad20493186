//! The network against loopback servers that the tests start. A denial is checked for its code, and for the server
//! having seen nothing.

mod connections;
mod consent;
mod credentials;
mod deny;
mod grants;
mod limits;
mod requests;
mod services;
mod strict;
mod support;
mod tls;
