//! Compiled code and descriptions on disk. Every error here is a miss: the cache only ever saves time.
//!
//! An entry is its content followed by a checksum of its name and content. The checksum only detects damage. Other
//! users cannot plant code, because the folder and the entry must belong to this user and be closed to everyone else.

use std::fs::{self, DirBuilder, File, Metadata};
use std::io::{self, Read, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::PathBuf;

use rustix::fs::{Mode, OFlags};

const MAX_TOTAL_BYTES: u64 = 1 << 30;

/// `testlab/components` under `XDG_CACHE_HOME`, or under `~/.cache`.
pub fn default_cache_dir() -> Option<PathBuf> {
    let configured = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    let base = configured.or_else(|| Some(std::env::home_dir()?.join(".cache")).filter(|path| path.is_absolute()))?;
    Some(base.join("testlab/components"))
}

pub(crate) struct Cache {
    dir: PathBuf,
    max_bytes: u64,
}

impl Cache {
    pub fn new(dir: PathBuf) -> Self {
        Self { dir, max_bytes: MAX_TOTAL_BYTES }
    }

    pub fn read(&self, name: &str) -> Option<Vec<u8>> {
        // Opened through the folder that was checked, so that renaming a parent changes nothing.
        let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
        let mut file = File::from(rustix::fs::openat(self.open_dir().ok()?, name, flags, Mode::empty()).ok()?);
        file.metadata().ok().filter(|entry| entry.is_file() && is_private(entry) && entry.len() <= self.max_bytes)?;
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).ok()?;
        let (content, sum) = bytes.split_last_chunk()?;
        let length = (checksum(name, content) == *sum).then_some(content.len())?;
        bytes.truncate(length);
        Some(bytes)
    }

    pub fn write(&self, name: &str, content: &[u8]) {
        let _ = self.replace(name, content).and_then(|()| self.evict());
    }

    fn open_dir(&self) -> io::Result<File> {
        let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::CLOEXEC;
        let dir = File::from(rustix::fs::open(&self.dir, flags, Mode::empty())?);
        if is_private(&dir.metadata()?) { Ok(dir) } else { Err(io::ErrorKind::PermissionDenied.into()) }
    }

    fn replace(&self, name: &str, content: &[u8]) -> io::Result<()> {
        DirBuilder::new().recursive(true).mode(0o700).create(&self.dir)?;
        self.open_dir()?;
        let mut file = tempfile::NamedTempFile::new_in(&self.dir)?;
        file.write_all(content)?;
        file.write_all(&checksum(name, content))?;
        file.persist(self.dir.join(name))?;
        Ok(())
    }

    /// Removes the entries that were used longest ago, until the rest fit.
    fn evict(&self) -> io::Result<()> {
        let entries = fs::read_dir(&self.dir)?.flatten();
        let mut files: Vec<_> = entries.filter_map(|entry| Some((entry.metadata().ok()?, entry.path()))).collect();
        files.sort_by_key(|(file, _)| std::cmp::Reverse(file.accessed().ok().max(file.modified().ok())));
        let mut total = 0_u64;
        for (file, path) in files {
            total = total.saturating_add(file.len());
            if total > self.max_bytes {
                // Another process may have removed it already.
                let _ = fs::remove_file(path);
            }
        }
        Ok(())
    }
}

fn is_private(metadata: &Metadata) -> bool {
    metadata.uid() == rustix::process::geteuid().as_raw() && metadata.mode() & 0o077 == 0
}

fn checksum(name: &str, content: &[u8]) -> [u8; 4] {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(name.as_bytes());
    hasher.update(content);
    hasher.finalize().to_le_bytes()
}

#[cfg(test)]
mod tests {
    use std::fs::{FileTimes, Permissions};
    use std::os::unix::fs::{PermissionsExt, symlink};
    use std::time::{Duration, SystemTime};

    use tempfile::TempDir;

    use super::*;

    fn filled() -> (TempDir, Cache) {
        let home = TempDir::new().unwrap();
        let cache = Cache::new(home.path().join("a/b"));
        cache.write("entry", b"content");
        assert_eq!(cache.read("entry").unwrap(), b"content");
        (home, cache)
    }

    #[test]
    fn a_damaged_entry_is_a_miss() {
        let (_home, cache) = filled();
        let path = cache.dir.join("entry");
        let whole = fs::read(&path).unwrap();
        for at in 0..whole.len() {
            let mut flipped = whole.clone();
            flipped[at] ^= 1;
            for damaged in [&flipped[..], &whole[..at]] {
                fs::write(&path, damaged).unwrap();
                assert_eq!(cache.read("entry"), None);
            }
        }
    }

    #[test]
    fn an_entry_under_another_name_is_a_miss() {
        let (_home, cache) = filled();
        fs::rename(cache.dir.join("entry"), cache.dir.join("other")).unwrap();
        assert_eq!(cache.read("other"), None);
        symlink(cache.dir.join("other"), cache.dir.join("entry")).unwrap();
        assert_eq!(cache.read("entry"), None);
    }

    #[test]
    fn a_shared_folder_is_neither_read_nor_written() {
        let (_home, cache) = filled();
        fs::set_permissions(&cache.dir, Permissions::from_mode(0o770)).unwrap();
        assert_eq!(cache.read("entry"), None);
        cache.write("new", b"content");
        assert!(!cache.dir.join("new").exists());
    }

    #[test]
    fn an_entry_that_others_can_write_is_a_miss() {
        let (_home, cache) = filled();
        fs::set_permissions(cache.dir.join("entry"), Permissions::from_mode(0o666)).unwrap();
        assert_eq!(cache.read("entry"), None);
    }

    #[test]
    fn the_entry_used_longest_ago_makes_room() {
        let (_home, mut cache) = filled();
        cache.max_bytes = 25;
        cache.write("old", b"content");
        let past = SystemTime::now() - Duration::from_secs(60);
        let times = FileTimes::new().set_accessed(past).set_modified(past);
        File::open(cache.dir.join("old")).unwrap().set_times(times).unwrap();
        cache.write("new", b"content");
        assert_eq!(["entry", "old", "new"].map(|name| cache.read(name).is_some()), [true, false, true]);
    }
}
