//! The one thread that writes. It commits the changes that are waiting together, in one transaction.

use std::sync::{Arc, mpsc};
use std::{io, iter, thread};

use parking_lot::{Condvar, Mutex};
use rusqlite::{Connection, TransactionBehavior};

use crate::Error;

const BATCH: usize = 1000;
/// Past this, whoever has more to write is held up until the disk has caught up.
const BACKLOG_BYTES: usize = 32 << 20;

/// Takes effect whole or not at all.
pub(super) type Change = Box<dyn FnOnce(&Connection) -> rusqlite::Result<()> + Send>;
/// Told once the change is committed or lost. It must not wait for anything.
pub(super) type Receipt = Box<dyn FnOnce(Result<(), Error>) + Send>;

struct Write {
    change: Change,
    receipt: Receipt,
    bytes: usize,
}

pub(super) struct Writer {
    queue: mpsc::Sender<Write>,
    backlog: Arc<Backlog>,
}

#[derive(Default)]
struct Backlog {
    bytes: Mutex<usize>,
    shrunk: Condvar,
}

impl Writer {
    pub fn start(mut connection: Connection) -> io::Result<Self> {
        let (queue, writes) = mpsc::channel::<Write>();
        let backlog = Arc::<Backlog>::default();
        let writer = Self { queue, backlog: Arc::clone(&backlog) };
        thread::Builder::new().name("database".into()).spawn(move || {
            while let Ok(first) = writes.recv() {
                let batch: Vec<Write> = iter::once(first).chain(writes.try_iter()).take(BATCH).collect();
                let bytes: usize = batch.iter().map(|write| write.bytes).sum();
                write(&mut connection, batch);
                *backlog.bytes.lock() -= bytes;
                backlog.shrunk.notify_all();
            }
        })?;
        Ok(writer)
    }

    /// Changes are made in the order in which they are submitted. `bytes` is about what this one holds.
    pub fn submit(&self, bytes: usize, change: Change, receipt: Receipt) {
        let mut backlog = self.backlog.bytes.lock();
        self.backlog.shrunk.wait_while(&mut backlog, |waiting| *waiting > BACKLOG_BYTES);
        match self.queue.send(Write { change, receipt, bytes }) {
            Ok(()) => *backlog += bytes,
            Err(mpsc::SendError(write)) => (write.receipt)(Err(stopped())),
        }
    }
}

pub(super) fn stopped() -> Error {
    Error("the server's database has stopped writing; restart the server".to_owned())
}

fn write(connection: &mut Connection, batch: Vec<Write>) {
    let (changes, receipts): (Vec<_>, Vec<_>) = batch.into_iter().map(|write| (write.change, write.receipt)).unzip();
    let outcomes = commit(connection, changes).unwrap_or_else(|error| vec![Err(error); receipts.len()]);
    iter::zip(receipts, outcomes).for_each(|(receipt, outcome)| receipt(outcome));
}

/// One change that fails does not take the others with it, unless SQLite has given up the transaction.
fn commit(connection: &mut Connection, changes: Vec<Change>) -> Result<Vec<Result<(), Error>>, Error> {
    // A transaction that began by reading could not wait for `testlab users`, and would fail.
    let mut transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let mut outcomes = Vec::with_capacity(changes.len());
    for change in changes {
        let outcome = transaction.savepoint().and_then(|point| change(&point).and_then(|()| point.commit()));
        match outcome {
            Err(cause) if transaction.is_autocommit() => return Err(cause.into()),
            outcome => outcomes.push(outcome.map_err(Error::from)),
        }
    }
    transaction.commit()?;
    Ok(outcomes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_that_fails_is_undone_alone() {
        let mut connection = Connection::open_in_memory().unwrap();
        connection.execute_batch("CREATE TABLE numbers (n INTEGER PRIMARY KEY)").unwrap();
        let insert = |numbers: &'static [u32]| -> Change {
            Box::new(move |connection| {
                numbers.iter().try_for_each(|n| connection.execute("INSERT INTO numbers VALUES (?)", [n]).map(drop))
            })
        };
        let outcomes = commit(&mut connection, vec![insert(&[1]), insert(&[20, 1]), insert(&[300])]).unwrap();
        assert_eq!(outcomes.iter().map(Result::is_ok).collect::<Vec<_>>(), [true, false, true]);
        assert_eq!(connection.query_one("SELECT sum(n) FROM numbers", [], |row| row.get::<_, u32>(0)).unwrap(), 301);
    }
}
