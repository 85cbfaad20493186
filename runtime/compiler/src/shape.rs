//! Reads the mappings of a document, noting each key that is unknown, missing or of the wrong type.

use std::borrow::Cow;

use testlab_language::Hop;
use testlab_yaml::{Kind, Map, Node, Span};

use crate::diagnostic::{Faults, Level};

/// A rule for names.
pub(crate) struct Pattern {
    pub regex: &'static str,
    explained: &'static str,
    pub matches: fn(&str) -> bool,
}

pub(crate) const DOCUMENT_ID: Pattern = Pattern {
    regex: "^[a-z][a-z0-9_.-]{0,99}$",
    explained: "up to 100 lower-case letters, digits, `_`, `.` or `-`, starting with a letter",
    matches: |text| is_lower_name(text, "_.-", 100),
};
pub(crate) const STEP_ID: Pattern = Pattern {
    regex: "^[a-z][a-z0-9_]{0,49}$",
    explained: "up to 50 lower-case letters, digits or `_`, starting with a letter",
    matches: |text| is_lower_name(text, "_", 50),
};
pub(crate) const EXTENSION_NAME: Pattern = Pattern {
    regex: "^[a-z][a-z0-9_-]{0,49}$",
    explained: "up to 50 lower-case letters, digits, `_` or `-`, starting with a letter",
    matches: |text| is_lower_name(text, "_-", 50),
};
pub(crate) const TEST_FILE: Pattern = Pattern {
    regex: r"^[a-zA-Z0-9_.-]+\.yaml$",
    explained: "the name of a file in `tests/`: letters, digits, `_`, `.` or `-`, ending in `.yaml`",
    matches: |text| {
        let allowed = |character: char| character.is_ascii_alphanumeric() || "_.-".contains(character);
        text.strip_suffix(".yaml").is_some_and(|stem| !stem.is_empty() && stem.chars().all(allowed))
    },
};

fn is_lower_name(text: &str, punctuation: &str, max_length: usize) -> bool {
    text.len() <= max_length
        && text.starts_with(|first: char| first.is_ascii_lowercase())
        && text.chars().all(|next| next.is_ascii_lowercase() || next.is_ascii_digit() || punctuation.contains(next))
}

impl Pattern {
    /// The node's text, if it is such a name. `what` says what it names.
    pub fn read<'n>(&self, node: &'n Node, what: &str, faults: &Faults) -> Option<&'n str> {
        let problem = match node.as_str() {
            Some(text) if (self.matches)(text) => return Some(text),
            Some(text) => format!("`{text}` cannot be {what}"),
            None => format!("{what} must be text, not {}", kind_of(node)),
        };
        faults.fatal(node.span, format!("{problem}; use {}", self.explained));
        None
    }
}

pub(crate) fn kind_of(node: &Node) -> &'static str {
    match node.kind {
        Kind::Null => "null",
        Kind::Bool(_) => "a boolean",
        Kind::Number(_) => "a number",
        Kind::Text(_) => "text",
        Kind::List(_) => "a list",
        Kind::Map(_) => "a mapping",
    }
}

/// "`a`, `b` or `c`".
pub(crate) fn one_of<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> String {
    let mut quoted: Vec<String> = names.into_iter().map(|name| format!("`{}`", name.as_ref())).collect();
    let last = quoted.pop().unwrap_or_default();
    if quoted.is_empty() { last } else { format!("{} or {last}", quoted.join(", ")) }
}

/// The span for a fault that a schema found: that of the last key or item along `hops` that exists.
pub(crate) fn span_at(node: &Node, hops: &[Hop]) -> Span {
    let (mut node, mut span) = (node, node.span);
    for hop in hops {
        let next = match hop {
            Hop::Key(key) => node.as_map().and_then(|map| map.get(key)).map(|entry| (&entry.value, entry.key_span)),
            Hop::Index(index) => node.as_list().and_then(|items| items.get(*index)).map(|item| (item, item.span)),
        };
        let Some(next) = next else { break };
        (node, span) = next;
    }
    span
}

/// A mapping being read. A key whose value is null counts as absent.
#[derive(Clone)]
pub(crate) struct Fields<'a> {
    pub node: &'a Node,
    pub map: &'a Map,
    /// What messages call it, such as "the manifest".
    pub what: Cow<'static, str>,
    pub faults: &'a Faults,
}

impl<'a> Fields<'a> {
    pub fn of(node: &'a Node, what: impl Into<Cow<'static, str>>, faults: &'a Faults) -> Option<Self> {
        let what = what.into();
        let Some(map) = node.as_map() else {
            faults
                .fatal(node.span, format!("{what} must be a mapping, not {}; write `key: value` pairs", kind_of(node)));
            return None;
        };
        for (key, entry) in map.iter().filter(|(_, entry)| entry.repeated) {
            faults.warn(entry.key_span, format!("{what} has `{key}` twice, and only this one counts; merge the two"));
        }
        Some(Self { node, map, what, faults })
    }

