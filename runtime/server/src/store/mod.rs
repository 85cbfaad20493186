//! The SQLite database under `data_dir`. Nothing that comes here holds a secret.

pub(crate) mod jobs;
mod migrations;
pub(crate) mod packages;
pub(crate) mod users;
mod writer;

use std::fs::{File, OpenOptions, TryLockError};
use std::io;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::sync::Arc;

use rusqlite::types::FromSqlError;
use rusqlite::{Connection, Row};
use serde::de::DeserializeOwned;
use tokio::sync::{Mutex, oneshot};

use self::writer::Writer;
use crate::spool::Spool;
use crate::{Error, create_private_folder};

pub(crate) const DATABASE: &str = "server.sqlite";
const LOCK: &str = "server.lock";
/// A commit in this mode outlives the process, however that ends, and readers do not wait for the writer.
const PRAGMAS: &str = "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON; PRAGMA journal_size_limit = 67108864";

pub(crate) struct Store {
    writer: Writer,
    reader: Arc<Mutex<Connection>>,
    pub spool: Arc<Spool>,
    /// The system releases it when the process ends.
    _lock: File,
}

/// A part of a list.
#[derive(Clone, Copy)]
pub(crate) struct Page {
    pub limit: u32,
    pub offset: u32,
}

impl Store {
    pub fn open(data_dir: &Path) -> Result<Self, Error> {
        let unusable = |cause| unusable(data_dir, cause);
        create_private_folder(data_dir).map_err(unusable)?;
        let lock = private_file(&data_dir.join(LOCK)).map_err(unusable)?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::Error(cause) => unusable(cause),
            TryLockError::WouldBlock => Error(format!(
                "another testlab server keeps its jobs in {}; stop it, or choose another `data_dir`",
                data_dir.display()
            )),
        })?;
        let (writing, reading) = (connect(data_dir)?, Connection::open(data_dir.join(DATABASE))?);
        Ok(Self {
            writer: Writer::start(writing).map_err(unusable)?,
            reader: Arc::new(Mutex::new(reading)),
            spool: Arc::new(Spool::new(data_dir.to_owned())),
            _lock: lock,
        })
    }

    pub async fn read<T: Send + 'static>(
        &self,
        query: impl FnOnce(&Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T, Error> {
        let connection = Arc::clone(&self.reader).lock_owned().await;
        Ok(tokio::task::spawn_blocking(move || query(&connection)).await??)
    }

    /// Submits a change at once. The future ends when it is committed, and with it every earlier one.
    pub fn write<T, F>(&self, change: F) -> impl Future<Output = Result<T, Error>> + use<T, F>
    where
        T: Send + 'static,
        F: FnOnce(&Connection) -> rusqlite::Result<T> + Send + 'static,
    {
        let ((give, value), (confirm, outcome)) = (oneshot::channel(), oneshot::channel());
        let change = move |connection: &Connection| change(connection).map(|value| drop(give.send(value)));
        self.submit(0, change, move |outcome| drop(confirm.send(outcome)));
        async move {
            outcome.await.map_err(|_| writer::stopped())??;
            value.await.map_err(|_| writer::stopped())
        }
    }

    /// Submits a change of about `bytes` bytes. `receipt` is told whether it was committed, and must not block.
    pub fn submit(
        &self,
        bytes: usize,
        change: impl FnOnce(&Connection) -> rusqlite::Result<()> + Send + 'static,
        receipt: impl FnOnce(Result<(), Error>) + Send + 'static,
    ) {
        self.writer.submit(bytes, Box::new(change), Box::new(receipt));
    }
}

fn private_file(path: &Path) -> io::Result<File> {
    OpenOptions::new().create(true).append(true).mode(0o600).open(path)
}

fn unusable(data_dir: &Path, cause: io::Error) -> Error {
    Error(format!("cannot keep jobs in {}: {cause}; choose a writable `data_dir`", data_dir.display()))
}

/// A connection that may write, to a database that is up to date. It does not need the server's lock.
pub(crate) fn connect(data_dir: &Path) -> Result<Connection, Error> {
    let file = data_dir.join(DATABASE);
    // Create the file first: SQLite would make it readable by others, and its journals copy the file's mode.
    create_private_folder(data_dir).and_then(|()| private_file(&file)).map_err(|cause| unusable(data_dir, cause))?;
    let open = || {
        let mut connection = Connection::open(&file)?;
        connection.execute_batch(PRAGMAS)?;
        migrations::apply(&mut connection).map(|()| connection)
    };
    open().map_err(|why| Error(format!("cannot open {}: {why}", file.display())))
}

/// The JSON in a row's first column.
fn json_column<T: DeserializeOwned>(row: &Row<'_>) -> rusqlite::Result<T> {
    serde_json::from_str(row.get_ref(0)?.as_str()?).map_err(|cause| FromSqlError::Other(cause.into()).into())
}
