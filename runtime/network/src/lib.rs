//! The one way out. Every request of a run, whoever makes it, passes [`Network::send`].
//!
//! `policy` decides who may reach what, `vault` turns handles into credentials, `send` takes a request through both,
//! hop by hop, and `transport` owns the connections and checks the addresses that they go to.

mod config;
mod message;
mod network;
mod origin;
mod policy;
mod send;
mod transport;
mod vault;

pub use config::{Auth, Config, OwnMocks, Service, Variable};
pub use message::{Exchange, Headers, Recorder, Reply, Request, decode_body, decode_sent_body};
pub use network::Network;
pub use origin::{OriginPattern, is_same_listener};
pub use policy::{Access, Approval, Caller, Consent, Fence, Grant, Source, Target};
pub use send::{Cookies, Misbinding, Sender, climbs};
pub use testlab_settings::NetworkMode as Mode;
pub use transport::{Script, Transport};
pub use vault::{Credential, Vault};
