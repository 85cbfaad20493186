//! Reads a TCK's files from its folder, and nothing from outside it.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use testlab_compiler::Sources;
use testlab_contract::Limits;

pub(crate) struct Folder {
    /// A canonical path, with no symbolic link in it.
    pub root: PathBuf,
    pub limits: Limits,
}

impl Sources for Folder {
    fn read(&self, path: &str) -> io::Result<Arc<[u8]>> {
        let file = self.root.join(path).canonicalize()?;
        if !file.starts_with(&self.root) {
            return Err(io::Error::other("it is a link that leaves the TCK's folder; copy the file into the folder"));
        }
        let (limit, setting) = match path.split_once('/') {
            Some(("components", _)) => (self.limits.component_bytes, "component_bytes"),
            Some(("schemas" | "testdata", _)) => (self.limits.package_bytes, "package_bytes"),
            _ => (self.limits.yaml_bytes, "yaml_bytes"),
        };
        read_bounded(&file, limit, setting).map(Arc::from)
    }
}

/// The bytes of a regular file that is within the limit `limits.SETTING`.
pub(crate) fn read_bounded(path: &Path, limit: u64, setting: &str) -> io::Result<Vec<u8>> {
    let metadata = path.metadata()?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    if metadata.len() > limit {
        return Err(io::Error::other(format!("it is larger than {limit} bytes, the setting `limits.{setting}`")));
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    File::open(path)?.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}
