//! Writes the facts of a run as they come.

use std::io::{self, Write};
use std::sync::atomic::{AtomicU32, Ordering};

use parking_lot::Mutex;

use crate::Entry;

pub struct Spool {
    /// The first error takes the writer's place.
    writer: Mutex<io::Result<Counted>>,
    branches: AtomicU32,
}

struct Counted {
    writer: Box<dyn Write + Send>,
    limit_bytes: u64,
    bytes: u64,
}

impl Spool {
    /// `writer` should buffer. It gets the run's secrets.
    pub fn new(writer: impl Write + Send + 'static, limit_bytes: u64) -> Self {
        let writer = Counted { writer: Box::new(writer), limit_bytes, bytes: 0 };
        Self { writer: Mutex::new(Ok(writer)), branches: AtomicU32::new(0) }
    }

    pub(crate) fn append(&self, entry: &Entry) {
        let mut writer = self.writer.lock();
        if let Ok(open) = &mut *writer
            && let Err(error) = entry.write_line(open)
        {
            *writer = Err(error);
        }
    }

    pub(crate) fn next_branch(&self) -> u32 {
        self.branches.fetch_add(1, Ordering::Relaxed) + 1
    }

    /// Flushes the writer and drops it. Fails if any fact was lost.
    pub fn close(&self) -> io::Result<()> {
        std::mem::replace(&mut *self.writer.lock(), Err(io::Error::other("the recording is closed")))?.flush()
    }
}

impl Entry {
    pub fn write_line(&self, mut writer: impl Write) -> io::Result<()> {
        serde_json::to_writer(&mut writer, self)?;
        writer.write_all(b"\n")
    }
}

impl Write for Counted {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.writer.write(bytes)?;
        self.bytes += written as u64;
        if self.bytes > self.limit_bytes {
            let limit = self.limit_bytes;
            return Err(io::Error::other(format!("the recording passed {limit} bytes; raise limits.run_trace_bytes")));
        }
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}
