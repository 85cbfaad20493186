//! Write testlab steps, wrappers, keys and report formats in Rust.
//!
//! A step is a struct of parameters, an output type and one function. Its contract is derived from those types and
//! their doc comments. Built for `wasm32-unknown-unknown` the crate is a component; built natively it runs under
//! [`testing::TestHost`].
//!
//! ```
//! use testlab_sdk::prelude::*;
//!
//! /// Asks a service whether it is up.
//! #[derive(Deserialize, JsonSchema)]
//! struct Ping {
//!     /// The address to call.
//!     url: String,
//! }
//!
//! impl Step for Ping {
//!     const ID: &str = "acme/ping";
//!     type Output = bool;
//!
//!     fn contract(contract: Contract) -> Contract {
//!         contract.needs(&[Need::Http])
//!     }
//!
//!     fn run(self) -> Result<bool> {
//!         Ok(http::Request::get(self.url).send()?.is_success())
//!     }
//! }
//!
//! testlab_sdk::export! { name: "acme", summary: "Checks of the ACME service.", steps: [Ping] }
//!
//! # fn main() {
//! let host = testlab_sdk::testing::TestHost::new().reply(http::Reply::new(204));
//! assert_eq!(host.run::<Ping>(json!({"url": "https://example.com"})), Ok(json!(true)));
//! # }
//! ```

pub mod apis;
pub mod assets;
pub mod clock;
pub mod context;
pub mod credentials;
pub mod expressions;
pub mod http;
pub mod mark;
pub mod mocks;
pub mod nested;
pub mod operator;
pub mod random;
pub mod rules;
pub mod schemas;
pub mod signatures;
pub mod state;
pub mod store;
#[cfg(not(target_arch = "wasm32"))]
pub mod testing;
pub mod trace;
pub mod variables;
pub mod wrapped;

#[doc(hidden)]
pub mod export;
#[doc(hidden)]
#[cfg(target_arch = "wasm32")]
pub mod wasm;

mod contributions;
mod json;
mod output;
mod parameters;
mod schema;
mod service;
mod step;

#[cfg(not(target_arch = "wasm32"))]
use testing::imports as host;
#[cfg(target_arch = "wasm32")]
use wasm::imports as host;

pub use contributions::{Answers, Changes, Finding, Key, Pausing, Report, Wrapper};
pub use export::Describe;
pub use json::Json;
pub use output::{Outcome, Output, ReplyBody};
pub use parameters::{Document, Headers, Seconds, Secret, Token};
pub use service::{Service, class};
pub use step::{Contract, Step};
pub use testlab_contract::{self as contract, Failure};

/// The result of a step or of a call to the host.
pub type Result<T, E = Failure> = std::result::Result<T, E>;

/// All that most extensions need.
pub mod prelude {
    pub use std::time::Duration;

    pub use indexmap::IndexMap;
    pub use schemars::JsonSchema;
    pub use serde::{Deserialize, Serialize};
    pub use serde_json::{Map, Value, json};
    pub use testlab_contract::{HandleUse, KeyPlace, Need, Origin, Phase, VariableUse, code};

    pub use crate::nested::{Late, Steps};
    pub use crate::{
        Answers, Changes, Contract, Describe, Document, Failure, Finding, Headers, Json, Key, Outcome, Pausing,
        ReplyBody, Report, Result, Seconds, Secret, Service, Step, Token, Wrapper, assets, class, clock, context,
        credentials, expressions, http, mark, mocks, nested, operator, random, state, store, trace, variables, wrapped,
    };
}
