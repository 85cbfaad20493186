//! What a stranger's TCK can and cannot do, in pairs of a call that is allowed and its twin that is not.
//!
//! Every address here is that of a listener which the test started. The guest is `tests/guests/probe`.

mod connectors;
mod consent;
mod credentials;
mod evidence;
mod faults;
mod frozen;
mod http;
mod kit;
mod limits;
mod plugins;
mod record;
mod relays;
mod variables;
mod wrappers;
