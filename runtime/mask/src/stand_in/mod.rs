//! Random look-alikes for secrets, so that a recording holds none and can still be replayed.
//!
//! This module finds the secrets in a text. `json` does so in a document, `shape` keeps the structure of one secret,
//! and `words` replaces what is left.

mod json;
mod shape;
mod words;

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::sync::Arc;

use testlab_contract::secret_names::names_a_statement;

use self::words::Words;
use crate::patterns::{Matching, Patterns};
use crate::spans::{Spans, mask_text, merged, without};
use crate::spellings::spellings;
use crate::{Masker, Source, urls};

/// How many encodings and documents inside one another are followed. Below that, a secret keeps no structure.
const DEEPEST: usize = 16;
const MOST_NAMED_ONLY: usize = 10_000;

/// The stand-ins for the secrets of one run. A secret gets the same one wherever it occurs, in each of its spellings.
pub struct StandIns {
    masker: Arc<Masker>,
    /// Each with whether it is the operator's.
    secrets: HashMap<String, bool>,
    patterns: Patterns,
    kit_text: String,
    /// What may stand beside a secret and stay, as a user's name does beside a password.
    plain_inputs: String,
    /// For each secret that was met, whether it travels with the kit.
    travels: HashMap<String, bool>,
    named_only: BTreeSet<String>,
    words: Words,
    depth: usize,
}

impl StandIns {
    /// A shorter secret is replaced only where its place marks it.
    pub const SHORTEST: usize = 4;

    /// `masker` is that of a run that has ended. What `kit_text` spells out gets no stand-in, as the kit would differ.
    pub fn new(masker: Arc<Masker>, kit_text: String, plain_inputs: String) -> Self {
        let (secrets, patterns, travels, named_only, words) = Default::default();
        let known = Arc::clone(&masker);
        let mut own = Self { masker, secrets, patterns, kit_text, plain_inputs, travels, named_only, words, depth: 0 };
        for (source, secret) in known.known.read().secrets() {
            own.learn(secret, matches!(source, Source::Credential | Source::Operator));
        }
        own
    }

    /// Adds a secret that the masker does not know by its value. One that is too short to be found again is left
    /// alone from now on, so that it is the same everywhere either way.
    pub fn add(&mut self, secret: &str) {
        if secret.len() < Self::SHORTEST { self.leave(secret) } else { self.learn(secret, false) }
    }

    fn learn(&mut self, secret: &str, is_operators: bool) {
        if secret.len() >= Self::SHORTEST && !self.secrets.contains_key(secret) {
            let in_hex = [hex::encode(secret), hex::encode_upper(secret)];
            spellings(secret, Self::SHORTEST).iter().chain(&in_hex).for_each(|spelling| self.patterns.insert(spelling));
        }
        for form in [secret, secret.trim()] {
            *self.secrets.entry(form.to_owned()).or_default() |= is_operators;
        }
    }

    pub fn secrets(&self) -> impl Iterator<Item = &str> {
        self.secrets.keys().map(String::as_str)
    }

    /// Gives no stand-in to a secret that the kit computes, unless it is the operator's.
    pub fn leave(&mut self, secret: &str) {
        self.travels.insert(secret.to_owned(), !self.is_operators(secret));
    }

    /// The secrets that a replay, whose masker this is, has worked out although they have stand-ins.
    pub fn recomputed_in(&mut self, replay: &Masker) -> BTreeSet<String> {
        let known = replay.known.read();
        let shared = known.secrets().map(|(_, secret)| secret).filter(|secret| self.secrets.contains_key(*secret));
        let shared: Vec<&str> = shared.collect();
        shared.into_iter().filter(|secret| self.of_secret(secret, false) != *secret).map(str::to_owned).collect()
    }

    /// How many of the run's secrets the kit spells out.
    pub fn spelled_by_the_kit(&mut self) -> usize {
        let secrets: BTreeSet<String> = self.masker.known.read().secrets().map(|(_, it)| it.to_owned()).collect();
        secrets.iter().filter(|secret| self.travels(secret)).count()
    }

    /// Takes the texts that were replaced only where a name marked them, since they are too short to be masked by value.
    pub fn take_named_only(&mut self) -> BTreeSet<String> {
        std::mem::take(&mut self.named_only)
    }

    /// The stand-in for all of `secret`, whose place marks it as one.
    pub fn whole(&mut self, secret: &str) -> String {
        if self.masker.known.read().is_revealed(secret) && !self.secrets.contains_key(secret) {
            return self.text(secret).into_owned();
        }
        let stand_in = self.of_secret(secret, true);
        let is_new = !self.secrets.contains_key(secret) && stand_in != secret;
        if is_new && self.named_only.len() < MOST_NAMED_ONLY {
            self.named_only.insert(secret.to_owned());
        }
        stand_in
    }

    /// The stand-in for a credential, even if the kit spells it out.
    pub fn credential(&mut self, secret: &str) -> String {
        self.learn(secret, true);
        let parts = shape::parts_of(secret.trim()).into_iter().filter(|part| part.len() >= Source::Hidden.shortest());
        parts.for_each(|part| self.learn(&part, true));
        self.of_secret(secret, true)
    }

