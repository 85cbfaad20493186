//! Lets a listener write many records at once, at a moment when the run has nothing else to do.

use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use testlab_events::{Activity, Entry, Listener, Record};
use testlab_language::size_within;
use tokio::sync::Notify;
use tokio::task::JoinHandle;

const MOST_RECORDS: usize = 64;
/// For a run that does not wait. A guest that computes yields more often than this.
const LONGEST_DELAY: Duration = Duration::from_millis(20);
const SMALL_BYTES: u64 = 64 << 10;

/// Wraps a listener that writes. The records of steps reach it as soon as the run waits for anything, and within 50 ms.
/// All others reach it at once. Call this inside a Tokio runtime.
pub fn batched(listener: Box<dyn Listener>) -> Box<dyn Listener> {
    let inner = Inner { listener, records: Vec::new(), oldest: Instant::now(), failure: None };
    let (inner, waiting) = (Arc::new(Mutex::new(inner)), Arc::new(Notify::new()));
    let (own, woken) = (Arc::clone(&inner), Arc::clone(&waiting));
    let writer = tokio::spawn(async move {
        loop {
            woken.notified().await;
            // A request goes out first, so that the writing overlaps with the wait for its reply.
            tokio::task::yield_now().await;
            // Whoever has the lock may be writing a large record, off the runtime.
            match own.try_lock() {
                Some(mut inner) => inner.deliver(),
                None => woken.notify_one(),
            }
        }
    });
    Box::new(Batched { inner, waiting, writer })
}

struct Batched {
    inner: Arc<Mutex<Inner>>,
    waiting: Arc<Notify>,
    writer: JoinHandle<()>,
}

struct Inner {
    listener: Box<dyn Listener>,
    records: Vec<Record>,
    /// When the first of `records` came.
    oldest: Instant,
    failure: Option<io::Error>,
}

impl Inner {
    fn deliver(&mut self) {
        if !self.records.is_empty() {
            let failure = self.listener.record_all(&self.records).err();
            self.failure = self.failure.take().or(failure);
            self.records.clear();
        }
    }
}

impl Listener for Batched {
    fn record(&mut self, record: &Record) -> io::Result<()> {
        let inner = &mut *self.inner.lock();
        if inner.records.is_empty() {
            inner.oldest = Instant::now();
            self.waiting.notify_one();
        }
        inner.records.push(record.clone());
        if !can_wait(&record.entry) || inner.records.len() >= MOST_RECORDS || inner.oldest.elapsed() > LONGEST_DELAY {
            inner.deliver();
        }
        inner.failure.take().map_or(Ok(()), Err)
    }

    fn preview(&mut self, record: &Record) {
        let inner = &mut *self.inner.lock();
        inner.deliver();
        inner.listener.preview(record);
    }

    fn wants_details(&self) -> bool {
        self.inner.lock().listener.wants_details()
    }
}

impl Drop for Batched {
    fn drop(&mut self) {
        self.writer.abort();
        self.inner.lock().deliver();
    }
}

/// A large record is written by the thread that brings it, which is not the runtime's.
fn can_wait(entry: &Entry) -> bool {
    match entry {
        Entry::StepStarted { .. } | Entry::Activity { activity: Activity::Call(_) | Activity::Log { .. }, .. } => true,
        Entry::StepFinished { result, .. } => {
            result.output.as_ref().is_none_or(|it| size_within(it, SMALL_BYTES).is_some())
        }
        _ => false,
    }
}
