//! Lets a quoted or bracketed value continue at any indentation, as other YAML 1.1 readers do.
//!
//! The parser enforces YAML 1.2's indentation rule, which can reject even a `}` lined up under its key. Leading spaces
//! mean nothing on such a line, so the rejected line is padded with spaces and the text is parsed again.

use std::borrow::Cow;
use std::collections::BTreeSet;

use saphyr_parser::{Marker, ScanError};

use crate::Position;

/// How much text may be read again for one file.
const MOST_BYTES_REREAD: usize = 32 << 20;
const WIDEST: usize = 256;

#[derive(Default)]
pub(crate) struct Padding {
    /// The numbers of the padded lines, counted from 1.
    lines: BTreeSet<usize>,
    width: usize,
}

impl Padding {
    /// Pads one more line of `text`, if that may cure `error`.
    pub fn grow(&mut self, text: &str, error: &ScanError) -> bool {
        let marked = error.marker().line();
        let line = match error.info() {
            "invalid indentation" | "invalid indentation in flow construct" => Some(marked),
            // The mark is at the opening quote.
            "invalid indentation in quoted scalar" => (marked + 1..).find(|line| !self.lines.contains(line)),
            _ => None,
        };
        let Some(line) = line else { return false };
        if self.lines.is_empty() {
            // The parser takes a lone CR for a line break, so its line numbers would not be ours.
            if text.lines().any(|line| line.contains('\r')) {
                return false;
            }
            let indentation = |line: &str| line.len() - line.trim_start_matches([' ', '-', '?', ':']).len();
            self.width = WIDEST.min(text.lines().map(indentation).max().unwrap_or(0) + 1);
        }
        let length = text.len() + self.lines.len() * self.width;
        self.lines.len().saturating_mul(length) < MOST_BYTES_REREAD && self.lines.insert(line)
    }

    pub fn apply<'t>(&self, text: &'t str) -> Cow<'t, str> {
        if self.lines.is_empty() {
            return text.into();
        }
        let spaces = " ".repeat(self.width);
        let lines = text.split_inclusive('\n').zip(1..);
        lines
            .flat_map(|(line, number)| [if self.lines.contains(&number) { &*spaces } else { "" }, line])
            .collect::<String>()
            .into()
    }

    /// Where a mark in the padded text is in the text as written.
    pub fn position(&self, marker: &Marker) -> Position {
        let added = if self.lines.contains(&marker.line()) { self.width } else { 0 };
        Position { line: marker.line().max(1), column: marker.col().saturating_sub(added) + 1 }
    }
}
