//! Large replies wait for their readers on disk, so that a slow reader holds only one piece in memory.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::sync::{Arc, Weak};

use aws_lc_rs::digest::{SHA256, digest};
use axum::body::{Body, Bytes};
use futures::TryStreamExt;
use futures::stream::{self, BoxStream, StreamExt};
use parking_lot::Mutex;

use crate::Error;

const PIECE_BYTES: usize = 256 << 10;

pub(crate) type Pieces = BoxStream<'static, Result<Bytes, Error>>;

pub(crate) struct Spool {
    folder: PathBuf,
    /// By the digest of their content, so that many readers of one reply do not fill the disk.
    files: Mutex<HashMap<Vec<u8>, Weak<File>>>,
}

impl Spool {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, files: Mutex::default() }
    }

    /// It blocks. Call it where `reply` was made, so that large replies do not queue up in memory.
    pub fn keep(&self, reply: impl AsRef<[u8]>) -> Pieces {
        let reply = reply.as_ref();
        if reply.len() <= PIECE_BYTES {
            return whole(Bytes::copy_from_slice(reply));
        }
        match self.file_of(reply) {
            Ok(file) => pieces_of(file, reply.len()),
            // What a job has found must stay readable on a full disk.
            Err(error) => {
                tracing::warn!(%error, "cannot keep a large reply on disk, so it stays in memory");
                whole(Bytes::copy_from_slice(reply))
            }
        }
    }

    fn file_of(&self, reply: &[u8]) -> io::Result<Arc<File>> {
        let key = digest(&SHA256, reply).as_ref().to_vec();
        let mut files = self.files.lock();
        files.retain(|_, file| file.strong_count() > 0);
        if let Some(file) = files.get(&key).and_then(Weak::upgrade) {
            return Ok(file);
        }
        let mut file = tempfile::tempfile_in(&self.folder)?;
        file.write_all(reply)?;
        let file = Arc::new(file);
        files.insert(key, Arc::downgrade(&file));
        Ok(file)
    }
}

/// Once a reply has begun, only the log can say why it broke off.
pub(crate) fn streamed(pieces: Pieces) -> Body {
    Body::from_stream(pieces.inspect_err(|error| tracing::error!(%error, "a reply broke off")))
}

pub(crate) fn whole(reply: impl Into<Bytes>) -> Pieces {
    stream::iter([Ok(reply.into())]).boxed()
}

pub(crate) fn pieces_of(file: Arc<File>, length: usize) -> Pieces {
    let starts = stream::iter((0..length).step_by(PIECE_BYTES));
    starts.then(move |start| piece(Arc::clone(&file), start, PIECE_BYTES.min(length - start))).boxed()
}

async fn piece(file: Arc<File>, start: usize, length: usize) -> Result<Bytes, Error> {
    let read = move || {
        let mut piece = vec![0; length];
        file.read_exact_at(&mut piece, start as u64).map(|()| piece.into())
    };
    tokio::task::spawn_blocking(read).await?.map_err(|cause| Error(format!("a reply could not be read back: {cause}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn readers_of_a_large_reply_share_one_file_and_get_it_in_pieces() {
        let folder = tempfile::tempdir().unwrap();
        let spool = Spool::new(folder.path().to_owned());
        let reply: Vec<u8> = (0..2 * PIECE_BYTES + 7).map(|at| (at % 251) as u8).collect();
        let readers = [spool.keep(&reply), spool.keep(&reply)];
        assert_eq!(spool.files.lock().values().map(Weak::strong_count).collect::<Vec<_>>(), [2]);
        for reader in readers {
            let pieces: Vec<Bytes> = reader.try_collect().await.unwrap();
            assert_eq!((pieces.len(), pieces.concat()), (3, reply.clone()));
        }
        assert!(spool.files.lock().values().all(|file| file.strong_count() == 0));
    }
}
