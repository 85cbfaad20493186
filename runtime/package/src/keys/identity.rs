//! Making an identity, or completing one without losing a key.

use std::path::Path;

use serde::Serialize;

use super::{DecryptionKey, KemKey, KeyKind, PrivateKey, PublicKey, SigningKey};
use crate::disk::{self, Readers};
use crate::{Error, Result};

/// What [`keygen`] left in a folder. The three texts are the fingerprints of the public keys.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Identity {
    pub outcome: KeygenOutcome,
    pub kind: KeyKind,
    pub signing: String,
    pub encryption: String,
    pub encryption_pq: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum KeygenOutcome {
    /// Every pair is new.
    Created,
    /// The pairs that were there are kept, and the others are new.
    Completed,
    Kept,
}

/// Gives `folder` the three key pairs. Those that it has are kept, whatever their kind, unless `replace` is set.
pub fn keygen(folder: &Path, kind: KeyKind, replace: bool) -> Result<Identity> {
    let signing = Pair::find(folder, replace, SigningKey::generate)?;
    let encryption = Pair::find(folder, replace, || DecryptionKey::generate(kind))?;
    let kem = Pair::find(folder, replace, KemKey::generate)?;
    let outcome = match [signing.new, encryption.new, kem.new] {
        [true, true, true] => KeygenOutcome::Created,
        [false, false, false] => KeygenOutcome::Kept,
        _ => KeygenOutcome::Completed,
    };
    disk::create_folder(folder, Readers::Owner)?;
    Ok(Identity {
        outcome,
        kind: encryption.key.public().kind(),
        signing: signing.save(folder)?,
        encryption: encryption.save(folder)?,
        encryption_pq: kem.save(folder)?,
    })
}

struct Pair<K> {
    key: K,
    new: bool,
}

impl<K: PrivateKey> Pair<K> {
    /// The pair that the folder is to hold. Nothing is written yet.
    fn find(folder: &Path, replace: bool, generate: impl FnOnce() -> Result<K>) -> Result<Self> {
        let public_path = K::public_path(folder);
        let stray = |problem: &str| Error::Key {
            path: public_path.clone(),
            problem: format!("{problem}; move it away, or replace the whole identity with --override-keys"),
        };
        if replace || !present(&K::path(folder)) {
            if !replace && present(&public_path) {
                return Err(stray("its private key is missing"));
            }
            return Ok(Self { key: generate()?, new: true });
        }
        let key = K::load_from(folder)?;
        if present(&public_path) && K::Public::load(&public_path)?.to_der()? != key.public().to_der()? {
            return Err(stray("it does not belong to the private key beside it"));
        }
        Ok(Self { key, new: false })
    }

    /// Writes what is missing, and gives the fingerprint.
    fn save(&self, folder: &Path) -> Result<String> {
        if self.new {
            self.key.save_to(folder)?;
        } else if !present(&K::public_path(folder)) {
            self.key.save_public_to(folder)?;
        }
        self.key.public().fingerprint()
    }
}

fn present(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}
