//! The syntax of `${{ NAME }}`.

use std::ops::Range;

use serde_json::Value;
use testlab_contract::Phase;

use crate::value::children;

pub(crate) const OPEN: &str = "${{";
pub(crate) const CLOSE: &str = "}}";

/// One reference within a text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reference<'t> {
    /// Its bytes, braces included.
    pub span: Range<usize>,
    /// What stands between the braces, trimmed.
    pub written: &'t str,
}

impl<'t> Reference<'t> {
    /// The name that it reads from the store.
    pub fn name(&self) -> &'t str {
        store_name(self.written)
    }
}

/// The name that the store uses for a written name: one leading `env.` is removed.
pub fn store_name(written: &str) -> &str {
    written.strip_prefix("env.").unwrap_or(written)
}

pub fn references(text: &str) -> impl Iterator<Item = Reference<'_>> {
    let mut scanned = 0;
    let all = std::iter::from_fn(move || {
        let start = scanned + text[scanned..].find(OPEN)?;
        let (inside, _) = text[start + OPEN.len()..].split_once(CLOSE)?;
        scanned = start + OPEN.len() + inside.len() + CLOSE.len();
        Some(Reference { span: start..scanned, written: inside.trim() })
    });
    all.filter(|reference| !reference.written.is_empty())
}

/// The references in all texts of a value.
pub fn references_in(value: &Value) -> Vec<Reference<'_>> {
    value.as_str().into_iter().flat_map(references).chain(children(value).flat_map(references_in)).collect()
}

/// The reference that makes up all of `text`, ignoring a final newline. Such a reference resolves to the value itself,
/// not to its text.
pub fn whole_reference(text: &str) -> Option<Reference<'_>> {
    references(text).next().filter(|first| first.span.start == 0 && matches!(&text[first.span.end..], "" | "\n"))
}

/// Whether any text value inside `value` has a reference.
pub fn has_references(value: &Value) -> bool {
    value.as_str().is_some_and(|text| references(text).next().is_some()) || children(value).any(has_references)
}

/// The phase and step id of a name of the form `PHASE.STEP.…`.
pub fn step_of(name: &str) -> Option<(Phase, &str)> {
    let (phase, rest) = name.split_once('.')?;
    let (step, _) = rest.split_once('.')?;
    Some((Phase::ALL.into_iter().find(|known| known.as_str() == phase)?, step))
}
