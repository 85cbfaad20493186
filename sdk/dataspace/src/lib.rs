//! Talks to Eclipse Dataspace connectors from a testlab step. The built-in connector, registry and notification steps
//! are written with it, and so can yours be.
//!
//! | To | Use |
//! | --- | --- |
//! | Call a management API | [`Connector`] |
//! | Read a catalog in any spelling | [`Connector::catalog`], [`catalog`], [`jsonld`] |
//! | Go from a filter to a data plane and its token | [`Flow`] |
//! | Take the same way one call at a time | [`Connector::request_contract`], [`Connector::data_address`], [`Wait`] |
//! | Judge an offer | [`policy`] |
//! | Offer something under the run's prefix | [`asset`], [`policy::PolicyConfig`], [`ContractDefinition`], [`Scope`] |
//!
//! A shipped component needs `engine.connector` under `allow.http`, and the `infrastructure.…` fields of both
//! connectors under `allow.variables`.
//!
//! ```no_run
//! use testlab_dataspace::{Connector, Counterparty, Criterion, Flow};
//! use testlab_sdk::prelude::*;
//!
//! fn asset_ids() -> Result<Vec<String>> {
//!     let catalog = Connector::engine()?.catalog(&Counterparty::sut()?, &[])?;
//!     Ok(catalog.datasets().filter_map(|dataset| dataset.asset_id()).map(str::to_owned).collect())
//! }
//!
//! fn data_plane_of(asset_id: &str) -> Result<Option<String>> {
//!     let flow = Flow::new(Connector::engine()?, Counterparty::sut()?, vec![Criterion::asset_id(asset_id)]);
//!     Ok(flow.run()?.address.endpoint().map(str::to_owned))
//! }
//! ```

#![warn(missing_docs)]

mod acquaintance;
mod agreement;
pub mod asset;
pub mod binding;
pub mod catalog;
mod connector;
mod contract_definition;
mod counterparty;
mod data_address;
pub mod dataplane;
mod discovery;
mod finder;
mod flow;
pub mod jsonld;
mod misbinding;
mod negotiation;
pub mod policy;
mod prefixes;
mod query;
mod refusal;
mod relay;
mod release;
mod rows;
mod scope;
mod transfer;
pub mod url;
mod versions;
mod wait;

pub use connector::{Collection, Connector, ConnectorChoice, management_contract};
pub use contract_definition::ContractDefinition;
pub use counterparty::{Counterparty, CounterpartyChoice};
pub use data_address::{Access, DataAddress, EdrEntry};
pub use discovery::Discovery;
pub use finder::Finder;
pub use flow::{Flow, Transfer};
pub use negotiation::Negotiation;
pub use query::{Criterion, Order, filter_spec};
pub use refusal::{Answer, Refusal, json_or_text};
pub use release::Release;
pub use scope::Scope;
pub use transfer::TransferProcess;
pub use versions::Versions;
pub use wait::{Progress, Wait};