    /// Like [`Fields::of`], for a mapping that was read before. Its faults are not reported again.
    pub fn reopen(node: &'a Node, what: &'static str, faults: &'a Faults) -> Option<Self> {
        Some(Self { node, map: node.as_map()?, what: what.into(), faults })
    }

    /// Changes what messages call the mapping, once more is known about it.
    pub fn called(self, what: String) -> Self {
        Self { what: what.into(), ..self }
    }

    pub fn only(&self, known: &[&str]) {
        self.others(known).for_each(|key| self.unknown(Level::Fatal, key, known));
    }

    pub fn others(&self, known: &[&str]) -> impl Iterator<Item = &'a str> {
        self.map.keys().map(String::as_str).filter(move |key| !known.contains(key))
    }

    pub fn unknown(&self, level: Level, key: &str, known: &[&str]) {
        let remedy = self.faults.remedy(key, known, &format!("remove it, or use {}", one_of(known)));
        self.faults.add(level, self.key_span(key), format!("unknown key `{key}` in {}{remedy}", self.what));
    }

    pub fn get(&self, key: &str) -> Option<&'a Node> {
        self.map.get(key).map(|entry| &entry.value).filter(|value| !value.is_null())
    }

    /// The key's place, or the mapping's if it is absent.
    pub fn key_span(&self, key: &str) -> Span {
        self.map.get(key).map_or(self.node.span, |entry| entry.key_span)
    }

    pub fn value_span(&self, key: &str) -> Span {
        self.get(key).map_or_else(|| self.key_span(key), |value| value.span)
    }

    /// Notes each of these keys that is absent.
    pub fn require(&self, keys: &[&'static str]) {
        keys.iter().for_each(|key| self.expect(Level::Fatal, key, "add it"));
    }

    pub fn expect(&self, level: Level, key: &'static str, remedy: &str) {
        if self.get(key).is_none() {
            self.faults.missing(level, self.node.span, key, format!("{} has no `{key}`; {remedy}", self.what));
        }
    }

    pub fn text(&self, key: &str) -> Option<&'a str> {
        self.typed(key, "text", "put it in quotes", Node::as_str)
    }

    pub fn string(&self, key: &str) -> Option<String> {
        self.text(key).map(str::to_owned)
    }

    pub fn flag(&self, key: &str) -> Option<bool> {
        self.typed(key, "a boolean", "write true or false, with no quotes", Node::as_bool)
    }

    pub fn number(&self, key: &str) -> Option<f64> {
        self.typed(key, "a number", "write digits, with no quotes", |node| match &node.kind {
            Kind::Number(number) => number.as_str().parse().ok(),
            _ => None,
        })
    }

    pub fn list(&self, key: &str) -> &'a [Node] {
        self.typed(key, "a list", "start each item with `- `", Node::as_list).unwrap_or_default()
    }

    /// The items of a list of texts.
    pub fn texts(&self, key: &str) -> Vec<(&'a str, Span)> {
        let read = |item: &'a Node| {
            if item.as_str().is_none() {
                let message = format!("an item of `{key}` must be text, not {}; put it in quotes", kind_of(item));
                self.faults.fatal(item.span, message);
            }
            Some((item.as_str()?, item.span))
        };
        self.list(key).iter().filter_map(read).collect()
    }

    pub fn mapping(&self, key: &str, what: impl Into<Cow<'static, str>>) -> Option<Fields<'a>> {
        Fields::of(self.get(key)?, what, self.faults)
    }

    pub fn name(&self, key: &str, pattern: &Pattern, what: &str) -> Option<&'a str> {
        pattern.read(self.get(key)?, what, self.faults)
    }

    /// Reads a key whose value must be a word in `choices`, and returns the value paired with that word.
    pub fn choice<T: Copy>(&self, key: &str, choices: &[(&str, T)]) -> Option<T> {
        let written = self.text(key)?;
        let chosen = choices.iter().find(|(word, _)| *word == written).map(|(_, meaning)| *meaning);
        if chosen.is_none() {
            let words = || choices.iter().map(|(word, _)| word);
            let remedy = self.faults.remedy(written, words(), &format!("use {}", one_of(words())));
            self.faults.fatal(self.value_span(key), format!("`{key}` of {} cannot be `{written}`{remedy}", self.what));
        }
        chosen
    }

    fn typed<T>(&self, key: &str, wanted: &str, remedy: &str, read: impl Fn(&'a Node) -> Option<T>) -> Option<T> {
        let node = self.get(key)?;
        let value = read(node);
        if value.is_none() {
            let message = format!("`{key}` of {} must be {wanted}, not {}; {remedy}", self.what, kind_of(node));
            self.faults.fatal(node.span, message);
        }
        value
    }
}
