//! Reads a trace, line by line.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use super::RunReport;
use super::assemble::Assembly;
use super::wire::Event;
use crate::escape;
use crate::trace::SPEC_VERSION;

const REMEDY: &str = "give a .jsonl file that `testlab run` wrote under its data folder";

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("cannot read the trace {}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
    #[error("{} is empty; {REMEDY}", path.display())]
    Empty { path: PathBuf },
    #[error("{}:{line} is not an event of a trace: {}; {REMEDY}", path.display(), escape(cause))]
    Foreign { path: PathBuf, line: u64, cause: String },
}

impl RunReport {
    /// Builds the report of the run in `trace`. If the trace stops early or lacks events, the run is unfinished.
    pub fn read(trace: &Path) -> Result<Self, ReadError> {
        let file = File::open(trace).map_err(|cause| ReadError::Io { path: trace.to_owned(), cause })?;
        Self::read_from(BufReader::new(file), trace)
    }

    /// As [`read`](Self::read). `trace` only names the `reader` in messages.
    pub fn read_from(mut reader: impl BufRead, trace: &Path) -> Result<Self, ReadError> {
        let unreadable = |cause| ReadError::Io { path: trace.to_owned(), cause };
        let (mut assembly, mut text) = (None, Vec::new());
        for line in 1.. {
            text.clear();
            if reader.read_until(b'\n', &mut text).map_err(unreadable)? == 0 {
                break;
            }
            let taken = match serde_json::from_slice(&text) {
                Ok(event) => take(&mut assembly, &event),
                Err(_) if text.trim_ascii().is_empty() => Ok(()),
                // The writer was stopped in the middle of its last line.
                Err(_) if !text.ends_with(b"\n") && assembly.as_ref().is_some_and(Assembly::is_open) => break,
                Err(error) => Err(error.to_string()),
            };
            taken.map_err(|cause| ReadError::Foreign { path: trace.to_owned(), line, cause })?;
        }
        assembly.map(Assembly::finish).ok_or_else(|| ReadError::Empty { path: trace.to_owned() })
    }
}

fn take(assembly: &mut Option<Assembly>, event: &Event) -> Result<(), String> {
    let taken = match (assembly.as_mut(), event.kind == "tck.start") {
        _ if event.specversion != SPEC_VERSION => return Err(format!("its specversion is not {SPEC_VERSION}")),
        (None, true) => Assembly::start(event).map(|started| *assembly = Some(started)),
        (None, false) => return Err("a trace begins with tck.start".to_owned()),
        (Some(assembly), false) if assembly.is_open() => assembly.take(event),
        (Some(_), _) => return Err("a trace holds one run, from its tck.start to its tck.end".to_owned()),
    };
    taken.map_err(|error| format!("in the data of {}, {error}", event.kind))
}
