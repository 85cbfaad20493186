//! Keeps a file's text, to quote the line of a check that fails in a run.

use std::sync::{Arc, OnceLock};

use testlab_contract::Limits;
use testlab_mask::Masker;
use testlab_yaml::{Node, Span};

use super::quote::{Quoter, names_a_secret};
use super::secrets;
use crate::files::{Budget, File};

#[derive(Debug)]
pub(crate) struct SourceText {
    bytes: Arc<[u8]>,
    /// The values that contracts and the manifest declare secret.
    declared: Vec<Node>,
    limits: Limits,
    quoter: OnceLock<Quoter>,
}

impl SourceText {
    pub fn of(file: &File, limits: Limits) -> Self {
        Self { bytes: Arc::clone(&file.bytes), declared: file.faults.secrets(), limits, quoter: OnceLock::new() }
    }

    pub fn line(&self, line: usize) -> Option<String> {
        let start = testlab_yaml::Position { line, column: 1 };
        Some(self.quoter.get_or_init(|| self.quoter()).quote(Span::at(start))?.0.trim().to_owned())
    }

    /// A plan keeps no tree, so a file that may hold a secret is parsed again.
    fn quoter(&self) -> Quoter {
        let (bytes, masker) = (Arc::clone(&self.bytes), Arc::new(Masker::new()));
        let is_plain = self.declared.is_empty() && !names_a_secret(&testlab_yaml::decode(&bytes).unwrap_or_default());
        let file =
            if is_plain { File::unparsed("", bytes) } else { File::parse("", bytes, &Budget::new(&self.limits)) };
        self.declared.iter().for_each(|secret| file.faults.hide(secret));
        Quoter::new(&file, secrets::find(&file, &masker), masker)
    }
}
