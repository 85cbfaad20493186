//! Takes in a package piece by piece. One that does not arrive whole leaves nothing behind.

use std::path::Path;
use std::time::Duration;
use std::{fs, io};

use aws_lc_rs::digest::{Context, SHA256};
use axum::http::StatusCode;
use tempfile::{NamedTempFile, TempPath};
use tokio::io::AsyncWriteExt;

use super::{FileName, Format, ID_BYTES, Package, Packages, unwritable};
use crate::error::{Answer, Refusal};
use crate::store::packages;
use crate::{create_private_folder, random_hex};

/// The age at which a partial upload is removed. No upload in progress is this old, even on another server that shares
/// `storage_dir`.
const ABANDONED_AFTER: Duration = Duration::from_secs(3600);

pub(crate) struct Upload<'a> {
    packages: &'a Packages,
    name: FileName,
    file: tokio::fs::File,
    /// Removes the file when it is dropped.
    path: TempPath,
    digest: Context,
    size_bytes: u64,
}

impl Packages {
    pub fn receive(&self, name: FileName) -> Answer<Upload<'_>> {
        let (file, path) = NamedTempFile::new_in(&self.incoming).map_err(unwritable)?.into_parts();
        Ok(Upload { packages: self, name, file: file.into(), path, digest: Context::new(&SHA256), size_bytes: 0 })
    }

    pub fn too_large(&self) -> Refusal {
        let detail =
            format!("the package has more than {} bytes, the setting `max_upload_bytes`", self.max_upload_bytes);
        Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, detail)
    }
}

impl Upload<'_> {
    pub async fn append(&mut self, piece: &[u8]) -> Answer<()> {
        self.size_bytes += piece.len() as u64;
        if self.size_bytes > self.packages.max_upload_bytes {
            return Err(self.packages.too_large());
        }
        self.digest.update(piece);
        self.file.write_all(piece).await.map_err(unwritable)
    }

    pub async fn finish(mut self) -> Answer<Package> {
        self.file.flush().await.map_err(unwritable)?;
        self.file.sync_all().await.map_err(unwritable)?;
        let package_id = random_hex::<ID_BYTES>()?;
        let folder = self.packages.folder.join(&package_id);
        let file = folder.join(self.name.stored());
        let file_path = file.display().to_string();
        let shelve = move || -> io::Result<Format> {
            let format = Format::of(&fs::read(&self.path)?);
            create_private_folder(&folder)?;
            self.path.persist_noclobber(file)?;
            Ok(format)
        };
        let package = Package {
            format: self.packages.workers.run(shelve).await?.map_err(unwritable)?,
            package_id,
            name: self.name.name,
            version: self.name.version,
            size_bytes: self.size_bytes,
            uploaded_at: crate::now(),
            checksum: hex::encode(self.digest.finish()),
            file_path,
            label: Default::default(),
        };
        let insert = |connection: &_| packages::insert(connection, &package).map(|()| package);
        Ok(self.packages.examine(self.packages.store.write(insert).await?).await?.0)
    }
}

/// Removes what a killed server had received of its uploads.
pub(super) fn remove_abandoned(incoming: &Path) {
    let age = |file: &fs::DirEntry| file.metadata().ok()?.modified().ok()?.elapsed().ok();
    for file in incoming.read_dir().into_iter().flatten().flatten() {
        if age(&file).is_some_and(|age| age > ABANDONED_AFTER) {
            crate::remove_file(&file.path());
        }
    }
}
