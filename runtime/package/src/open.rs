//! Verifying and opening a package.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;
use testlab_contract::Limits;

use crate::cipher::{Cipher, Secret};
use crate::disk::{self, Readers};
use crate::entries::{self, Entries, MANIFEST, PAYLOAD, SIGNATURE, required};
use crate::keys::{DecryptionKey, PrivateKey, PublicKey};
use crate::manifest::Manifest;
use crate::seal::{self, Seal};
use crate::trust::TrustedKey;
use crate::wrap::Wrap;
use crate::{Contents, Description, Error, Result, Signer, archive};

/// The operator's keys and demands. Keys are read only when a package needs them, and are wiped at once.
#[derive(Clone, Debug, Default)]
pub struct Access {
    /// The folder of the player's identity.
    pub player_keys: Option<PathBuf>,
    /// The only signer to accept. With it, an unsigned package is refused.
    pub compiler_pub: Option<PathBuf>,
    /// A folder of trusted signers' `*.pub` files, used when there is no `compiler_pub`.
    pub trust_store: Option<PathBuf>,
    /// Refuse a package that no trusted key has signed.
    pub require_signature: bool,
    /// Refuse an encrypted package whose content key is not wrapped with ML-KEM for this player.
    pub require_pq_encryption: bool,
    pub limits: Limits,
}

impl Access {
    /// The flag or setting that rules out unsigned TCKs, if any does.
    pub fn signature_demand(&self) -> Option<&'static str> {
        let by_flag = self.compiler_pub.as_ref().map(|_| "--compiler-pub");
        by_flag.or(self.require_signature.then_some("the setting require_signature"))
    }
}

/// A verified package, in memory.
pub struct Package {
    pub description: Description,
    /// `manifest.yaml`; of an encrypted package, the inner one.
    pub manifest: Value,
    pub contents: Contents,
    files: Entries,
}

impl Package {
    /// Writes the entries into `folder`, and lists them. Decrypted ones can be read by their owner only.
    pub fn extract(&self, folder: &Path) -> Result<Vec<PathBuf>> {
        let readers = if self.description.encrypted { Readers::Owner } else { Readers::Anyone };
        disk::write_tree(folder, &self.files, readers)
    }
}

/// Reads a package file, unless it is too large for its content to be within the limits.
pub fn read(path: &Path, limits: &Limits) -> Result<Vec<u8>> {
    read_opened(&File::open(path).map_err(Error::io("read", path))?, path, limits)
}

/// As [`read`], for a file that is open already, and that may be gone from `path` since.
pub fn read_opened(file: &File, path: &Path, limits: &Limits) -> Result<Vec<u8>> {
    let (largest, mut bytes) = (archive::largest_container(limits), Vec::new());
    if file.take(largest.saturating_add(1)).read_to_end(&mut bytes).map_err(Error::io("read", path))? as u64 > largest {
        return Err(Error::TooLarge(limits.package_bytes));
    }
    Ok(bytes)
}

/// Whether the bytes are a ZIP file with an encrypted payload. Only its directory is read.
pub fn is_encrypted(bytes: &[u8]) -> bool {
    archive::zip_has(bytes, PAYLOAD).unwrap_or(false)
}

/// What a package says of itself. It needs no keys, and verifies nothing.
pub fn describe(bytes: &[u8], limits: &Limits) -> Result<Description> {
    let entries = archive::read_zip(bytes, limits)?;
    Ok(Manifest::read(&entries, limits)?.describe(&entries))
}

/// Verifies a package, decrypting it if need be, and only then reads the TCK in it.
pub fn open(bytes: &[u8], access: &Access) -> Result<Package> {
    let mut entries = archive::read_zip(bytes, &access.limits)?;
    let mut manifest = Manifest::read(&entries, &access.limits)?;
    let mut description = manifest.describe(&entries);
    if description.encrypted {
        let key = player_key(access)?;
        description.signer = Some(verify_encrypted(&entries, &manifest, access)?);
        entries = decrypt(
            &entries,
            &manifest,
            content_key(key, &manifest.security.authorized_players, access)?,
            &access.limits,
        )?;
        manifest = Manifest::read(&entries, &access.limits)?;
        if manifest.checksum != description.checksum {
            return Err(Error::Checksum);
        }
        Seal::verified(&entries, &manifest.checksum)?;
    } else {
        description.signer = verify_readable(&entries, &manifest, access)?;
    }
    let files = entries::safe_files(&entries)?;
    let contents = Contents::unpack(&files, &access.limits)?;
    Ok(Package { description, manifest: manifest.document, contents, files })
}

fn verify_readable(entries: &Entries, manifest: &Manifest, access: &Access) -> Result<Option<Signer>> {
    let seal = Seal::verified(entries, &manifest.checksum)?;
    let demand = access.signature_demand();
    let Some(signature) = entries.get(SIGNATURE) else {
        return demand.map_or(Ok(None), |demand| Err(Error::Unsigned(demand)));
    };
    let claim = manifest.security.compiler_id.clone();
    match TrustedKey::find(access, &claim)? {
        Some(key) => key.verify(&seal.signed_message(), signature).map(Some),
        None if demand.is_some() => Err(Error::UnknownSigner(claim)),
        // Anyone can strip a signature, so one that cannot be checked is accepted wherever no signature would be.
        None => Ok(Some(Signer { fingerprint: claim, verified: false })),
    }
}

fn verify_encrypted(entries: &Entries, manifest: &Manifest, access: &Access) -> Result<Signer> {
    let signature = entries.get(SIGNATURE).ok_or(Error::Unsigned("encryption"))?;
    let claim = &manifest.security.compiler_id;
    let key = TrustedKey::find(access, claim)?.ok_or_else(|| Error::UnknownSigner(claim.clone()))?;
    key.verify(&seal::encrypted_message(required(entries, MANIFEST)?, required(entries, PAYLOAD)?), signature)
}

pub(crate) fn player_key(access: &Access) -> Result<(DecryptionKey, &Path)> {
    let identity = access.player_keys.as_deref().ok_or(Error::NoPlayerKeys(None))?;
    let path = DecryptionKey::path(identity);
    if !path.try_exists().map_err(Error::io("read", &path))? {
        return Err(Error::NoPlayerKeys(Some(path)));
    }
    Ok((DecryptionKey::load_from(identity)?, identity))
}

pub(crate) fn content_key((key, identity): (DecryptionKey, &Path), wraps: &[Wrap], access: &Access) -> Result<Secret> {
    let fingerprint = key.public().fingerprint()?;
    let Some(wrap) = wraps.iter().find(|wrap| wrap.player_id == fingerprint) else {
        return Err(Error::NotAPlayer { folder: identity.to_owned(), fingerprint });
    };
    if access.require_pq_encryption && !wrap.is_post_quantum() {
        return Err(Error::NotPostQuantum(fingerprint));
    }
    wrap.content_key(&key, identity)
}

fn decrypt(entries: &Entries, manifest: &Manifest, key: Secret, limits: &Limits) -> Result<Entries> {
    let cipher = Cipher::named(manifest.security.cipher())?;
    let payload = required(entries, PAYLOAD)?.trim_ascii();
    let sealed = BASE64_STANDARD.decode(payload).map_err(|cause| Error::malformed(PAYLOAD, cause))?;
    archive::read_tar_gz(&cipher.decrypt(&key, &sealed, &[]).ok_or(Error::Decryption("the payload"))?, limits)
}
