//! A TCK's files under their source paths, and where each goes in a package.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use testlab_contract::{Extension, Limits};

use crate::entries::{BUNDLE, COMPONENTS, Entries, required};
use crate::index::{APIS_FOLDER, ASSET_FOLDERS, COMPONENTS_FOLDER, DeclaredComponent, Index, TESTS_FOLDER, path_in};
use crate::{Error, Result, digest};

/// The name of the TCK's manifest among its [`Files`].
pub const INDEX: &str = "index.yaml";
const ASSET_PREFIX: &str = "assets/";

/// Files by their path in a source folder, such as `index.yaml`, `tests/a.yaml` or `components/acme.wasm`.
pub type Files = BTreeMap<String, Arc<[u8]>>;

/// SHA-256, in hex, over what `sha256sum --zero` prints for the files in the order of their paths. It never changes.
pub fn kit_digest(files: &Files) -> String {
    let sha256 = |bytes: &[u8]| hex::encode(aws_lc_rs::digest::digest(&aws_lc_rs::digest::SHA256, bytes));
    sha256(files.iter().map(|(path, content)| format!("{}  {path}\0", sha256(content))).collect::<String>().as_bytes())
}

/// A TCK as a package holds it.
#[derive(Clone, Debug, PartialEq)]
pub struct Contents {
    pub files: Files,
    /// One for each entry of the manifest's `components`, in the same order.
    pub components: Vec<ComponentRecord>,
}

/// What a package says of a component that it ships, so that it can be audited without being run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ComponentRecord {
    pub id: String,
    /// The file, under `components/`.
    pub source: String,
    /// See [`digest`].
    pub digest: String,
    /// What the component's `describe` export said when the package was compiled.
    pub contract: Extension,
    /// As written in the manifest.
    pub allow: Value,
}

impl Contents {
    /// Records each component that the manifest among `files` declares. `contract_of` is given its id.
    pub fn new(files: Files, mut contract_of: impl FnMut(&str) -> Option<Extension>, limits: &Limits) -> Result<Self> {
        let record = |DeclaredComponent { id, source, path, allow }| {
            let digest = digest(required(&files, &path)?);
            match contract_of(&id) {
                Some(contract) => Ok(ComponentRecord { id, source, digest, contract, allow }),
                None => Err(Error::ComponentRecord { id, problem: "has no contract" }),
            }
        };
        let declared = Index::parse(required(&files, INDEX)?, limits)?.components;
        let components = declared.into_iter().map(record).collect::<Result<_>>()?;
        Ok(Self { files, components })
    }

    /// The binary of one of `components`.
    pub fn binary(&self, component: &ComponentRecord) -> Result<&[u8]> {
        required(&self.files, &path_in(COMPONENTS_FOLDER, &component.source)?)
    }

    /// Makes sure that nothing listed is missing, and that the records show an auditor what a run would use.
    pub(crate) fn check(&self, limits: &Limits) -> Result<Index> {
        let index = Index::parse(required(&self.files, INDEX)?, limits)?;
        index.needed_paths().try_for_each(|path| required(&self.files, path).map(drop))?;
        let refuse = |id: &str, problem| Err(Error::ComponentRecord { id: id.to_owned(), problem });
        if let Some(extra) = self.components.get(index.components.len()) {
            return refuse(&extra.id, "belongs to no component that the TCK declares");
        }
        for (position, declared) in index.components.iter().enumerate() {
            let Some(record) = self.components.get(position) else { return refuse(&declared.id, "is missing") };
            if (&record.id, &record.source, &record.allow) != (&declared.id, &declared.source, &declared.allow) {
                return refuse(&declared.id, "differs from what the TCK declares");
            }
            if record.digest != digest(self.binary(record)?) {
                return refuse(&declared.id, "has the digest of another file");
            }
        }
        Ok(index)
    }

    /// Every entry of a readable package but its manifest and signature.
    pub(crate) fn pack(&self) -> Result<Entries> {
        let mut entries = Entries::new();
        for (path, content) in &self.files {
            let name = match path.as_str() {
                INDEX => BUNDLE.to_owned(),
                path if is_asset(path) => format!("{ASSET_PREFIX}{path}"),
                path if is_in(&[TESTS_FOLDER, COMPONENTS_FOLDER], path) => path.to_owned(),
                _ => return Err(Error::UnsafePath { name: path.clone(), reason: "it is in none of a TCK's folders" }),
            };
            entries.insert(name, content.clone());
        }
        if !self.components.is_empty() {
            let records = serde_json::to_vec_pretty(&self.components);
            entries.insert(COMPONENTS.to_owned(), records.map_err(|cause| Error::malformed(COMPONENTS, cause))?.into());
        }
        Ok(entries)
    }

    /// Reads verified entries whose names are safe paths.
    pub(crate) fn unpack(entries: &Entries, limits: &Limits) -> Result<Self> {
        let bundle = entries.get(BUNDLE).ok_or_else(|| Error::Missing(BUNDLE.to_owned()))?;
        let mut files = Files::from([(INDEX.to_owned(), bundle.clone())]);
        for (name, content) in entries {
            let path = name.strip_prefix(ASSET_PREFIX).unwrap_or(name);
            // `assets/` sorts first, and so wins over the same asset at the top.
            if is_asset(path) || is_in(&[TESTS_FOLDER, COMPONENTS_FOLDER], name) {
                files.entry(path.to_owned()).or_insert_with(|| content.clone());
            }
        }
        let records = entries.get(COMPONENTS).map(|json| serde_json::from_slice(json)).transpose();
        let components = records.map_err(|cause| Error::malformed(COMPONENTS, cause))?.unwrap_or_default();
        let contents = Self { files, components };
        contents.check(limits)?;
        Ok(contents)
    }
}

fn is_asset(path: &str) -> bool {
    is_in(&ASSET_FOLDERS, path) || is_in(&[APIS_FOLDER], path)
}

fn is_in(folders: &[&str], path: &str) -> bool {
    path.split_once('/').is_some_and(|(folder, _)| folders.contains(&folder))
}
