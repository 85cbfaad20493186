//! The secrets and secret names that a masker knows, and how they apply to one text or name.

use std::borrow::Cow;
use std::collections::HashSet;

use testlab_contract::secret_names;

use crate::patterns::{Matching, Patterns};
use crate::spans::{Spans, mask_text, without};
use crate::spellings::spellings;
use crate::unescape::Unescaped;
use crate::{handles, named, urls};

/// The memory that a TCK's secrets may take. Replies and references could otherwise supply them without end.
const MOST_BYTES: usize = 256 << 20;
/// What the spellings of a secret take: for each of its bytes, and for being there.
const COST: (usize, usize) = (8, 1024);

/// Where a secret comes from. That decides how short it may be, and what it may hide.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    /// A credential that a TCK knows only as a handle. It is treated like `Operator`, except that a truncated one is
    /// not recognised, so mask text before cutting it.
    Credential,
    /// The operator's other secrets, such as supplied inputs. From 4 characters.
    Operator,
    /// A connector's token or a service's credential. A TCK can supply it, so like `Declared` it is not masked in ids and
    /// origins. Like `Credential`, it is recognised only when whole.
    Token,
    /// The TCK's secrets: literals, secret parameters and tokens. From 4 characters.
    Declared,
    /// A secret output that `hidden: false` may show. From 4 characters.
    Revealable,
    /// A hidden return, or an encoding of text that holds a secret. From 8 characters.
    Hidden,
}

impl Source {
    pub(crate) fn shortest(self) -> usize {
        match self {
            Source::Credential | Source::Operator | Source::Token | Source::Declared | Source::Revealable => 4,
            Source::Hidden => 8,
        }
    }
}

#[derive(Default)]
pub(crate) struct Known {
    credentials: Patterns,
    operator: Patterns,
    tokens: Patterns,
    tck: Patterns,
    added: HashSet<(Source, String)>,
    revealed: HashSet<String>,
    header_names: Vec<String>,
    bytes: usize,
    /// How many secrets there was no room for.
    pub turned_away: u64,
}

/// Applies what is known to texts.
#[derive(Clone, Copy)]
pub(crate) struct Finder<'a> {
    pub known: &'a Known,
    /// How the secrets match that a TCK may know. Credentials always match whole.
    pub matching: Matching,
}

impl Known {
    pub fn add(&mut self, secret: &str, source: Source) {
        // A credential may also be added as an operator's input, before or after this. `Credential` wins either way.
        let is_outranked = match source {
            Source::Operator => self.added.contains(&(Source::Credential, secret.to_owned())),
            Source::Revealable => self.is_revealed(secret),
            _ => false,
        };
        let entry = (source, secret.to_owned());
        if is_outranked || secret.len() < source.shortest() || self.added.contains(&entry) {
            return;
        }
        if !matches!(source, Source::Credential | Source::Operator | Source::Token) {
            let bytes = self.bytes + secret.len() * COST.0 + COST.1;
            if bytes > MOST_BYTES {
                return self.turned_away += 1;
            }
            self.bytes = bytes;
        }
        self.added.insert(entry);
        if source == Source::Credential {
            self.remove(secret, Source::Operator);
        }
        let patterns = self.patterns_of(source);
        spellings(secret, source.shortest()).iter().for_each(|spelling| patterns.insert(spelling));
    }

    /// The secrets in `url` that parsing it would respell, in their new spellings.
    pub fn respelt_in(&self, url: &str) -> Vec<(Source, String)> {
        let within = self.added.iter().filter(|(_, secret)| url.contains(secret.trim()));
        let respelt = within.flat_map(|(source, secret)| {
            let forms =
                urls::respellings(secret.trim(), url).into_iter().filter(move |form| !form.contains(secret.trim()));
            forms.map(|form| (*source, form))
        });
        respelt.collect()
    }

    /// Every secret that is known by its value.
    pub fn secrets(&self) -> impl Iterator<Item = (Source, &str)> {
        self.added.iter().map(|(source, secret)| (*source, secret.as_str()))
    }

    pub fn reveal(&mut self, text: &str) {
        self.revealed.insert(text.to_owned());
        self.remove(text, Source::Revealable);
    }

