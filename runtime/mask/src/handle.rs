//! Recognises the text that stands for a credential.

use std::ops::Range;

use testlab_contract::HANDLE_PREFIX;

const HANDLE_LENGTH: usize = HANDLE_PREFIX.len() + 32;

/// Whether `text` is one credential handle and nothing else.
pub fn is_handle(text: &str) -> bool {
    text.len() == HANDLE_LENGTH
        && text.strip_prefix(HANDLE_PREFIX).is_some_and(|digits| digits.bytes().all(|byte| byte.is_ascii_hexdigit()))
}

/// The byte ranges of the credential handles in `text`.
pub fn handles(text: &str) -> impl Iterator<Item = Range<usize>> {
    // `contains` is much cheaper than setting up a search, and nearly always says no.
    let starts =
        (text.len() >= HANDLE_LENGTH && text.contains(HANDLE_PREFIX)).then(|| text.match_indices(HANDLE_PREFIX));
    let candidates = starts.into_iter().flatten().map(|(start, _)| start..start + HANDLE_LENGTH);
    candidates.filter(|span| text.get(span.clone()).is_some_and(is_handle))
}
