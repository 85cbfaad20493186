//! Making a package.

use std::env;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use jiff::Timestamp;
use testlab_contract::Limits;

use crate::cipher::random;
use crate::disk::{self, Readers};
use crate::entries::{self, Budget, Entries, MANIFEST, PAYLOAD, SIGNATURE};
use crate::keys::{PrivateKey, PublicKey};
use crate::manifest::{Draft, Manifest, Security};
use crate::seal::{self, Seal};
use crate::wrap::{self, Wrap};
use crate::{Contents, Description, Error, Recipient, Result, SigningKey, archive};

pub enum Protection {
    /// Readable, with a checksum only.
    None,
    /// Readable and signed.
    Signed(SigningKey),
    /// Signed, and encrypted for these players.
    Encrypted(SigningKey, Vec<Recipient>),
}

/// A finished package, in memory.
pub struct Built {
    pub description: Description,
    entries: Entries,
}

impl Built {
    /// The bytes of the `.tck` file.
    pub fn to_zip(&self) -> Result<Vec<u8>> {
        archive::write_zip(&self.entries).map_err(Error::archive)
    }

    /// Writes the `.tck` file in one step, creating its folder.
    pub fn write(&self, file: &Path) -> Result<()> {
        disk::write(file, &self.to_zip()?, Readers::Anyone)
    }

    /// Writes the entries as loose files. Zipped, they are the package.
    pub fn write_plain(&self, folder: &Path) -> Result<()> {
        disk::write_tree(folder, &self.entries, Readers::Anyone).map(drop)
    }
}

/// The time to record in a package: `SOURCE_DATE_EPOCH` if it is set, else the present.
pub fn build_time() -> Result<Timestamp> {
    let Some(epoch) = env::var_os("SOURCE_DATE_EPOCH").filter(|epoch| !epoch.is_empty()) else {
        return Ok(Timestamp::now());
    };
    let epoch = epoch.to_string_lossy();
    let time = epoch.parse::<u64>().ok().and_then(|seconds| Timestamp::from_second(seconds.try_into().ok()?).ok());
    time.ok_or_else(|| Error::SourceDateEpoch(epoch.into_owned()))
}

/// Builds a package that is within the `limits`. Unless it is encrypted, equal arguments give equal bytes.
pub fn build(contents: &Contents, protection: &Protection, compiled_at: Timestamp, limits: &Limits) -> Result<Built> {
    let index = contents.check(limits)?;
    let draft = Draft::new(&index.document, compiled_at).with_apis(&index.apis, &contents.files);
    let files = entries::safe_files(&contents.pack()?)?;
    let entries = match protection {
        Protection::None => sealed(files, &draft).0,
        Protection::Signed(key) => signed(files, draft, key)?,
        Protection::Encrypted(key, players) => encrypted(files, draft, key, players, limits)?,
    };
    check_size(&entries, limits)?;
    let mut description = Manifest::read(&entries, limits)?.describe(&entries);
    description.signer.iter_mut().for_each(|own| own.verified = true);
    Ok(Built { description, entries })
}

/// The entries with their manifest, and the checksum that it states.
fn sealed(mut entries: Entries, draft: &Draft) -> (Entries, String) {
    let seal = Seal::new(&draft.to_yaml(), &entries);
    let (manifest, checksum) = (seal.manifest(), seal.checksum());
    entries.insert(MANIFEST.to_owned(), manifest.into_bytes().into());
    (entries, checksum)
}

fn signed(mut entries: Entries, draft: Draft, key: &SigningKey) -> Result<Entries> {
    let draft = draft.with_security(&Security { compiler_id: key.public().fingerprint()?, ..Security::default() });
    let signature = key.sign(&Seal::new(&draft.to_yaml(), &entries).signed_message());
    entries.insert(SIGNATURE.to_owned(), signature.into());
    Ok(sealed(entries, &draft).0)
}

fn encrypted(
    files: Entries,
    draft: Draft,
    key: &SigningKey,
    players: &[Recipient],
    limits: &Limits,
) -> Result<Entries> {
    if players.is_empty() {
        return Err(Error::crypto("an encrypted package needs at least one player"));
    }
    // The checksum is visible without decrypting. The secret nonce keeps it from confirming a guess at the content.
    let (inner, checksum) = sealed(files, &draft.clone().with_nonce(&*random::<32>()?));
    check_size(&inner, limits)?;
    let content_key = random()?;
    let cipher = wrap::payload_cipher(players);
    let plaintext = archive::write_tar_gz(&inner).map_err(Error::archive)?;
    let payload = BASE64_STANDARD.encode(cipher.encrypt(&content_key, &plaintext, &[])?).into_bytes();

    let mut wraps: Vec<Wrap> = Vec::new();
    for player in players {
        let wrap = Wrap::new(&content_key, player)?;
        if wraps.iter().all(|earlier| earlier.player_id != wrap.player_id) {
            wraps.push(wrap);
        }
    }
    let security = Security::encrypted(key.public().fingerprint()?, cipher, wraps);
    let manifest = draft.for_envelope(&checksum).with_security(&security).to_yaml().into_bytes();
    let signature = key.sign(&seal::encrypted_message(&manifest, &payload));
    let entries = [(MANIFEST, manifest), (PAYLOAD, payload), (SIGNATURE, signature)];
    Ok(entries.into_iter().map(|(name, content)| (name.to_owned(), content.into())).collect())
}

fn check_size(entries: &Entries, limits: &Limits) -> Result<()> {
    let mut budget = Budget::new(limits);
    entries.values().try_for_each(|content| budget.spend(content.len() as u64))
}
