//! Key files: PKCS#8 and SubjectPublicKeyInfo in PEM, and fingerprints.

use std::path::{Path, PathBuf};

use aws_lc_rs::digest::{SHA256, digest};
use pkcs8::{Document, LineEnding, SecretDocument};
use zeroize::Zeroizing;

use crate::disk::{self, Readers};
use crate::{Error, Result};

const PRIVATE_LABEL: &str = "PRIVATE KEY";
const PUBLIC_LABEL: &str = "PUBLIC KEY";
/// Several times the size of the largest key. A longer file is truncated, and then fails to parse as PEM.
const FILE_BYTES: usize = 32 << 10;

pub trait PublicKey: Sized {
    /// What a file must hold, for messages.
    const EXPECTED: &str;

    fn from_der(der: &[u8]) -> Option<Self>;
    fn to_der(&self) -> Result<Document>;

    fn load(path: &Path) -> Result<Self> {
        load(path, PUBLIC_LABEL, Self::EXPECTED, Self::from_der)
    }

    fn to_pem(&self) -> Result<String> {
        self.to_der()?.to_pem(PUBLIC_LABEL, LineEnding::LF).map_err(Error::crypto)
    }

    /// The SHA-256 of the key's PEM. The key is encoded afresh, so a file's line endings do not change the result.
    fn fingerprint(&self) -> Result<String> {
        Ok(hex::encode(digest(&SHA256, self.to_pem()?.as_bytes())))
    }
}

pub trait PrivateKey: Sized {
    type Public: PublicKey;
    /// The name of the pair's two files, without the suffix.
    const STEM: &str;
    /// What a file must hold, for messages.
    const EXPECTED: &str;

    fn from_der(der: &[u8]) -> Option<Self>;
    fn to_der(&self) -> Result<SecretDocument>;
    fn public(&self) -> Self::Public;

    fn path(identity: &Path) -> PathBuf {
        identity.join(Self::STEM).with_extension("pem")
    }

    fn public_path(identity: &Path) -> PathBuf {
        identity.join(Self::STEM).with_extension("pub")
    }

    fn load_from(identity: &Path) -> Result<Self> {
        load(&Self::path(identity), PRIVATE_LABEL, Self::EXPECTED, Self::from_der)
    }

    fn save_to(&self, identity: &Path) -> Result<()> {
        let pem = self.to_der()?.to_pem(PRIVATE_LABEL, LineEnding::LF).map_err(Error::crypto)?;
        disk::write(&Self::path(identity), pem.as_bytes(), Readers::Owner)?;
        self.save_public_to(identity)
    }

    fn save_public_to(&self, identity: &Path) -> Result<()> {
        disk::write(&Self::public_path(identity), self.public().to_pem()?.as_bytes(), Readers::Anyone)
    }
}

fn load<K>(path: &Path, label: &str, expected: &str, parse: impl FnOnce(&[u8]) -> Option<K>) -> Result<K> {
    // Allocate the full size now, because reallocating would leave an unwiped copy of the key.
    let mut bytes = Zeroizing::new(Vec::with_capacity(FILE_BYTES));
    disk::read_into(path, FILE_BYTES as u64, &mut bytes)?;
    let pem = str::from_utf8(&bytes).ok().and_then(|text| SecretDocument::from_pem(text.trim()).ok());
    pem.filter(|(found, _)| *found == label).and_then(|(_, der)| parse(der.as_bytes())).ok_or_else(|| Error::Key {
        path: path.to_owned(),
        problem: format!("it must be {expected} in PEM form, as `testlab keygen` writes it"),
    })
}
