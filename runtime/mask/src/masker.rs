use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use parking_lot::RwLock;
use percent_encoding::percent_decode_str;
use serde_json::Value;
use url::Url;

use crate::document::{self, leaves, scalar_text};
use crate::known::{Finder, Known, Source};
use crate::patterns::Matching;
use crate::{MASK, is_handle};

/// A shorter part of a header is mostly a word or an id, which would be masked wherever it occurs.
const SHORTEST_IN_HEADER: usize = 20;
/// A document with more is a listing, whose names still mask it.
const MOST_LEARNED_AT_ONCE: usize = 10_000;

/// The secrets of one run, and the means to hide them.
#[derive(Default)]
pub struct Masker {
    pub(crate) known: RwLock<Known>,
}

impl Masker {
    pub fn new() -> Self {
        Self::default()
    }

    /// Hides `secret` from now on, unless it is too short for its source.
    pub fn add(&self, secret: &str, source: Source) {
        // Handles are already masked by their format. Adding one would only make its pieces match other handles.
        if !is_handle(secret) {
            self.known.write().add(secret, source);
        }
    }

    /// Adds every text inside `secret`, and every number unless the source is [`Source::Hidden`].
    pub fn add_value(&self, secret: &Value, source: Source) {
        let leaves = leaves(secret).filter(|leaf| leaf.is_string() || source != Source::Hidden);
        leaves.filter_map(scalar_text).for_each(|text| self.add(text, source));
    }

    /// Makes the header that carries a binding's key a secret name.
    pub fn add_header_name(&self, name: &str) {
        self.known.write().add_header_name(name);
    }

    /// Adds the texts that a value holds under secret names.
    pub fn learn(&self, output: &Value) {
        let mut secrets = Vec::new();
        document::under_secret_names(&self.known.read(), output, &mut secrets);
        for text in secrets.into_iter().take(MOST_LEARNED_AT_ONCE) {
            if text.chars().count() >= Source::Hidden.shortest() {
                self.add(text, Source::Revealable);
            }
        }
    }

    /// Adds the value of a secret header that a step is about to see, with and without a scheme such as `Basic`.
    pub fn learn_header(&self, name: &str, value: &str) {
        if !self.is_secret_header(name) {
            return;
        }
        let credential = value.split_once(' ').map(|(_, credential)| credential.trim());
        // A short value under a name that is secret only in a header, such as `x-session-count`, is seldom a secret.
        let is_telling = |text: &&str| self.is_secret_name(name) || text.len() >= Source::Hidden.shortest();
        for text in credential.into_iter().chain([value]).filter(is_telling) {
            self.add(text, Source::Revealable);
        }
    }

    /// Adds what a header of a request or a reply shows to be secret, so that it is masked beside the header too.
    pub fn learn_sent_header(&self, name: &str, value: &str) {
        let cookies = |count| value.split(';').take(count).filter_map(|pair| Some(pair.split_once('=')?.1)).collect();
        let parts: Vec<&str> = match name.to_ascii_lowercase().as_str() {
            "set-cookie" => cookies(1),
            "cookie" => cookies(usize::MAX),
            _ if self.is_secret_header(name) => value.split_whitespace().last().into_iter().collect(),
            _ if value.contains('=') => return self.learn(&value.into()),
            _ => return,
        };
        if self.is_secret_name(name) && value.len() >= Source::Hidden.shortest() {
            self.add(value, Source::Revealable);
        }
        let is_address = |part: &str| part.starts_with('/') || part.contains("://");
        for part in parts.into_iter().filter(|part| part.len() >= SHORTEST_IN_HEADER && !is_address(part)) {
            self.add(part, Source::Revealable);
        }
    }

    /// Adds the password of `url`, and what parsing it will make of the secrets in it.
    pub fn learn_url(&self, url: &str) {
        // The two go out as a `Basic` header, which a service may repeat.
        let pair = url.contains('@').then(|| Url::parse(url).ok()).flatten().and_then(|url| {
            Some(
                [url.username(), url.password()?].map(|part| percent_decode_str(part).decode_utf8_lossy().into_owned()),
            )
        });
        for secret in pair
            .into_iter()
            .flat_map(|[user, password]| [BASE64_STANDARD.encode(format!("{user}:{password}")), password])
        {
            if secret.chars().count() >= Source::Hidden.shortest() {
                self.add(&secret, Source::Revealable);
            }
        }
        if self.find(Matching::Whole, |finder| finder.contains_secret(url)) {
            let respelt = self.known.read().respelt_in(url);
            respelt.into_iter().for_each(|(source, text)| self.add(&text, source));
        }
    }

