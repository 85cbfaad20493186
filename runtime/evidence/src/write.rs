//! Writes evidence, so that the file is either whole or untouched.

use std::fs::{DirBuilder, File};
use std::io::{self, BufWriter, Read, Seek, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::json;
use testlab_package::{Recipient, SigningKey, StreamKey};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, System, ZipWriter};

use crate::envelope::Envelope;
use crate::scratch::Hashing;
use crate::statement::{Digests, Statement};
use crate::{
    ATTESTATION, Claims, Error, FORMAT, PACKAGE, PAYLOAD, POSTED_TEST, READERS, RECORDING, Result, SETUP, Scratch,
    Setup, TRACE,
};

#[derive(Clone)]
pub enum Kit {
    /// A `.tck` file.
    Package(Arc<[u8]>),
    /// One test that was posted to a server.
    Test(Arc<[u8]>),
}

/// The entries that the statement covers.
#[derive(Clone)]
pub struct Contents {
    pub setup: Setup,
    pub trace: Scratch,
    pub recording: Scratch,
    pub kit: Kit,
}

/// Where evidence goes, and for whom.
pub struct Destination {
    path: PathBuf,
    pub signer: Option<SigningKey>,
    readers: Vec<Recipient>,
}

/// An archive that lacks only its attestation.
pub struct Unsigned {
    file: Scratch,
    zip: ZipWriter<BufWriter<Arc<File>>>,
    digests: Digests,
    /// Unpacked.
    pub bytes: u64,
}

impl Destination {
    /// Creates the folder of `path`.
    pub fn new(path: &Path, signer: Option<SigningKey>, readers: Vec<Recipient>) -> Result<Self> {
        let own = Self { path: path.to_owned(), signer, readers };
        let names_a_folder = path.file_name().is_none() || path.as_os_str().as_encoded_bytes().ends_with(b"/");
        if names_a_folder || path.symlink_metadata().is_ok_and(|found| !found.is_file()) {
            return Err(own.unwritable(io::Error::other("it is a folder, a link or a device; name a file")));
        }
        DirBuilder::new().recursive(true).mode(0o700).create(own.folder()).map_err(|cause| own.unwritable(cause))?;
        Ok(own)
    }

    fn folder(&self) -> &Path {
        self.path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
    }

    pub fn unwritable(&self, mut cause: io::Error) -> Error {
        if cause.kind() != io::ErrorKind::Other {
            cause = io::Error::new(cause.kind(), format!("{cause}; choose a folder that is writable and has room"));
        }
        Error::Unwritable { path: self.path.clone(), cause }
    }

    /// A file on the same disk.
    pub fn scratch(&self) -> io::Result<Scratch> {
        Scratch::create(self.folder())
    }

    pub fn pack(&self, contents: &Contents) -> io::Result<Unsigned> {
        let file = self.scratch()?;
        let mut unsigned = Unsigned { zip: ZipWriter::new(file.writer()), file, digests: Digests::new(), bytes: 0 };
        let setup = serde_json::to_vec_pretty(&contents.setup)?;
        unsigned.add(SETUP, setup.len() as u64, setup.as_slice())?;
        unsigned.add(TRACE, contents.trace.length()?, contents.trace.reader())?;
        unsigned.add(RECORDING, contents.recording.length()?, contents.recording.reader())?;
        let (name, kit) = match &contents.kit {
            Kit::Package(bytes) => (PACKAGE, bytes),
            Kit::Test(bytes) => (POSTED_TEST, bytes),
        };
        unsigned.add(name, kit.len() as u64, kit.as_ref())?;
        Ok(unsigned)
    }

    /// Signs the archive, encrypts it if it has readers, and puts it in its place.
    pub fn write(&self, mut unsigned: Unsigned, claims: Claims) -> Result<()> {
        let signer = self.signer.as_ref().map(|key| key.verifying_key().pem()).transpose()?;
        let statement = json!(Statement::new(claims, unsigned.digests.clone(), signer)).to_string();
        let envelope = json!(Envelope::around(statement.as_bytes(), self.signer.as_ref())?).to_string();
        let key = StreamKey::generate()?;
        let readers = json!({"format": FORMAT, "readers": key.wrap(&self.readers)?}).to_string();
        let write = || {
            unsigned.add(ATTESTATION, envelope.len() as u64, envelope.as_bytes())?;
            unsigned.zip.finish()?.flush()?;
            let mut file = tempfile::NamedTempFile::new_in(self.folder())?;
            if self.readers.is_empty() {
                io::copy(&mut unsigned.file.reader(), &mut file)?;
            } else {
                encrypt(&unsigned.file, &key, &readers, &mut file)?;
            }
            file.as_file().sync_all()?;
            file.persist(&self.path)?;
            Ok(())
        };
        write().map_err(|cause| self.unwritable(cause))
    }
}

impl Unsigned {
    fn add(&mut self, name: &str, size: u64, mut content: impl Read) -> io::Result<()> {
        // The best level would take longer than the run. A package is compressed already.
        let fastest = options(size).compression_method(CompressionMethod::Deflated).compression_level(Some(1));
        self.zip.start_file(name, if name == PACKAGE { options(size) } else { fastest })?;
        let mut hashing = Hashing::new(&mut self.zip);
        self.bytes += io::copy(&mut content, &mut hashing)?;
        self.digests.insert(name.to_owned(), hashing.digest());
        Ok(())
    }
}

fn encrypt(plain: &Scratch, key: &StreamKey, readers: &str, file: impl Write + Seek) -> io::Result<()> {
    let mut zip = ZipWriter::new(file);
    zip.start_file(READERS, options(0))?;
    zip.write_all(readers.as_bytes())?;
    zip.start_file(PAYLOAD, options(plain.length()?))?;
    let mut encrypting = key.encrypting(&mut zip).map_err(io::Error::other)?;
    io::copy(&mut plain.reader(), &mut encrypting)?;
    encrypting.flush()?;
    zip.finish()?.flush()
}

fn options(size: u64) -> SimpleFileOptions {
    let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    stored.system(System::Unix).unix_permissions(0o600).large_file(size > u64::from(u32::MAX / 2))
}
