//! Lets other processes of this user tell a run that is under way from one that was killed.
//!
//! A run that may change a connector holds the lock of a file with its id. It deletes the file when it ends, and the
//! system frees the lock however it ends.

use std::fs::{self, File, TryLockError};
use std::path::PathBuf;

pub struct Presence {
    run_id: String,
    locked: File,
}

impl Presence {
    /// Without the file the run counts as another machine's, which is safe.
    pub(crate) fn announce(run_id: &str) -> Option<Self> {
        let path = path_of(run_id)?;
        fs::create_dir_all(path.parent()?).ok()?;
        let presence = Self { locked: File::create(&path).ok()?, run_id: run_id.to_owned() };
        presence.locked.try_lock().ok().map(|()| presence)
    }

    /// For a run that has ended, or has been cleaned up after.
    pub fn forget(run_id: &str) {
        // A file that stays makes the run look killed, and it has ended all the same.
        let _ = path_of(run_id).map(fs::remove_file);
    }

    /// `None` if no run of this id was killed or is under way here.
    pub fn is_running(run_id: &str) -> Option<bool> {
        match File::open(path_of(run_id)?).ok()?.try_lock_shared() {
            Ok(()) => Some(false),
            Err(TryLockError::WouldBlock) => Some(true),
            Err(TryLockError::Error(_)) => None,
        }
    }
}

impl Drop for Presence {
    fn drop(&mut self) {
        Self::forget(&self.run_id);
    }
}

/// A connector may hold any text where a run's id belongs.
fn path_of(run_id: &str) -> Option<PathBuf> {
    let is_a_name = !run_id.is_empty() && run_id.chars().all(|c| c.is_ascii_alphanumeric() || c == '-' || c == '_');
    Some(testlab_sandbox::default_cache_dir().filter(|_| is_a_name)?.with_file_name("runs").join(run_id))
}