    /// How many secrets were not added, because those of the TCK have taken all their room. Names still mask them.
    pub fn turned_away(&self) -> u64 {
        self.known.read().turned_away
    }

    /// For text that goes back to the TCK.
    pub fn for_tck(&self) -> TckView<'_> {
        TckView(self)
    }

    /// Stops hiding `value`, unless it is a known secret from a source other than [`Source::Revealable`].
    pub fn reveal(&self, value: &Value) {
        let mut known = self.known.write();
        leaves(value).filter_map(scalar_text).for_each(|text| known.reveal(text));
    }

    /// Whether any text or number inside `value` holds a known secret or a handle.
    pub fn contains_secret(&self, value: &Value) -> bool {
        self.find(Matching::Whole, |finder| leaves(value).filter_map(scalar_text).any(|it| finder.contains_secret(it)))
    }

    /// Hides known secrets, handles, and what URLs, forms and documents in the text name as secret.
    pub fn text<'t>(&self, text: &'t str) -> Cow<'t, str> {
        self.find(Matching::CutToo, |finder| finder.text(text))
    }

    /// Hides only handles and the operator's secrets. Use it for text that a TCK must not be able to hide.
    pub fn operator_text<'t>(&self, text: &'t str) -> Cow<'t, str> {
        self.find(Matching::CutToo, |finder| finder.operator_text(text))
    }

    /// As [`Masker::text`], except that a TCK's secrets do not hide the origin.
    pub fn url<'t>(&self, url: &'t str) -> Cow<'t, str> {
        self.find(Matching::CutToo, |finder| finder.url(url))
    }

    /// Masks by name and by value, keys included.
    pub fn value<'v>(&self, value: &'v Value) -> Cow<'v, Value> {
        self.find(Matching::CutToo, |finder| document::value(finder, value)).map_or(Cow::Borrowed(value), Cow::Owned)
    }

    /// As [`Masker::value`]; a value with nothing to hide is shared, not copied.
    pub fn shared(&self, value: &Arc<Value>) -> Arc<Value> {
        self.find(Matching::CutToo, |finder| document::value(finder, value)).map_or_else(|| Arc::clone(value), Arc::new)
    }

    pub fn in_place(&self, value: &mut Value) {
        if let Cow::Owned(masked) = self.value(value) {
            *value = masked;
        }
    }

    /// Masks `value` as the member `name` of an object.
    pub fn named<'v>(&self, name: &str, value: &'v Value) -> Cow<'v, Value> {
        self.find(Matching::CutToo, |finder| document::member(finder, name, value))
            .map_or(Cow::Borrowed(value), Cow::Owned)
    }

    /// Masks the value of a recorded HTTP header, for which more names are secret.
    pub fn header<'t>(&self, name: &str, value: &'t str) -> Cow<'t, str> {
        let hides_whole = self.is_secret_header(name) && !value.is_empty() && !self.known.read().is_revealed(value);
        if hides_whole { MASK.to_owned().into() } else { self.text(value) }
    }

    /// Masks an object of recorded HTTP headers.
    pub fn headers<'v>(&self, headers: &'v Value) -> Cow<'v, Value> {
        self.find(Matching::CutToo, |finder| document::headers(finder, headers))
            .map_or(Cow::Borrowed(headers), Cow::Owned)
    }

    pub fn is_secret_name(&self, name: &str) -> bool {
        self.known.read().is_secret_name(name, true)
    }

    pub fn is_secret_header(&self, name: &str) -> bool {
        self.known.read().is_secret_header(name)
    }

    fn find<T>(&self, matching: Matching, with: impl FnOnce(Finder<'_>) -> T) -> T {
        with(Finder { known: &self.known.read(), matching })
    }
}

/// Masks only whole secrets, so that a mask never tells a TCK that it has guessed the start of one.
#[derive(Clone, Copy)]
pub struct TckView<'a>(&'a Masker);

impl TckView<'_> {
    pub fn text(self, text: &str) -> Cow<'_, str> {
        self.0.find(Matching::Whole, |finder| finder.text(text))
    }

    pub fn value(self, value: &Value) -> Cow<'_, Value> {
        self.0.find(Matching::Whole, |finder| document::value(finder, value)).map_or(Cow::Borrowed(value), Cow::Owned)
    }

    pub fn headers(self, headers: &Value) -> Cow<'_, Value> {
        let masked = self.0.find(Matching::Whole, |finder| document::headers(finder, headers));
        masked.map_or(Cow::Borrowed(headers), Cow::Owned)
    }
}

impl fmt::Debug for Masker {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Masker").finish_non_exhaustive()
    }
}