    /// `text` with a stand-in for each known secret, and for what the text itself names as one.
    pub fn text<'t>(&mut self, text: &'t str) -> Cow<'t, str> {
        let (known, named) = (self.known_in(text), self.named_in(text));
        if known.is_empty() && named.is_empty() {
            return text.into();
        }
        let spans_members = |span: &Range<usize>| text[span.clone()].replace("\\\"", "").contains('"');
        let replaced = if self.depth < DEEPEST && json::is_document(text) && !known.iter().any(spans_members) {
            self.deeper(|own| own.document(text, false))
        } else {
            self.replace(text, known, &named)
        };
        if replaced == text { text.into() } else { replaced.into() }
    }

    /// The value of an HTTP header. A cookie keeps its name and its attributes.
    pub fn header(&mut self, name: &str, value: &str) -> String {
        let cookies = match name.to_ascii_lowercase().as_str() {
            "set-cookie" => 1,
            "cookie" => usize::MAX,
            _ if self.masker.is_secret_header(name) => return self.whole(value),
            _ => return self.text(value).into_owned(),
        };
        let part = |(position, part): (usize, &str)| match part.split_once('=') {
            _ if position >= cookies => self.text(part).into_owned(),
            Some((name, value)) => format!("{}={}", self.text(name), self.whole(value)),
            None => self.whole(part),
        };
        value.split(';').enumerate().map(part).collect::<Vec<_>>().join(";")
    }

    /// The value of a query parameter, or of anything else that has a name.
    pub fn named(&mut self, name: &str, value: &str) -> String {
        if self.masker.is_secret_name(name) { self.whole(value) } else { self.text(value).into_owned() }
    }

    /// `text` with a mask over all that is secret, by its value or by its name.
    pub fn masked<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let known = self.known_in(text).into_iter().map(|span| self.with_shared_digits(text, span));
        mask_text(text, known.chain(self.named_in(text)).collect())
    }

    /// For a record, whose names are masked already: masks the values that became secret after it was written.
    /// The origin of a URL stays if `shows_origin`.
    pub fn masked_again<'t>(&mut self, text: &'t str, shows_origin: bool) -> Cow<'t, str> {
        let mut spans = self.known_in(text);
        spans.retain(|span| self.at(text, span.clone(), false).1 != text[span.clone()]);
        mask_text(text, urls::origin(text).filter(|_| shows_origin).iter().flatten().fold(spans, without))
    }

    /// Whether `text` holds a secret that is known by its value.
    pub fn holds_secret(&self, text: &str) -> bool {
        !self.known_in(text).is_empty()
    }

    /// Inside base64, the digit on either side of a secret has some of its bits.
    fn with_shared_digits(&self, text: &str, span: Range<usize>) -> Range<usize> {
        let is_digit = |byte: &u8| byte.is_ascii_alphanumeric() || b"+/-_".contains(byte);
        let (bytes, secret) = (text.as_bytes(), &text[span.clone()]);
        if self.secrets.contains_key(secret) || !secret.bytes().all(|byte| is_digit(&byte)) {
            return span;
        }
        let before = span.start.checked_sub(1).filter(|at| is_digit(&bytes[*at])).unwrap_or(span.start);
        before..span.end + usize::from(bytes.get(span.end).is_some_and(is_digit))
    }

    fn known_in(&self, text: &str) -> Spans {
        let mut spans = Spans::new();
        self.patterns.find(text.as_bytes(), Matching::CutToo, &mut spans);
        merged(
            spans.into_iter().map(|it| text.floor_char_boundary(it.start)..text.ceil_char_boundary(it.end)).collect(),
        )
    }

    fn named_in(&self, text: &str) -> Spans {
        let mut spans = self.masker.known.read().named_unless(text, names_a_statement);
        spans.extend(urls::passwords(text));
        merged(spans)
    }

    fn replace(&mut self, text: &str, known: Spans, named: &[Range<usize>]) -> String {
        let (mut replaced, mut done) = (String::with_capacity(text.len()), 0);
        for span in merged(known.into_iter().chain(named.iter().cloned()).collect()) {
            let next_named = named.get(named.partition_point(|it| it.start < span.start));
            let is_named = next_named.is_some_and(|it| it.start < span.end);
            let rest = &text[done..];
            let (place, stand_in) = self.at(rest, span.start.max(done) - done..span.end.max(done) - done, is_named);
            replaced.extend([&rest[..place.start], &stand_in]);
            done += place.end;
        }
        replaced + &text[done..]
    }

    /// The stand-in for `span` of `text`, and what it replaces. In base64 that is a little more than the span.
    fn at(&mut self, text: &str, span: Range<usize>, is_named: bool) -> (Range<usize>, String) {
        let secret = &text[span.clone()];
        if is_named {
            return (span, self.whole(secret));
        }
        let embedded = (!self.secrets.contains_key(secret)).then(|| self.within_base64(text, span.clone())).flatten();
        embedded.unwrap_or_else(|| (span, self.of_secret(secret, false)))
    }

    fn is_operators(&self, secret: &str) -> bool {
        self.secrets.get(secret) == Some(&true)
    }

    fn travels(&mut self, secret: &str) -> bool {
        let travels = self.travels.get(secret).copied().unwrap_or_else(|| spells(&self.kit_text, secret.trim()));
        if self.secrets.contains_key(secret) {
            self.travels.insert(secret.to_owned(), travels);
        }
        travels
    }

    fn deeper<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }
}

/// Whether `text` has `value`, and not only as a part of a longer word.
fn spells(text: &str, value: &str) -> bool {
    let stands_alone = |(at, _): (usize, &str)| {
        !text[..at].ends_with(char::is_alphanumeric) && !text[at + value.len()..].starts_with(char::is_alphanumeric)
    };
    !value.is_empty() && text.contains(value) && text.match_indices(value).any(stands_alone)
}
