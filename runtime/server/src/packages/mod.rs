//! The uploaded packages: files under `storage_dir`, each with a record in the store.

mod adopt;
mod description;
mod loader;
mod name;
mod upload;

use std::io;
use std::path::{self, Component, Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use testlab::Tck;
use testlab::settings::Settings;
use utoipa::ToSchema;

pub(crate) use self::description::Description;
pub(crate) use self::loader::{Loader, PackageFile};
pub(crate) use self::name::FileName;

use crate::error::{Answer, Refusal};
use crate::store::{Store, packages};
use crate::workers::Workers;
use crate::{Error, create_private_folder};

/// Few, because finishing an upload reads the whole file into memory.
const WORKERS: usize = 2;
const ID_BYTES: usize = 6;

/// An uploaded package. This is also its stored form.
#[derive(Clone, Serialize, Deserialize, ToSchema)]
pub(crate) struct Package {
    /// 12 hex digits.
    pub package_id: String,
    /// The file's stem, up to its last `-`.
    pub name: String,
    /// The rest of the stem, or `1.0`.
    pub version: String,
    pub format: Format,
    pub size_bytes: u64,
    #[schema(value_type = String, format = DateTime)]
    pub uploaded_at: Timestamp,
    /// The SHA-256 of the file, in hex.
    pub checksum: String,
    /// On the server. A participant gets it empty.
    pub file_path: String,
    #[serde(flatten)]
    pub label: Label,
}

/// What a package said of itself when it was last opened.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub(crate) struct Label {
    pub tck_id: Option<String>,
    pub tck_name: Option<String>,
    pub tck_version: Option<String>,
    /// Why it cannot be opened, or is not valid.
    pub error: Option<String>,
}

impl Label {
    pub fn of(tck: &Tck) -> Self {
        let (id, metadata) = (&tck.plan().id, &tck.plan().metadata);
        let [tck_id, tck_name, tck_version] = [id, &metadata.name, &metadata.version].map(|text| Some(text.clone()));
        Self { tck_id, tck_name, tck_version, error: None }
    }
}

#[derive(Clone, Copy, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "UPPERCASE")]
pub(crate) enum Format {
    Plain,
    Encrypted,
}

impl Format {
    fn of(package: &[u8]) -> Self {
        if testlab::package::is_encrypted(package) { Self::Encrypted } else { Self::Plain }
    }
}

pub(crate) struct Packages {
    /// The canonical path of the packages' folder, with no symbolic link in it.
    folder: PathBuf,
    /// Where uploads are until they are whole.
    incoming: PathBuf,
    max_upload_bytes: u64,
    store: Arc<Store>,
    loader: Arc<Loader>,
    workers: Workers,
}

impl Packages {
    pub async fn open(settings: &Settings, store: Arc<Store>, loader: Arc<Loader>) -> Result<Self, Error> {
        let open = |name| {
            let folder = settings.storage_dir.join(name);
            create_private_folder(&folder).and_then(|()| folder.canonicalize()).map_err(|cause| {
                Error(format!("cannot keep packages in {}: {cause}; choose a writable `storage_dir`", folder.display()))
            })
        };
        let (folder, incoming) = (open("packages")?, open("incoming")?);
        upload::remove_abandoned(&incoming);
        let packages = Self {
            folder,
            incoming,
            max_upload_bytes: settings.max_upload_bytes,
            store,
            loader,
            workers: Workers::new(WORKERS),
        };
        packages.adopt(settings.limits).await?;
        for package in packages.store.read(packages::unexamined).await? {
            packages.examine(package).await?;
        }
        Ok(packages)
    }

    /// Opens a package, running none of its code, and brings its record up to date: a key may have been added since.
    pub async fn examine(&self, mut package: Package) -> Result<(Package, Option<Tck>), Error> {
        let opened = self.loader.for_describing(PackageFile::open(package.file_path.clone().into()).await).await;
        let unusable = |error: &Error| Label { error: Some(error.to_string()), ..Label::default() };
        let label = opened.as_ref().map_or_else(unusable, Label::of);
        if label != package.label {
            package.label = label;
            let changed = package.clone();
            self.store.write(move |connection| packages::update(connection, &changed)).await?;
        }
        Ok((package, opened.ok()))
    }

    pub async fn find(&self, id: String) -> Answer<Package> {
        self.store.read(move |connection| packages::find(connection, &id)).await?.ok_or_else(unknown)
    }

    pub async fn remove(&self, id: String) -> Answer<()> {
        let package =
            self.store.write(move |connection| packages::remove(connection, &id)).await?.ok_or_else(unknown)?;
        match tokio::fs::remove_dir_all(self.folder.join(package.package_id)).await {
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(unwritable(cause)),
            _ => Ok(()),
        }
    }

    /// The file at a path that a client gave. The refusal tells nothing about what is outside the store.
    pub async fn locate(&self, path: &Path) -> Answer<PathBuf> {
        if path.extension().is_none_or(|suffix| suffix != "tck") {
            return Err(Refusal::bad_request("`path` must name a .tck file"));
        }
        let outside = || Refusal::forbidden("`path` is not in the package store; upload the package, and give its id");
        let path = path::absolute(path).map_err(|_| outside())?;
        if path.components().any(|part| part == Component::ParentDir) {
            return Err(outside());
        }
        for place in path.ancestors() {
            match tokio::fs::canonicalize(place).await {
                Ok(real) if !real.starts_with(&self.folder) => break,
                Ok(real) if place == path && real.is_file() => return Ok(real),
                Ok(_) => return Err(Refusal::not_found("there is no package at `path`; upload it again")),
                Err(_) => {}
            }
        }
        Err(outside())
    }
}

fn unknown() -> Refusal {
    Refusal::not_found("there is no package with this id; GET /testlab/packages lists them")
}

fn unwritable(cause: io::Error) -> Refusal {
    Refusal::internal(format!(
        "cannot change the package store: {cause}; see that `storage_dir` is writable and has room"
    ))
}