    fn remove(&mut self, secret: &str, source: Source) {
        if self.added.remove(&(source, secret.to_owned())) {
            let patterns = self.patterns_of(source);
            spellings(secret, source.shortest()).iter().for_each(|spelling| patterns.remove(spelling));
        }
    }

    fn patterns_of(&mut self, source: Source) -> &mut Patterns {
        match source {
            Source::Credential => &mut self.credentials,
            Source::Operator => &mut self.operator,
            Source::Token => &mut self.tokens,
            Source::Declared | Source::Revealable | Source::Hidden => &mut self.tck,
        }
    }

    pub fn is_revealed(&self, text: &str) -> bool {
        self.revealed.contains(text)
    }

    pub fn add_header_name(&mut self, name: &str) {
        let name: String = secret_names::folded(name).collect();
        if !name.is_empty() && !self.header_names.contains(&name) {
            self.header_names.push(name);
        }
    }

    pub fn is_secret_name(&self, name: &str, holds_text: bool) -> bool {
        secret_names::announces_secret(name, holds_text) || self.is_key_header(name)
    }

    pub fn is_secret_header(&self, name: &str) -> bool {
        secret_names::announces_secret_header(name) || self.is_key_header(name)
    }

    fn is_key_header(&self, name: &str) -> bool {
        self.header_names.iter().any(|known| name.len() >= known.len() && secret_names::folded(name).eq(known.chars()))
    }

    /// The values that `text` itself names as secret, as a URL, a form or a document does.
    pub fn named_in(&self, text: &str) -> Spans {
        self.named_unless(text, |_| false)
    }

    /// The same, without the values under the names that are `exempt`.
    pub fn named_unless(&self, text: &str, exempt: fn(&str) -> bool) -> Spans {
        let is_secret = |name: &str| self.is_secret_name(name, true) && !exempt(name);
        let find = |text| [urls::secret_parameters(text, is_secret), named::secret_values(text, is_secret)].concat();
        let mut values = find(text);
        // A document may be escaped as a whole, as JSON is in a form.
        let view = Unescaped::of(text.as_bytes());
        if let Some((view, plain)) = view.as_ref().and_then(|view| Some((view, str::from_utf8(&view.bytes).ok()?))) {
            let found =
                find(plain).into_iter().map(|it| view.original_position(it.start)..view.original_position(it.end));
            values.extend(found.filter(|value| text.get(value.clone()).is_some()));
        }
        values.retain(|value| !self.is_revealed(&text[value.clone()]));
        values
    }
}

impl Finder<'_> {
    pub fn contains_secret(&self, text: &str) -> bool {
        !self.operator_spans(text).is_empty() || !self.tck_spans(text).is_empty()
    }

    pub fn operator_text<'t>(&self, text: &'t str) -> Cow<'t, str> {
        mask_text(text, self.operator_spans(text))
    }

    pub fn text<'t>(&self, text: &'t str) -> Cow<'t, str> {
        self.masked(text, self.tck_spans(text))
    }

    pub fn url<'t>(&self, url: &'t str) -> Cow<'t, str> {
        self.masked(url, urls::origin(url).iter().flatten().fold(self.tck_spans(url), without))
    }

    /// Hides `spans`, the operator's secrets, and what the text names as secret.
    fn masked<'t>(&self, text: &'t str, mut spans: Spans) -> Cow<'t, str> {
        spans.extend(self.operator_spans(text));
        spans.extend(urls::passwords(text));
        spans.extend(self.known.named_in(text));
        mask_text(text, spans)
    }

    fn operator_spans(&self, text: &str) -> Spans {
        let mut spans = handles(text).collect();
        self.known.credentials.find(text.as_bytes(), Matching::Whole, &mut spans);
        self.known.operator.find(text.as_bytes(), self.matching, &mut spans);
        spans
    }

    fn tck_spans(&self, text: &str) -> Spans {
        let mut spans = Spans::new();
        self.known.tokens.find(text.as_bytes(), Matching::Whole, &mut spans);
        self.known.tck.find(text.as_bytes(), self.matching, &mut spans);
        spans
    }
}
