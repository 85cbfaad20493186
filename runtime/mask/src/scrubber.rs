use std::borrow::Cow;

use crate::Source;
use crate::patterns::{Matching, Patterns};
use crate::spans::{Spans, mask_bytes, mask_text};
use crate::spellings::spellings;

/// Takes plain or encoded echoes of given credentials out of a reply.
pub struct Scrubber {
    patterns: Patterns,
}

impl Scrubber {
    /// Credentials shorter than 4 characters are ignored, as they are in records.
    pub fn new<S: AsRef<str>>(credentials: impl IntoIterator<Item = S>) -> Self {
        let (mut patterns, shortest) = (Patterns::default(), Source::Credential.shortest());
        for credential in credentials {
            let credential = credential.as_ref();
            spellings(credential, shortest).iter().for_each(|spelling| patterns.insert(spelling));
            if credential.len() >= shortest {
                patterns.insert(&hex::encode(credential));
                patterns.insert(&hex::encode_upper(credential));
            }
        }
        Self { patterns }
    }

    pub fn scrub<'b>(&self, bytes: &'b [u8]) -> Cow<'b, [u8]> {
        mask_bytes(bytes, self.echoes(bytes))
    }

    pub fn scrub_text<'t>(&self, text: &'t str) -> Cow<'t, str> {
        mask_text(text, self.echoes(text.as_bytes()))
    }

    fn echoes(&self, bytes: &[u8]) -> Spans {
        let mut spans = Spans::new();
        self.patterns.find(bytes, Matching::Whole, &mut spans);
        spans
    }
}
