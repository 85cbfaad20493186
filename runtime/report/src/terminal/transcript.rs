//! A copy of all that a run prints.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::files::{cannot_write, create_record};

const WHAT: &str = "transcript";

pub struct Transcript {
    file: File,
    pub path: PathBuf,
    /// A line is written once it has ended, since a carriage return may yet replace it.
    unfinished: String,
}

impl Transcript {
    pub fn create(logs_dir: &Path, run_id: &str) -> io::Result<Self> {
        let (file, path) = create_record(WHAT, logs_dir, run_id, "log")?;
        Ok(Self { file, path, unfinished: String::new() })
    }

    /// Takes text that has no escape codes.
    pub fn append(&mut self, text: &str) -> io::Result<()> {
        self.unfinished.push_str(text);
        let Some(end) = self.unfinished.rfind('\n') else { return Ok(()) };
        let lines = &self.unfinished[..=end];
        let written = if lines.contains('\r') {
            let shown = lines.lines().flat_map(|line| [line.rsplit('\r').next().unwrap_or(line), "\n"]);
            self.file.write_all(shown.collect::<String>().as_bytes())
        } else {
            self.file.write_all(lines.as_bytes())
        };
        self.unfinished.drain(..=end);
        written.map_err(|error| cannot_write(WHAT, &self.path, &error))
    }
}

impl Drop for Transcript {
    fn drop(&mut self) {
        if !self.unfinished.is_empty() {
            // Nobody is left to tell of an error.
            let _ = self.append("\n");
        }
    }
}
