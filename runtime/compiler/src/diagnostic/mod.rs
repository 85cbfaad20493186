//! Turns the faults that the compiler records into the diagnostics that an author reads.

mod faults;
mod locate;
mod quote;
mod render;
mod secrets;
mod source_text;

use std::collections::HashSet;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use serde::Serialize;
use testlab_mask::Masker;

pub(crate) use faults::{Faults, Level};
pub use render::render;
pub(crate) use source_text::SourceText;

use crate::Rigor;
use crate::files::File;
use quote::Quoter;

/// The most diagnostics of one severity that are listed for one file.
const MAX_LISTED: usize = 200;
const MAX_MESSAGE_CHARS: usize = 2000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Error,
    Warning,
}

/// One finding. Its text is masked and has no control characters.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Diagnostic {
    pub severity: Severity,
    /// From the TCK's root.
    pub file: String,
    pub line: usize,
    pub column: usize,
    /// The place in the document, such as `execution[0].uses`. Empty for the file as a whole.
    pub path: String,
    /// The cause, then the remedy.
    pub message: String,
    /// `None` where it cannot be quoted safely.
    pub source_line: Option<String>,
    /// The bytes of `source_line` that are at fault.
    #[serde(skip)]
    highlight: Range<usize>,
}

impl Diagnostic {
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

impl Severity {
    fn marker(self) -> &'static str {
        match self {
            Self::Error => "[ERROR]",
            Self::Warning => "[WARN ]",
        }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {}:{}:{}: {}", self.severity.marker(), self.file, self.line, self.column, self.message)
    }
}

/// The findings of all files, file by file and in reading order.
pub(crate) fn collect(files: &[File], rigor: Rigor) -> Vec<Diagnostic> {
    if files.iter().all(|file| file.faults.is_empty()) {
        return Vec::new();
    }
    let masker = Arc::new(Masker::new());
    let hidden: Vec<_> = files.iter().map(|file| secrets::find(file, &masker)).collect();
    let with_faults = files.iter().zip(hidden).filter(|(file, _)| !file.faults.is_empty());
    with_faults
        .flat_map(|(file, hidden)| of_file(file, &Quoter::new(file, hidden, Arc::clone(&masker)), &masker, rigor))
        .collect()
}

fn of_file(file: &File, quoter: &Quoter, masker: &Masker, rigor: Rigor) -> Vec<Diagnostic> {
    let mut faults = file.faults.take();
    faults.sort_by_key(|fault| fault.span.start);
    // An alias repeats the faults of its anchor.
    let mut seen = HashSet::new();
    let (mut errors, mut warnings) = (0, 0);
    let mut diagnostics = Vec::new();
    for fault in faults.iter().filter(|fault| seen.insert((fault.span, &fault.message))) {
        let severity = fault.level.severity(rigor);
        let count = if severity == Severity::Error { &mut errors } else { &mut warnings };
        *count += 1;
        let message = match *count {
            ..=MAX_LISTED => &fault.message,
            count if count == MAX_LISTED + 1 => "from here on, this file has more such findings than are listed",
            _ => continue,
        };
        let (source_line, highlight) = quoter.quote(fault.span).unzip();
        let path = file.root.as_ref().map(|root| locate::path(root, fault.span, fault.missing_key));
        diagnostics.push(Diagnostic {
            severity,
            file: printable(&file.path),
            line: fault.span.start.line,
            column: fault.span.start.column,
            path: printable(&masker.text(&path.unwrap_or_default())),
            message: printable(&testlab_mask::truncate(&masker.text(message), MAX_MESSAGE_CHARS)),
            source_line,
            highlight: highlight.unwrap_or_default(),
        });
    }
    diagnostics
}

/// Takes out what could move a terminal's cursor, recolour it or reorder its text.
fn printable(text: &str) -> String {
    let shown = |character: char| match character {
        '\t' | '\n' => ' ',
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => char::REPLACEMENT_CHARACTER,
        _ if character.is_control() => char::REPLACEMENT_CHARACTER,
        _ => character,
    };
    text.chars().map(shown).collect()
}
