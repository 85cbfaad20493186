//! The HTTP API, durable jobs and the web page.
//!
//! `routes` turns requests into calls of `packages` and `jobs`, which keep their records in `store`. `access` decides
//! who may make them. A request that matches no route goes to the mocks. `embedded` offers one job, in the same
//! shapes, to the process that started this one.

mod access;
mod embedded;
mod error;
mod jobs;
mod metrics;
mod packages;
mod routes;
mod server;
mod spool;
mod store;
mod users;
mod workers;

use std::fs::DirBuilder;
use std::io;
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;

use jiff::Timestamp;
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};

#[doc(hidden)]
pub use embedded::serve_embedded;
pub use error::Error;
pub use server::Server;
pub use users::{User, Users};

/// The current time, cut to microseconds like the times in a run's records.
fn now() -> Timestamp {
    Timestamp::from_microsecond(Timestamp::now().as_microsecond()).unwrap_or_default()
}

fn random_hex<const BYTES: usize>() -> Result<String, Error> {
    let mut bytes = [0; BYTES];
    getrandom::fill(&mut bytes).map_err(|cause| Error(format!("the system gives no random numbers: {cause}")))?;
    Ok(hex::encode(bytes))
}

fn json_text(value: &impl Serialize) -> Box<RawValue> {
    to_raw_value(value).expect("every map in the API's types has text for its keys")
}

fn create_private_folder(folder: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)
}

/// Logs a failure unless the file is gone already, as the operator may have moved it away.
fn remove_file(file: &Path) {
    if let Some(error) = std::fs::remove_file(file).err().filter(|error| error.kind() != io::ErrorKind::NotFound) {
        tracing::warn!(?file, %error, "cannot remove a file that is no longer needed");
    }
}
