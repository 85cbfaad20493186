//! Collecting from a source folder what goes into a package.

use std::fs;
use std::path::{Path, PathBuf};

use testlab_contract::Limits;

use crate::entries::{Budget, required};
use crate::index::{ASSET_FOLDERS, Index};
use crate::{Error, Files, INDEX, Result, disk};

/// Reads the manifest at `index`, the tests and components that it lists, and all of `schemas/` and `testdata/`.
///
/// A symbolic link is followed only within the manifest's folder, so that no other file is published by accident.
pub fn gather(index: &Path, limits: &Limits) -> Result<Files> {
    let root = resolve(&Path::new(".").join(index).with_file_name(""))?;
    let mut sources = Sources { root, files: Files::new(), budget: Budget::new(limits) };
    sources.add_file(INDEX, index)?;
    for path in Index::parse(required(&sources.files, INDEX)?, limits)?.needed_paths() {
        sources.add_file(path, &sources.locate(path)?)?;
    }
    for folder in ASSET_FOLDERS {
        if sources.root.join(folder).exists() {
            sources.add_tree(folder)?;
        }
    }
    Ok(sources.files)
}

struct Sources<'a> {
    root: PathBuf,
    files: Files,
    budget: Budget<'a>,
}

impl Sources<'_> {
    fn locate(&self, path: &str) -> Result<PathBuf> {
        let written = self.root.join(path);
        let real = resolve(&written)?;
        if !real.starts_with(&self.root) {
            let problem = "is a link that leads out of the TCK's folder; put a copy in its place";
            return Err(Error::UnsafeFile { path: written, problem });
        }
        Ok(real)
    }

    fn add_tree(&mut self, path: &str) -> Result<()> {
        let real = self.locate(path)?;
        if !real.is_dir() {
            return self.add_file(path, &real);
        }
        let written = self.root.join(path);
        if written.ancestors().skip(1).any(|above| above.canonicalize().is_ok_and(|above| above == real)) {
            return Err(Error::UnsafeFile { path: written, problem: "is a link to a folder above it; remove it" });
        }
        for child in fs::read_dir(&real).map_err(Error::io("read", &real))? {
            let child = child.map_err(Error::io("read", &real))?;
            let problem = "has a name that is not UTF-8; rename it";
            let name =
                child.file_name().into_string().map_err(|_| Error::UnsafeFile { path: child.path(), problem })?;
            self.add_tree(&format!("{path}/{name}"))?;
        }
        Ok(())
    }

    fn add_file(&mut self, path: &str, file: &Path) -> Result<()> {
        let found = file.metadata().map_err(Error::io("read", file))?;
        if !found.is_file() {
            return Err(Error::UnsafeFile { path: file.to_owned(), problem: "is not a regular file" });
        }
        self.budget.spend(found.len())?;
        let mut content = Vec::new();
        disk::read_into(file, found.len(), &mut content)?;
        self.files.insert(path.to_owned(), content.into());
        Ok(())
    }
}

fn resolve(path: &Path) -> Result<PathBuf> {
    path.canonicalize().map_err(Error::io("read", path))
}
