//! Opens a stranger's file: within the limits on a package, and reading no entry before the statement vouches for it.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;
use testlab_contract::Limits;
use testlab_package::{Access, StreamKey, visit_zip};

use crate::envelope::Envelope;
use crate::scratch::Hashing;
use crate::statement::{Digests, Statement};
use crate::{
    ATTESTATION, Claims, Contents, Error, FORMAT, Kit, PACKAGE, PAYLOAD, POSTED_TEST, READERS, RECORDING, Result,
    SETUP, Scratch, Setup, TRACE,
};

const KNOWN: [&str; 8] = [ATTESTATION, SETUP, TRACE, RECORDING, PACKAGE, POSTED_TEST, READERS, PAYLOAD];
const LARGEST_ATTESTATION: u64 = 16 << 20;
const LARGEST_LIST_OF_READERS: u64 = 1 << 20;
/// Room for the archive's own headers, and for those of encryption.
const OVERHEAD_BYTES: u64 = 1 << 20;

/// Evidence whose signature and digests are sound.
pub struct Opened {
    pub claims: Claims,
    /// The fingerprint of the key that signed it. Whether that key is to be trusted is for the reader to say.
    pub signer: Option<String>,
    pub contents: Contents,
}

/// Whether the file starts as a ZIP file does, which a trace does not.
pub fn is_evidence(path: &Path) -> bool {
    path.is_file() && File::open(path).is_ok_and(|file| start_of(&file).starts_with(b"PK"))
}

fn start_of(file: impl Read) -> Vec<u8> {
    io::BufReader::new(file).bytes().map_while(io::Result::ok).take(16).collect()
}

impl Opened {
    pub fn open(path: &Path, access: &Access) -> Result<Self> {
        let metadata = path.metadata().map_err(Error::Unreadable)?;
        if !metadata.is_file() {
            return Err(Error::Foreign(if metadata.is_dir() { "a folder" } else { "a device or a pipe" }));
        }
        let most = access.limits.package_bytes;
        if metadata.len() > most.saturating_add(OVERHEAD_BYTES) {
            return Err(Error::TooLarge(format!("{most} bytes"), "package_bytes"));
        }
        let file = Scratch(Arc::new(File::open(path).map_err(Error::Unreadable)?));
        let mut entries = Entries::unpack(&file, &access.limits)?;
        if entries.digests.keys().eq([READERS, PAYLOAD]) {
            entries = Entries::unpack(&entries.decrypt(access)?, &access.limits)?;
        }
        entries.verify()
    }
}

#[derive(Default)]
struct Entries {
    digests: Digests,
    known: BTreeMap<String, Scratch>,
}

impl Entries {
    fn unpack(file: &Scratch, limits: &Limits) -> Result<Self> {
        match start_of(file.reader()).as_slice() {
            [] => return Err(Error::Foreign("an empty file")),
            [b'P', b'K', ..] => {}
            start if start.starts_with(br#"{"specversion""#) => {
                return Err(Error::Foreign("a trace, which proves nothing"));
            }
            _ => return Err(Error::Foreign("a file that is no ZIP archive")),
        }
        let mut entries = Self::default();
        visit_zip(|| file.reader(), limits, |name, size, content| entries.add(name, size, content))?;
        Ok(entries)
    }

    fn add(&mut self, name: String, size: u64, content: &mut dyn Read) -> Result<()> {
        // Archivers add these when a folder is zipped again.
        if name.ends_with('/') && size == 0 {
            return Ok(());
        }
        let kept = KNOWN.contains(&name.as_str()).then(scratch).transpose()?;
        let mut writer = Hashing::<Box<dyn Write>>::new(match &kept {
            Some(file) => Box::new(file.writer()),
            None => Box::new(io::sink()),
        });
        if copy(&name, content.take(size.saturating_add(1)), &mut writer)? != size {
            return Err(Error::damaged(&name, "it does not have its declared size"));
        }
        if self.digests.insert(name.clone(), writer.digest()).is_some() {
            return Err(Error::damaged(&name, "the archive holds it twice"));
        }
        self.known.extend(kept.map(|file| (name, file)));
        Ok(())
    }

    fn file(&self, name: &str) -> Result<Scratch> {
        self.known.get(name).cloned().ok_or_else(|| Error::damaged(name, "it is missing"))
    }

    fn bytes(&self, name: &str, most: u64) -> Result<Vec<u8>> {
        let (file, mut bytes) = (self.file(name)?, Vec::new());
        if file.length().map_err(Error::NoRoom)? > most {
            return Err(Error::damaged(name, "it is too large"));
        }
        file.reader().read_to_end(&mut bytes).map_err(Error::NoRoom)?;
        Ok(bytes)
    }

    fn decrypt(&self, access: &Access) -> Result<Scratch> {
        #[derive(Deserialize)]
        struct Encryption {
            format: String,
            readers: Value,
        }
        let json = self.bytes(READERS, LARGEST_LIST_OF_READERS)?;
        let Encryption { format, readers } = serde_json::from_slice(&json).map_err(|it| Error::damaged(READERS, it))?;
        if format != FORMAT {
            return Err(Error::UnknownFormat(testlab_mask::truncate(&format, 100).into_owned()));
        }
        let plain = scratch()?;
        copy(PAYLOAD, StreamKey::unwrap(readers, access)?.decrypting(self.file(PAYLOAD)?.reader())?, plain.writer())?;
        Ok(plain)
    }

    fn verify(mut self) -> Result<Opened> {
        if self.digests.remove(ATTESTATION).is_none() {
            return Err(match (self.digests.contains_key("manifest.yaml"), self.digests.contains_key(RECORDING)) {
                (true, _) => Error::Foreign("a TCK's package"),
                (_, true) => Error::Altered(format!("{ATTESTATION:?} is missing")),
                _ => Error::Foreign("a ZIP archive of something else"),
            });
        }
        let json = self.bytes(ATTESTATION, LARGEST_ATTESTATION)?;
        let envelope: Envelope = serde_json::from_slice(&json).map_err(|cause| Error::damaged(ATTESTATION, cause))?;
        let payload = envelope.statement()?;
        let statement = Statement::parse(&payload)?;
        let signer = envelope.signer(&payload, statement.signer())?;
        let claims = statement.about(std::mem::take(&mut self.digests))?;

        let kit = match self.known.contains_key(POSTED_TEST) && !self.known.contains_key(PACKAGE) {
            true => Kit::Test(self.bytes(POSTED_TEST, u64::MAX)?.into()),
            false => Kit::Package(self.bytes(PACKAGE, u64::MAX)?.into()),
        };
        let setup = Setup::parse(&self.bytes(SETUP, u64::MAX)?)?;
        let contents = Contents { setup, trace: self.file(TRACE)?, recording: self.file(RECORDING)?, kit };
        Ok(Opened { claims, signer, contents })
    }
}

fn scratch() -> Result<Scratch> {
    Scratch::create(&std::env::temp_dir()).map_err(Error::NoRoom)
}

/// As `io::copy`, but it tells the file's fault from that of the disk.
fn copy(name: &str, mut from: impl Read, mut to: impl Write) -> Result<u64> {
    let (mut buffer, mut copied) = (vec![0; 64 << 10], 0);
    loop {
        let read = from.read(&mut buffer).map_err(|cause| Error::damaged(name, cause))?;
        if read == 0 {
            return to.flush().map(|()| copied).map_err(Error::NoRoom);
        }
        to.write_all(&buffer[..read]).map_err(Error::NoRoom)?;
        copied += read as u64;
    }
}
