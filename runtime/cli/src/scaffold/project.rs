//! A project's files, gathered first so that none is written if any is in the way.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use include_dir::Dir;

const LONGEST_NAME: usize = 50;

pub struct Project {
    /// The folder's name, made fit to be an id.
    pub name: String,
    folder: PathBuf,
    files: Vec<(PathBuf, Vec<u8>)>,
}

impl Project {
    pub fn in_folder(folder: &Path) -> Result<Self> {
        // `.` and `..` have no name until they are resolved. A folder that does not exist yet keeps its written name.
        let resolved = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
        let written = resolved.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
        let words = written.split(|character: char| !character.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let name = words.collect::<Vec<_>>().join("-");
        ensure!(
            name.starts_with(|first: char| first.is_ascii_lowercase()) && name.len() <= LONGEST_NAME,
            "the project is named after its folder, so the name of {} must start with a letter and have at most \
             {LONGEST_NAME} characters",
            folder.display()
        );
        Ok(Self { name, folder: folder.to_owned(), files: Vec::new() })
    }

    pub fn add(&mut self, path: PathBuf, content: impl Into<Vec<u8>>) {
        self.files.push((self.folder.join(path), content.into()));
    }

    /// Fills in `{{name}}`, and drops the ending `.in` that hides a template from cargo and git.
    pub fn add_template(&mut self, template: &'static Dir) {
        for file in files_of(template) {
            let hidden = file.path().extension().is_some_and(|ending| ending == "in");
            let path = if hidden { file.path().with_extension("") } else { file.path().to_owned() };
            self.add(path, String::from_utf8_lossy(file.contents()).replace("{{name}}", &self.name));
        }
    }

    pub fn write(&self) -> Result<()> {
        if let Some((path, _)) = self.files.iter().find(|(path, _)| path.symlink_metadata().is_ok()) {
            bail!("{} already exists, so nothing was written; choose another folder", path.display());
        }
        self.files.iter().try_for_each(|(path, content)| {
            fs::create_dir_all(path.parent().unwrap_or(&self.folder))
                .and_then(|()| File::create_new(path)?.write_all(content))
                .with_context(|| format!("cannot write {}", path.display()))
        })
    }
}

/// The files in `dir`, at any depth.
pub fn files_of(dir: &'static Dir) -> Vec<&'static include_dir::File<'static>> {
    dir.files().chain(dir.dirs().flat_map(files_of)).collect()
}
