//! The named byte strings of an archive, and the rules for their names, number and size.

use std::collections::BTreeMap;
use std::sync::Arc;

use testlab_contract::Limits;

use crate::{Error, Result};

pub const MANIFEST: &str = "manifest.yaml";
pub const BUNDLE: &str = "tck-bundle.yaml";
pub const COMPONENTS: &str = "components.json";
pub const PAYLOAD: &str = "payload.enc";
pub const SIGNATURE: &str = "signature.sig";

/// Sorted by the bytes of the name, which is the order that the checksum needs.
pub type Entries = BTreeMap<String, Arc<[u8]>>;

pub fn required<'a>(entries: &'a Entries, name: &str) -> Result<&'a [u8]> {
    entries.get(name).map(AsRef::as_ref).ok_or_else(|| Error::Missing(name.to_owned()))
}

/// What is left of the limits on a package's size.
pub struct Budget<'a> {
    limits: &'a Limits,
    bytes: u64,
    entries: u64,
}

impl<'a> Budget<'a> {
    pub fn new(limits: &'a Limits) -> Self {
        Self { limits, bytes: limits.package_bytes, entries: limits.package_entries }
    }

    /// Accounts for one entry of `size` bytes.
    pub fn spend(&mut self, size: u64) -> Result<()> {
        self.entries = self.entries.checked_sub(1).ok_or(Error::TooManyEntries(self.limits.package_entries))?;
        self.bytes = self.bytes.checked_sub(size).ok_or(Error::TooLarge(self.limits.package_bytes))?;
        Ok(())
    }
}

/// The path without its empty and `.` segments, unless it could lead out of a folder on any system.
pub fn safe_path(name: &str) -> Result<String> {
    let segments: Vec<&str> = name.split('/').filter(|segment| !matches!(*segment, "" | ".")).collect();
    let reason = if name.contains(['\0', '\\']) {
        "it holds a backslash or a NUL"
    } else if name.starts_with('/') || matches!(name.as_bytes(), [drive, b':', ..] if drive.is_ascii_alphabetic()) {
        "it is absolute"
    } else if segments.contains(&"..") {
        "it leaves its folder through `..`"
    } else if segments.is_empty() {
        "it names nothing"
    } else {
        return Ok(segments.join("/"));
    };
    Err(Error::UnsafePath { name: name.to_owned(), reason })
}

/// The entries that are files, under their safe paths. No path may be taken twice, as a file or as a folder.
pub fn safe_files(entries: &Entries) -> Result<Entries> {
    let mut files = Entries::new();
    for (name, content) in entries {
        let path = safe_path(name)?;
        if !name.ends_with('/') && files.insert(path, content.clone()).is_some() {
            return Err(Error::RepeatedEntry(name.clone()));
        }
    }
    for path in files.keys() {
        let folder = format!("{path}/");
        let next = files.range(folder.clone()..).next();
        if next.is_some_and(|(other, _)| other.starts_with(&folder)) {
            return Err(Error::RepeatedEntry(path.clone()));
        }
    }
    Ok(files)
}
