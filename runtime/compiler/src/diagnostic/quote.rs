//! Quotes source lines, with their secrets masked.

use std::ops::Range;
use std::sync::Arc;

use testlab_mask::{MASK, Masker, is_secret_name};
use testlab_yaml::Span;

use super::printable;
use crate::files::File;

/// A longer line is generated, not written, and quoting it would help nobody.
const MAX_LINE_BYTES: usize = 2000;

#[derive(Debug)]
pub(super) struct Quoter {
    lines: Vec<String>,
    /// In reading order.
    secrets: Vec<Span>,
    masker: Arc<Masker>,
}

impl Quoter {
    pub fn new(file: &File, secrets: Vec<Span>, masker: Arc<Masker>) -> Self {
        let text = testlab_yaml::decode(&file.bytes).unwrap_or_default();
        // In a file that does not parse there is no telling where a secret is.
        let safe = file.root.is_some() || !names_a_secret(&text);
        Self::of_text(if safe { &text } else { "" }, secrets, masker)
    }

    pub fn of_text(text: &str, secrets: Vec<Span>, masker: Arc<Masker>) -> Self {
        let text = text.replace("\r\n", "\n");
        Self { lines: text.split_terminator(['\n', '\r']).map(str::to_owned).collect(), secrets, masker }
    }

    /// The line on which `span` starts, and the bytes of it that the span covers.
    pub fn quote(&self, span: Span) -> Option<(String, Range<usize>)> {
        let number = span.start.line;
        let line = self.lines.get(number.checked_sub(1)?).filter(|line| line.len() <= MAX_LINE_BYTES)?;
        let on_line = self.secrets.iter().filter(|secret| (secret.start.line..=secret.end.line).contains(&number));
        let hidden: Vec<_> = on_line.map(|secret| columns(*secret, number)).collect();
        let marked = columns(span, number);
        let mut quoted = String::new();
        let mut highlight: Option<Range<usize>> = None;
        let mut in_secret = false;
        let mut piece_start = 0;
        for (column, character) in (1..).zip(line.chars()) {
            let is_secret = hidden.iter().any(|columns| columns.contains(&column));
            if !(is_secret && in_secret) {
                piece_start = quoted.len();
                quoted.push_str(&if is_secret { MASK.to_owned() } else { printable(&character.to_string()) });
            }
            in_secret = is_secret;
            if marked.contains(&column) {
                highlight.get_or_insert(piece_start..piece_start).end = quoted.len();
            }
        }
        let masked = self.masker.text(&quoted).into_owned();
        let highlight = highlight.unwrap_or(quoted.len()..quoted.len());
        // Masking a secret by its value shifts the text after it. If that moved the highlight, mark the whole line.
        let holds = masked.get(..highlight.end) == quoted.get(..highlight.end);
        let highlight = if holds { highlight } else { masked.len() - masked.trim_start().len()..masked.len() };
        Some((masked, highlight))
    }
}

pub(super) fn names_a_secret(text: &str) -> bool {
    let is_word = |character: char| character.is_alphanumeric() || matches!(character, '_' | '-');
    text.split(|character| !is_word(character)).any(is_secret_name)
}

/// The columns of one line that a span covers; at least one.
fn columns(span: Span, line: usize) -> Range<usize> {
    let start = if span.start.line == line { span.start.column } else { 1 };
    let end = if span.end.line == line { span.end.column } else { usize::MAX };
    start..if span.start.line == line { end.max(start + 1) } else { end }
}
