//! The forms in which a secret may appear.

use std::collections::BTreeSet;

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

use crate::unescape::Unescaped;

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
/// Shorter pieces of base64 would match by chance.
const SHORTEST_EMBEDDED: usize = 8;

/// Every encoding of the secret and of its trimmed form. Either is skipped if shorter than `shortest` characters.
pub(crate) fn spellings(secret: &str, shortest: usize) -> BTreeSet<String> {
    let mut all = BTreeSet::new();
    for form in BTreeSet::from([secret, secret.trim()]) {
        if form.chars().take(shortest).count() == shortest && !form.trim().is_empty() {
            all.extend(escaped(form));
            all.extend(in_base64(form).flat_map(|standard| [standard.replace('+', "-").replace('/', "_"), standard]));
        }
    }
    all
}

fn escaped(secret: &str) -> impl Iterator<Item = String> {
    let quoted = Value::from(secret).to_string();
    let percent = utf8_percent_encode(secret, RESERVED).to_string();
    // Text is also searched after unescaping, which undoes any escapes in the secret too. So add the unescaped secret.
    let unescaped = Unescaped::of(secret.as_bytes()).and_then(|view| String::from_utf8(view.bytes).ok());
    let forms = [
        secret.to_owned(),
        secret.replace(' ', "+"),
        quoted[1..quoted.len() - 1].to_owned(),
        percent.replace("%2F", "/"),
        percent.replace("%20", "+"),
        percent,
    ];
    forms.into_iter().chain(unescaped)
}

fn in_base64(secret: &str) -> impl Iterator<Item = String> {
    let padded = BASE64_STANDARD.encode(secret);
    let embedded = (0..3).map(|offset| embedded_base64(secret, offset)).filter(|core| core.len() >= SHORTEST_EMBEDDED);
    [padded.trim_end_matches('=').to_owned(), padded].into_iter().chain(embedded)
}

/// The base64 characters that depend only on the secret, when it is embedded in longer data and starts `offset` bytes
/// into a three-byte group.
fn embedded_base64(secret: &str, offset: usize) -> String {
    let encoded = BASE64_STANDARD.encode([&[0; 2][..offset], secret.as_bytes()].concat());
    encoded.get((offset * 8).div_ceil(6)..(offset + secret.len()) * 8 / 6).unwrap_or_default().to_owned()
}
