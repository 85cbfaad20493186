use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use parking_lot::RwLock;
use serde_json::Value;

use crate::document::{self, leaves, scalar_text};
use crate::known::{Known, Source};
use crate::{MASK, is_handle};

/// The secrets of one run, and the means to hide them.
#[derive(Default)]
pub struct Masker {
    known: RwLock<Known>,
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

    /// Adds the texts that a step's output holds under secret names.
    pub fn learn(&self, output: &Value) {
        let mut secrets = Vec::new();
        document::under_secret_names(&self.known.read(), output, &mut secrets);
        for text in secrets.into_iter().flat_map(leaves).filter_map(Value::as_str) {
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

    /// Stops hiding `value`, unless it is a known secret from a source other than [`Source::Revealable`].
    pub fn reveal(&self, value: &Value) {
        let mut known = self.known.write();
        leaves(value).filter_map(scalar_text).for_each(|text| known.reveal(text));
    }

    /// Whether any text or number inside `value` holds a known secret or a handle.
    pub fn contains_secret(&self, value: &Value) -> bool {
        let known = self.known.read();
        leaves(value).filter_map(scalar_text).any(|text| known.contains_secret(text))
    }

    /// Hides known secrets, handles, and the secret parameters and passwords of URLs and forms.
    pub fn text<'t>(&self, text: &'t str) -> Cow<'t, str> {
        self.known.read().text(text)
    }

    /// Hides only handles and the operator's secrets. Use it for text that a TCK must not be able to hide.
    pub fn operator_text<'t>(&self, text: &'t str) -> Cow<'t, str> {
        self.known.read().operator_text(text)
    }

    /// As [`Masker::text`], except that a TCK's secrets do not hide the origin.
    pub fn url<'t>(&self, url: &'t str) -> Cow<'t, str> {
        self.known.read().url(url)
    }

    /// Masks by name and by value, keys included.
    pub fn value<'v>(&self, value: &'v Value) -> Cow<'v, Value> {
        document::value(&self.known.read(), value).map_or(Cow::Borrowed(value), Cow::Owned)
    }

    /// As [`Masker::value`]; a value with nothing to hide is shared, not copied.
    pub fn shared(&self, value: &Arc<Value>) -> Arc<Value> {
        document::value(&self.known.read(), value).map_or_else(|| Arc::clone(value), Arc::new)
    }

    pub fn in_place(&self, value: &mut Value) {
        if let Cow::Owned(masked) = self.value(value) {
            *value = masked;
        }
    }

    /// Masks `value` as the member `name` of an object.
    pub fn named<'v>(&self, name: &str, value: &'v Value) -> Cow<'v, Value> {
        document::member(&self.known.read(), name, value).map_or(Cow::Borrowed(value), Cow::Owned)
    }

    /// Masks the value of a recorded HTTP header, for which more names are secret.
    pub fn header<'t>(&self, name: &str, value: &'t str) -> Cow<'t, str> {
        let known = self.known.read();
        let hides_whole = known.is_secret_header(name) && !value.is_empty() && !known.is_revealed(value);
        if hides_whole { MASK.to_owned().into() } else { known.text(value) }
    }

    /// Masks an object of recorded HTTP headers.
    pub fn headers<'v>(&self, headers: &'v Value) -> Cow<'v, Value> {
        document::headers(&self.known.read(), headers).map_or(Cow::Borrowed(headers), Cow::Owned)
    }

    pub fn is_secret_name(&self, name: &str) -> bool {
        self.known.read().is_secret_name(name, true)
    }

    pub fn is_secret_header(&self, name: &str) -> bool {
        self.known.read().is_secret_header(name)
    }
}

impl fmt::Debug for Masker {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Masker").finish_non_exhaustive()
    }
}
