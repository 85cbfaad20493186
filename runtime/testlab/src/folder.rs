//! Reads a TCK's files from its folder, and nothing from outside it.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use testlab_compiler::Sources;
use testlab_contract::Limits;
use testlab_package::{Files, INDEX, gather, kit_digest};

use crate::Error;

pub(crate) struct Folder {
    /// A canonical path, with no symbolic link in it.
    root: PathBuf,
    /// The manifest's file name.
    pub manifest: String,
    pub limits: Limits,
    /// What a package of it would hold, so that the bytes which run are those that the digest covers. A folder that
    /// cannot be packaged has the reason instead, and may still run.
    pub gathered: Result<Arc<Files>, String>,
}

impl Folder {
    /// A folder stands for its `index.yaml`.
    pub fn of_manifest(path: &Path, limits: Limits) -> Result<Self, Error> {
        let path = if path.is_dir() { path.join(INDEX) } else { path.to_owned() };
        let unreadable = |cause| Error::Refused(format!("cannot read the manifest {}: {cause}", path.display()));
        let file = path.canonicalize().map_err(unreadable)?;
        let manifest = file.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let gathered = gather(&file, &limits).map(Arc::new).map_err(|cause| cause.to_string());
        Ok(Self { root: file.parent().unwrap_or(&file).to_owned(), manifest, limits, gathered })
    }

    pub fn digest(&self) -> Option<String> {
        self.gathered.as_deref().ok().map(kit_digest)
    }
}

impl Sources for Folder {
    fn read(&self, path: &str) -> io::Result<Arc<[u8]>> {
        let (limit, setting) = match path.split_once('/') {
            Some(("components", _)) => (self.limits.component_bytes, "component_bytes"),
            Some(("schemas" | "testdata" | "apis", _)) => (self.limits.package_bytes, "package_bytes"),
            _ => (self.limits.yaml_bytes, "yaml_bytes"),
        };
        let name = if path == self.manifest { INDEX } else { path };
        let gathered = self.gathered.as_ref().ok().and_then(|files| files.get(name));
        if let Some(bytes) = gathered.filter(|bytes| bytes.len() as u64 <= limit) {
            return Ok(Arc::clone(bytes));
        }
        let file = self.root.join(path).canonicalize()?;
        if !file.starts_with(&self.root) {
            return Err(io::Error::other("it is a link that leaves the TCK's folder; copy the file into the folder"));
        }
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
