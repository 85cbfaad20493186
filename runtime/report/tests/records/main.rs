//! The records of a sample run, against their expected text. `UPDATE_EXPECTED=1` rewrites the files in `expected/`.

mod console;
mod reports;
mod sample;
mod trace;

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use testlab_events::Listener;
use testlab_report::Trace;

fn assert_expected(name: &str, actual: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/records/expected").join(name);
    let actual = without_times(actual);
    if std::env::var_os("UPDATE_EXPECTED").is_some() {
        fs::write(&path, &actual).unwrap();
    }
    assert_eq!(actual, fs::read_to_string(path).unwrap(), "{name} differs");
}

/// Sets clocks and measured durations to zero.
fn without_times(text: &str) -> String {
    let time = r#"\d{4}-\d\d-\d\d[ T][\d:.+]+|(?<=PASSED |FAILED |SKIPPED )\d+(?=ms)|\d\.\d(?=s)|(?<=time="|"duration_ms": )[\d.]+"#;
    let zero = |found: &fancy_regex::Captures<'_, str>| match found[0].len() {
        19.. => "TIME",
        3 if text[found.get(0).unwrap().end()..].starts_with('s') => "0.0",
        _ => "0",
    };
    fancy_regex::Regex::new(time).unwrap().replace_all(text, zero).into_owned()
}

/// A trace file that lasts as long as this value.
struct TraceFile {
    path: PathBuf,
    _folder: TempDir,
}

impl TraceFile {
    fn of<T>(play: impl FnOnce(Vec<Box<dyn Listener>>) -> T) -> Self {
        Self::limited(u64::MAX, play).0
    }

    fn limited<T>(limit: u64, play: impl FnOnce(Vec<Box<dyn Listener>>) -> T) -> (Self, T) {
        let folder = TempDir::new().unwrap();
        let trace = Trace::create(&folder.path().join("data"), sample::RUN_ID, limit).unwrap();
        (Self { path: trace.path().to_owned(), _folder: folder }, play(vec![Box::new(trace)]))
    }

    fn text(&self) -> String {
        fs::read_to_string(&self.path).unwrap()
    }
}
