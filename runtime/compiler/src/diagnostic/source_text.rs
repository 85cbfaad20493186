//! Keeps a file's text, to quote the line of a check that fails in a run.

use std::sync::{Arc, OnceLock};

use testlab_contract::Limits;
use testlab_mask::Masker;
use testlab_yaml::{Node, Position, Span};

use super::quote::{Quoter, names_a_secret};
use super::secrets;
use crate::files::{Budget, File};

#[derive(Debug)]
pub(crate) struct SourceText {
    bytes: Arc<[u8]>,
    /// The values that contracts and the manifest declare secret.
    declared: Vec<Node>,
    limits: Limits,
    plain: OnceLock<Quoter>,
    masking: OnceLock<Quoter>,
}

impl SourceText {
    pub fn of(file: &File, limits: Limits) -> Self {
        let (plain, masking) = Default::default();
        Self { bytes: Arc::clone(&file.bytes), declared: file.faults.secrets(), limits, plain, masking }
    }

    /// A plan keeps no tree, so the file is parsed again, but only for a line that may hold a secret.
    pub fn line(&self, line: usize) -> Option<String> {
        let quote = |quoter: &Quoter| Some(quoter.quote(Span::at(Position { line, column: 1 }))?.0.trim().to_owned());
        let as_written =
            || Quoter::of_text(&testlab_yaml::decode(&self.bytes).unwrap_or_default(), Vec::new(), Arc::default());
        let text = quote(self.plain.get_or_init(as_written))?;
        let is_declared = |secret: &Node| (secret.span.start.line..=secret.span.end.line).contains(&line);
        // An anchor can carry a value from here to a place where it is secret.
        if names_a_secret(&text) || text.contains(" &") || self.declared.iter().any(is_declared) {
            return quote(self.masking.get_or_init(|| self.masking_quoter()));
        }
        Some(text)
    }

    fn masking_quoter(&self) -> Quoter {
        let (file, masker) =
            (File::parse("", Arc::clone(&self.bytes), &Budget::new(&self.limits)), Arc::new(Masker::new()));
        self.declared.iter().for_each(|secret| file.faults.hide(secret));
        Quoter::new(&file, secrets::find(&file, &masker), masker)
    }
}
