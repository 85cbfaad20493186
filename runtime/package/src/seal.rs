//! What the checksum and the two kinds of signature cover.

use blake2b_simd::{Hash, Params, State};

use crate::entries::{Entries, MANIFEST, SIGNATURE, required};
use crate::{Error, Result};

const BLANK_CHECKSUM: &str = "''";
const ENCRYPTED_DOMAIN: &[u8] = b"tractusx-testlab/tck-signature/v1\0";
const READABLE_DOMAIN: &[u8] = b"testlab/tck-readable-signature/v1\0";

/// The BLAKE2b-256 digest of a component, as 64 hex digits.
pub fn digest(bytes: &[u8]) -> String {
    hash(bytes).to_hex().to_string()
}

fn hasher() -> State {
    Params::new().hash_length(32).to_state()
}

fn hash(bytes: &[u8]) -> Hash {
    hasher().update(bytes).finalize()
}

/// A readable package as it is hashed: the manifest with a blank checksum, and the digests of the other entries.
pub struct Seal<'a> {
    blank_manifest: String,
    digests: Vec<(&'a str, Hash)>,
}

impl<'a> Seal<'a> {
    pub fn new(blank_manifest: &str, entries: &'a Entries) -> Self {
        let others = entries.iter().filter(|(name, _)| *name != MANIFEST);
        let digests = others.map(|(name, content)| (name.as_str(), hash(content))).collect();
        Self { blank_manifest: blank_manifest.to_owned(), digests }
    }

    /// The seal of `entries`, if it gives the `checksum` that their manifest states.
    pub fn verified(entries: &'a Entries, checksum: &str) -> Result<Self> {
        let manifest = str::from_utf8(required(entries, MANIFEST)?).map_err(|_| Error::Checksum)?;
        let seal = Self::new(&replace_checksum(manifest, checksum, BLANK_CHECKSUM), entries);
        if seal.checksum() == checksum { Ok(seal) } else { Err(Error::Checksum) }
    }

    pub fn checksum(&self) -> String {
        let mut state = hasher();
        state.update(self.blank_manifest.as_bytes());
        for (name, digest) in &self.digests {
            state.update(name.as_bytes()).update(digest.as_bytes());
        }
        format!("blake2b:{}", state.finalize().to_hex())
    }

    /// The manifest as it is stored.
    pub fn manifest(&self) -> String {
        replace_checksum(&self.blank_manifest, BLANK_CHECKSUM, &self.checksum())
    }

    /// What the signature of a readable package covers: everything except the checksum and the signature itself. The
    /// checksum is left out because it covers the signature, which is an entry like any other.
    pub fn signed_message(&self) -> Vec<u8> {
        let mut message = [READABLE_DOMAIN, &with_length(self.blank_manifest.as_bytes())].concat();
        for (name, digest) in self.digests.iter().filter(|(name, _)| *name != SIGNATURE) {
            message.extend(with_length(name.as_bytes()));
            message.extend(digest.as_bytes());
        }
        message
    }
}

/// What the signature of an encrypted package covers: both entries as they are stored.
pub fn encrypted_message(manifest: &[u8], payload: &[u8]) -> Vec<u8> {
    [ENCRYPTED_DOMAIN, &with_length(manifest), payload].concat()
}

fn with_length(bytes: &[u8]) -> Vec<u8> {
    [&(bytes.len() as u64).to_be_bytes(), bytes].concat()
}

fn replace_checksum(manifest: &str, old: &str, new: &str) -> String {
    manifest.replacen(&format!("\n  checksum: {old}\n"), &format!("\n  checksum: {new}\n"), 1)
}
