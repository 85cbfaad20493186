//! Reading with a cap, and writing so that a file is either whole or untouched.

use std::fs::{DirBuilder, File, Permissions};
use std::io::{Read, Write};
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::entries::Entries;
use crate::{Error, Result};

/// Who may read what is written.
#[derive(Clone, Copy)]
pub enum Readers {
    Owner,
    /// As far as the umask allows.
    Anyone,
}

impl Readers {
    fn folder_mode(self) -> u32 {
        match self {
            Readers::Owner => 0o700,
            Readers::Anyone => 0o777,
        }
    }

    fn file_mode(self) -> u32 {
        self.folder_mode() & 0o666
    }
}

/// Appends at most `cap` bytes of the file to `buffer`.
pub fn read_into(path: &Path, cap: u64, buffer: &mut Vec<u8>) -> Result<usize> {
    File::open(path).and_then(|file| file.take(cap).read_to_end(buffer)).map_err(Error::io("read", path))
}

pub fn create_folder(folder: &Path, readers: Readers) -> Result<()> {
    DirBuilder::new().recursive(true).mode(readers.folder_mode()).create(folder).map_err(Error::io("create", folder))
}

/// Replaces `path` in one step, creating its folder. A symbolic link in its place is replaced, not followed.
pub fn write(path: &Path, content: &[u8], readers: Readers) -> Result<()> {
    let folder = path.parent().unwrap_or(path);
    create_folder(folder, readers)?;
    let replace = || {
        let permissions = Permissions::from_mode(readers.file_mode());
        let mut file = tempfile::Builder::new().permissions(permissions).tempfile_in(folder)?;
        file.write_all(content)?;
        file.as_file().sync_all()?;
        file.persist(path)?;
        Ok(())
    };
    replace().map_err(Error::io("write", path))
}

/// Merges `files`, whose names are safe paths, into `folder`. Nothing is written if anything is in the way.
pub fn write_tree(folder: &Path, files: &Entries, readers: Readers) -> Result<Vec<PathBuf>> {
    files.keys().try_for_each(|name| check_way(folder, Path::new(name)))?;
    let write_file = |(name, content): (&String, &Arc<[u8]>)| {
        let path = folder.join(name);
        write(&path, content, readers).map(|()| path)
    };
    files.iter().map(write_file).collect()
}

fn check_way(folder: &Path, name: &Path) -> Result<()> {
    for part in name.ancestors().filter(|part| !part.as_os_str().is_empty()) {
        let path = folder.join(part);
        // A symbolic link to a folder does not count as a folder, so nothing is written through one.
        if path.symlink_metadata().is_ok_and(|found| found.is_dir() == (part == name)) {
            return Err(Error::UnsafeFile { path, problem: "is in the way; remove it or choose an empty folder" });
        }
    }
    Ok(())
}
