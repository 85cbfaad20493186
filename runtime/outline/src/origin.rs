//! Where a TCK, and each part of it, comes from.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Provenance {
    /// SHA-256, in hex, over the TCK's own files. `None` for what could not be packaged, such as a lone test.
    pub digest: Option<String>,
    pub signer: Option<Signer>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Signer {
    pub fingerprint: String,
    /// A trusted key verified the signature. Otherwise the fingerprint is only the package's claim.
    pub verified: bool,
}

/// Where a step or a check is written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    /// From the TCK's root.
    pub file: Arc<str>,
    pub line: usize,
    /// That line, for the console. Only a failure or a doubt has it, and never one of an encrypted TCK.
    pub quote: Option<String>,
}

impl fmt::Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}", self.file, self.line)
    }
}
