//! Files that only their owner can read.

use std::fs::{DirBuilder, File, OpenOptions};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use jiff::Timestamp;

/// Writes a report, creating its folders.
pub fn write_private(path: &Path, content: &[u8]) -> io::Result<()> {
    open(path, OpenOptions::new().create(true).truncate(true))
        .and_then(|mut file| file.write_all(content))
        .map_err(|error| cannot_write("report", path, &error))
}

/// Creates `FOLDER/YYYY-MM-DD/HH-MM-SS-mmm_RUN.EXTENSION`.
pub fn create_record(what: &str, folder: &Path, run_id: &str, extension: &str) -> io::Result<(File, PathBuf)> {
    let now = format!("{:.3}", Timestamp::now());
    let (day, time) = now.trim_end_matches('Z').split_once('T').unwrap_or_default();
    let path = folder.join(day).join(format!("{}_{run_id}.{extension}", time.replace([':', '.'], "-")));
    match open(&path, OpenOptions::new().create_new(true)) {
        Ok(file) => Ok((file, path)),
        Err(error) => Err(cannot_write(what, &path, &error)),
    }
}

pub fn cannot_write(what: &str, path: &Path, error: &io::Error) -> io::Error {
    let remedy = "choose a folder that is writable and has room";
    io::Error::new(error.kind(), format!("cannot write the {what} {}: {error}; {remedy}", path.display()))
}

fn open(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    if let Some(folder) = path.parent() {
        DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    }
    options.write(true).mode(0o600).open(path)
}
