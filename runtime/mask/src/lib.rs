//! Keeps secrets out of every record.
//!
//! A [`Masker`] hides values that it was told of, in any of their usual encodings, and values that sit under a name
//! that sounds like a credential. A [`Scrubber`] takes given credentials out of raw bytes. [`StandIns`] puts random
//! look-alikes in their place, for a recording that must still play.

mod document;
mod handle;
mod known;
mod masker;
mod named;
mod patterns;
mod scrubber;
mod spans;
mod spellings;
mod stand_in;
mod unescape;
mod urls;

use std::borrow::Cow;

pub use handle::{handles, is_handle};
pub use known::Source;
pub use masker::{Masker, TckView};
pub use scrubber::Scrubber;
pub use spans::could_mask;
pub use stand_in::StandIns;
pub use testlab_contract::secret_names::is_secret_name;

/// What a record shows in place of a secret.
pub const MASK: &str = "***";

const TRUNCATION_MARK: &str = "...[truncated";

/// Cuts long text and marks the cut. The mark lets a [`Masker`] hide a secret that was cut in the middle.
pub fn truncate(text: &str, max_chars: usize) -> Cow<'_, str> {
    match text.char_indices().nth(max_chars) {
        Some((cut, _)) => format!("{}{TRUNCATION_MARK} {} chars]", &text[..cut], text[cut..].chars().count()).into(),
        None => text.into(),
    }
}
