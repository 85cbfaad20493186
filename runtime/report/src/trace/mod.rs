//! The run as CloudEvents, one to a line.

mod compare;
mod events;
mod keys;
mod mask_again;
mod spelling;

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use testlab_events::form::{Form, Object, object};
use testlab_events::{Entry, Listener, Record};

pub use self::compare::{Difference, Rehearsal, compare};
use self::events::CloudEvent;
pub(crate) use self::keys::{CLASHING_KEYS, HOST_MEMBERS, LATER_MEMBERS};
pub use self::mask_again::mask_again;
use self::spelling::Order;
use crate::files::{cannot_write, create_record};

const WHAT: &str = "trace";
pub(crate) const SPEC_VERSION: &str = "1.0";

/// A batch of ordinary events takes one write. A larger event streams through in pieces of this size, and is never held whole.
const BUFFER_BYTES: usize = 256 * 1024;
/// What the attributes around `data` take, besides the id, the source and the type.
const ENVELOPE_BYTES: u64 = 120;

/// Writes each record to the trace file as it comes.
pub struct Trace {
    /// `None` once a write has failed, since the file may then end in the middle of a line.
    file: Option<BufWriter<File>>,
    path: PathBuf,
    tck_id: String,
    /// How often each id has come up.
    ids: HashMap<String, u32>,
    bytes: u64,
    limit_bytes: u64,
}

impl Trace {
    /// Creates the file under `data_dir`. Past `limit_bytes` the run fails, and only its last event is still written.
    pub fn create(data_dir: &Path, run_id: &str, limit_bytes: u64) -> io::Result<Self> {
        let (file, path) = create_record(WHAT, data_dir, run_id, "jsonl")?;
        let file = Some(BufWriter::with_capacity(BUFFER_BYTES, file));
        Ok(Self { file, path, tck_id: String::new(), ids: HashMap::new(), bytes: 0, limit_bytes })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The event's id, and the length of its data. An event that repeats an earlier one gains an `occurrence`.
    fn identify(&mut self, event: &mut CloudEvent) -> io::Result<(String, u64)> {
        let (id, bytes) = id_of(&self.tck_id, event)?;
        let occurrence = self.ids.entry(id.clone()).or_default();
        *occurrence = occurrence.saturating_add(1);
        if *occurrence == 1 {
            return Ok((id, bytes));
        }
        event.data.0.push(("occurrence", (*occurrence).into()));
        id_of(&self.tck_id, event)
    }

    fn append(&mut self, line: &Object) -> io::Result<()> {
        let Some(file) = &mut self.file else { return Ok(()) };
        let written = spelling::write(line, Order::AsGiven, &mut *file).and_then(|()| file.write_all(b"\n"));
        written.map_err(|error| self.give_up(&error))
    }

    fn give_up(&mut self, error: &io::Error) -> io::Error {
        // What is still buffered must not be written after the gap.
        drop(self.file.take().map(BufWriter::into_parts));
        cannot_write(WHAT, &self.path, error)
    }

    fn take(&mut self, record: &Record) -> io::Result<()> {
        if let Entry::RunStarted(run) = &record.entry {
            self.tck_id.clone_from(&run.tck_id);
        }
        let is_bound = matches!(record.entry, Entry::RunStarted(_) | Entry::RunFinished(_));
        let Some(sequence) = record.sequence.filter(|_| is_bound || self.bytes <= self.limit_bytes) else {
            return Ok(());
        };
        let Some(mut event) = CloudEvent::of(Form::of_record(record)) else { return Ok(()) };
        let (id, data_bytes) = self.identify(&mut event)?;
        let attributes = id.len() + event.source.as_str().len() + event.kind.len();
        self.bytes = self.bytes.saturating_add(data_bytes + attributes as u64 + ENVELOPE_BYTES);
        if is_bound || self.bytes <= self.limit_bytes {
            self.append(&object![
                "specversion": SPEC_VERSION,
                "id": id,
                "source": event.source,
                "type": event.kind,
                "time": record.time,
                "sequence": sequence,
                "data": event.data,
            ])?;
        }
        if self.bytes > self.limit_bytes && !matches!(record.entry, Entry::RunFinished(_)) {
            let limit = self.limit_bytes;
            return Err(io::Error::other(format!("the trace passed {limit} bytes; raise limits.run_trace_bytes")));
        }
        Ok(())
    }
}

impl Listener for Trace {
    fn record(&mut self, record: &Record) -> io::Result<()> {
        self.record_all(std::slice::from_ref(record))
    }

    fn record_all(&mut self, records: &[Record]) -> io::Result<()> {
        let taken = records.iter().map(|record| self.take(record)).fold(Ok(()), io::Result::and);
        let flushed = self.file.as_mut().map_or(Ok(()), Write::flush);
        taken.and(flushed.map_err(|error| self.give_up(&error)))
    }
}

fn id_of(tck_id: &str, event: &CloudEvent) -> io::Result<(String, u64)> {
    let (hash, bytes) = hash_of(&event.data)?;
    Ok((unhashed_id(tck_id, event) + &hash, bytes))
}

fn unhashed_id(tck_id: &str, event: &CloudEvent) -> String {
    let separator = if event.scope.is_empty() { "" } else { "/" };
    [tck_id, "/", &event.scope, separator, event.kind, "/"].concat()
}

/// The hash with which an id ends, and the length of the data.
fn hash_of(data: &Object) -> io::Result<(String, u64)> {
    let mut hasher = BufWriter::new(blake2b_simd::Params::new().hash_length(6).to_state());
    spelling::write(data, Order::Sorted, &mut hasher)?;
    let hasher = hasher.into_inner().map_err(io::IntoInnerError::into_error)?;
    Ok((hasher.finalize().to_hex().to_string(), hasher.count() as u64))
}
