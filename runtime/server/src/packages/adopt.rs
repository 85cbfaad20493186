//! Records the packages that are in `storage_dir` and not in the store, as after a change of `data_dir`.

use std::fs::DirEntry;
use std::path::Path;

use aws_lc_rs::digest::{SHA256, digest};
use jiff::Timestamp;
use testlab::contract::Limits;

use super::{FileName, Format, ID_BYTES, Package, Packages};
use crate::Error;
use crate::store::packages;

impl Packages {
    pub(super) async fn adopt(&self, limits: Limits) -> Result<(), Error> {
        for folder in entries(&self.folder).filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir())) {
            let Some(id) = folder.file_name().into_string().ok().filter(|name| is_id(name)) else { continue };
            let wanted = id.clone();
            let known = self.store.read(move |connection| packages::find(connection, &wanted)).await?;
            if known.is_some_and(|package| Path::new(&package.file_path).starts_with(&self.folder)) {
                continue;
            }
            let find = move || entries(&folder.path()).find_map(|file| record(&id, &file, &limits));
            if let Some(package) = self.workers.run(find).await? {
                // A record that already exists dates from before `storage_dir` was moved, so it is replaced.
                let replace = move |connection: &rusqlite::Connection| {
                    packages::remove(connection, &package.package_id)?;
                    packages::insert(connection, &package)
                };
                self.store.write(replace).await?;
            }
        }
        Ok(())
    }
}

fn entries(folder: &Path) -> impl Iterator<Item = DirEntry> + use<> {
    folder.read_dir().into_iter().flatten().flatten()
}

fn is_id(name: &str) -> bool {
    name.len() == 2 * ID_BYTES && name.bytes().all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f'))
}

/// The record of a package file. `None` if no upload could have left the file (a link, for example, which may lead out
/// of the store), or if it is too large to run.
fn record(id: &str, file: &DirEntry, limits: &Limits) -> Option<Package> {
    let FileName { name, version } = FileName::parse(file.file_name().to_str()?).ok()?;
    let metadata = file.metadata().ok().filter(|metadata| metadata.is_file())?;
    let bytes = testlab::package::read(&file.path(), limits).ok()?;
    let modified = metadata.modified().ok().and_then(|time| Timestamp::try_from(time).ok());
    Some(Package {
        package_id: id.to_owned(),
        name,
        version,
        format: Format::of(&bytes),
        size_bytes: metadata.len(),
        uploaded_at: modified.and_then(|time| Timestamp::from_microsecond(time.as_microsecond()).ok())?,
        checksum: hex::encode(digest(&SHA256, &bytes)),
        file_path: file.path().display().to_string(),
        label: Default::default(),
    })
}
