//! Files with no name, which vanish with the process however it ends.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::Arc;

use aws_lc_rs::digest::{Context, SHA256};

const BUFFER_BYTES: usize = 64 << 10;

#[derive(Clone)]
pub struct Scratch(pub Arc<File>);

impl Scratch {
    pub fn create(folder: &Path) -> io::Result<Self> {
        tempfile::tempfile_in(folder).map(|file| Self(Arc::new(file)))
    }

    /// Appends to the file.
    pub fn writer(&self) -> BufWriter<Arc<File>> {
        BufWriter::with_capacity(BUFFER_BYTES, Arc::clone(&self.0))
    }

    /// Reads from the start, and does not disturb other readers.
    pub fn reader(&self) -> BufReader<Reader> {
        BufReader::with_capacity(BUFFER_BYTES, Reader { file: Arc::clone(&self.0), position: 0 })
    }

    pub fn length(&self) -> io::Result<u64> {
        Ok(self.0.metadata()?.len())
    }
}

pub struct Reader {
    file: Arc<File>,
    position: u64,
}

impl Read for Reader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.file.read_at(buffer, self.position).inspect(|read| self.position += *read as u64)
    }
}

impl Seek for Reader {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
            SeekFrom::End(offset) => self.file.metadata()?.len().checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

/// Takes the SHA-256 of what is written through it.
pub(crate) struct Hashing<W>(W, Context);

impl<W> Hashing<W> {
    pub fn new(writer: W) -> Self {
        Self(writer, Context::new(&SHA256))
    }

    pub fn digest(self) -> String {
        hex::encode(self.1.finish())
    }
}

impl<W: Write> Write for Hashing<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes).inspect(|written| self.1.update(&bytes[..*written]))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
