//! Writes generated files, or checks that the ones on disk are current.

use std::fs;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use testlab::report::Terminal;

use crate::session::counted;

/// `files` holds names and contents. Other files in the folder are left alone.
pub fn write_or_check(folder: &Path, files: &[(String, String)], check: bool) -> Result<ExitCode> {
    let total = counted(files.len(), "file");
    if check {
        let is_stale =
            |(name, text): &&(String, String)| fs::read(folder.join(name)).ok().as_deref() != Some(text.as_bytes());
        let stale: Vec<&str> = files.iter().filter(is_stale).map(|(name, _)| name.as_str()).collect();
        if !stale.is_empty() {
            bail!("out of date in {}: {}; run this again without --check", folder.display(), stale.join(", "));
        }
        Terminal::stdio().out(&format!("Up to date: {total} in {}\n", folder.display()));
    } else {
        fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
        for (name, text) in files {
            let file = folder.join(name);
            fs::write(&file, text).with_context(|| format!("cannot write {}", file.display()))?;
        }
        Terminal::stdio().out(&format!("Wrote {total} to {}\n", folder.display()));
    }
    Ok(ExitCode::SUCCESS)
}
