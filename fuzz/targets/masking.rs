//! The input is parts with NUL between them: a secret, and the text before and after it.
#![no_main]

use testlab_mask::{Masker, Scrubber, Source};

libfuzzer_sys::fuzz_target!(|input: &str| {
    let [secret, before, after] = input.split('\0').collect::<Vec<_>>()[..] else { return };
    let text = [before, secret, after].concat();
    let masker = Masker::new();
    masker.add(secret, Source::Operator);
    // A secret with stars in it may be spelled anew by the mask itself.
    let must_vanish = secret.trim().chars().count() >= 4 && !secret.contains('*');
    for masked in [masker.text(&text), masker.url(&text), Scrubber::new([secret]).scrub_text(&text)] {
        assert!(!must_vanish || !masked.contains(secret));
        assert!(text.contains(char::REPLACEMENT_CHARACTER) || !masked.contains(char::REPLACEMENT_CHARACTER));
    }
});
