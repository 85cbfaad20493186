//! Loads WebAssembly components and runs them within limits.
//!
//! The sandbox knows the WIT package and nothing of plans or networks: whatever a guest asks for goes to the [`Host`]
//! of its [`Invocation`], if the invocation's [`Rights`] allow it.
//!
//! - Each invocation has a fresh store, and dropping its future cancels it.
//! - The first denial or exceeded limit is the invocation's result, whatever the guest does about it.
//! - Native code comes only from this program's own compiler, directly or through a cache that nobody else can write.

mod ambient;
mod binary;
mod blame;
mod cache;
mod calls;
mod compile;
mod component;
mod data;
mod engine;
mod gatekeeper;
mod host;
mod invoke;
mod json;
mod memory;
mod meter;
mod rights;
mod sandbox;
mod v1;
mod wasi;

pub use ambient::{Ambient, Machine, Timer};
pub use async_trait::async_trait;
pub use binary::{digest, imports};
pub use cache::default_cache_dir;
pub use compile::{CompileHelper, compile_helper_main};
pub use component::{Component, Source, Trust};
pub use data::*;
pub use host::Host;
pub use invoke::Invocation;
pub use rights::Rights;
pub use sandbox::{Config, Sandbox};
