//! Whose signature counts.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use crate::keys::{PublicKey, VerifyingKey};
use crate::{Access, Error, Result, Signer};

/// A compiler's key that the operator trusts.
pub struct TrustedKey {
    key: VerifyingKey,
    path: PathBuf,
}

/// What the trust store calls the signer with this fingerprint: the name of its key's file, without `.pub`.
pub fn signer_name(trust_store: &Path, fingerprint: &str) -> Option<String> {
    let trusted = TrustedKey::in_store(trust_store, fingerprint).ok()??;
    Some(trusted.path.file_stem()?.to_string_lossy().into_owned())
}

impl TrustedKey {
    /// The key that the operator named, else the one in the trust store whose fingerprint the package `claims`.
    pub fn find(access: &Access, claims: &str) -> Result<Option<Self>> {
        match (&access.compiler_pub, &access.trust_store) {
            (Some(path), _) => Self::load(path.clone()).map(Some),
            (None, Some(folder)) => Self::in_store(folder, claims),
            (None, None) => Ok(None),
        }
    }

    fn load(path: PathBuf) -> Result<Self> {
        Ok(Self { key: VerifyingKey::load(&path)?, path })
    }

    fn in_store(folder: &Path, fingerprint: &str) -> Result<Option<Self>> {
        let files = match fs::read_dir(folder) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(None),
            files => files.map_err(Error::io("read the trust store", folder))?,
        };
        // A file that holds no signing key vouches for nothing, and must not lock out the others.
        Ok(files
            .filter_map(|file| Some(file.ok()?.path()))
            .filter(|path| path.extension().is_some_and(|suffix| suffix == "pub") && path.is_file())
            .filter_map(|path| Self::load(path).ok())
            .find(|trusted| trusted.key.fingerprint().is_ok_and(|found| found == fingerprint)))
    }

    pub fn verify(self, message: &[u8], signature: &[u8]) -> Result<Signer> {
        if !self.key.signed(message, signature) {
            return Err(Error::Signature(self.path));
        }
        Ok(Signer { fingerprint: self.key.fingerprint()?, verified: true })
    }
}
