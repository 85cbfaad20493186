use std::cell::RefCell;

use testlab_yaml::{Node, Span};

use crate::{Rigor, Severity};

/// A file gets no further suggestions after this many faults, because each one searches all the names in scope.
const MAX_SUGGESTIONS: usize = 400;
const MAX_CANDIDATES: usize = 2000;
const MAX_CANDIDATE_BYTES: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Level {
    /// No plan can be made.
    Fatal,
    /// An error, though a plan can be made in which the step fails.
    Rule,
    /// An error only under `--strict`.
    Strict,
    Warning,
}

impl Level {
    pub(super) fn severity(self, rigor: Rigor) -> Severity {
        match (self, rigor) {
            (Self::Fatal, _) | (Self::Rule, Rigor::Normal) | (Self::Rule | Self::Strict, Rigor::Strict) => {
                Severity::Error
            }
            _ => Severity::Warning,
        }
    }
}

#[derive(Debug)]
pub(super) struct Fault {
    pub level: Level,
    pub span: Span,
    /// The key that the mapping at `span` lacks.
    pub missing_key: Option<&'static str>,
    pub message: String,
}

/// What is wrong with one file. Every check shares it, so it is written through `&self`.
#[derive(Debug, Default)]
pub(crate) struct Faults {
    list: RefCell<Vec<Fault>>,
    secrets: RefCell<Vec<Node>>,
}

impl Faults {
    pub fn add(&self, level: Level, span: Span, message: impl Into<String>) {
        self.list.borrow_mut().push(Fault { level, span, missing_key: None, message: message.into() });
    }

    pub fn fatal(&self, span: Span, message: impl Into<String>) {
        self.add(Level::Fatal, span, message);
    }

    pub fn rule(&self, span: Span, message: impl Into<String>) {
        self.add(Level::Rule, span, message);
    }

    pub fn warn(&self, span: Span, message: impl Into<String>) {
        self.add(Level::Warning, span, message);
    }

    pub fn missing(&self, level: Level, mapping: Span, key: &'static str, message: String) {
        self.list.borrow_mut().push(Fault { level, span: mapping, missing_key: Some(key), message });
    }

    /// Runs `read`, and lowers its fatal faults to `Strict`, so that the step fails when it runs instead. Also returns
    /// the first of their messages.
    pub fn deferring<T>(&self, read: impl FnOnce() -> T) -> (T, Option<String>) {
        let before = self.list.borrow().len();
        let result = read();
        let mut first = None;
        for fault in self.list.borrow_mut()[before..].iter_mut().filter(|fault| fault.level == Level::Fatal) {
            fault.level = Level::Strict;
            first.get_or_insert_with(|| fault.message.clone());
        }
        (result, first)
    }

    /// "; did you mean …?" if one of `known` is close, else "; " and the general remedy.
    pub fn remedy<S: AsRef<str>>(&self, wrong: &str, known: impl IntoIterator<Item = S>, otherwise: &str) -> String {
        let wanted = if self.is_flooded() || wrong.len() > MAX_CANDIDATE_BYTES { 0 } else { MAX_CANDIDATES };
        let known: Vec<S> =
            known.into_iter().take(wanted).filter(|name| name.as_ref().len() <= MAX_CANDIDATE_BYTES).collect();
        match testlab_language::did_you_mean(wrong, known.iter().map(AsRef::as_ref)) {
            Some(near) => format!("; did you mean `{near}`?"),
            None => format!("; {otherwise}"),
        }
    }

    /// Whether the file has too many faults for further suggestions to be worth their time.
    pub fn is_flooded(&self) -> bool {
        self.list.borrow().len() >= MAX_SUGGESTIONS
    }

    /// Keeps a value out of every diagnostic.
    pub fn hide(&self, secret: &Node) {
        self.secrets.borrow_mut().push(secret.clone());
    }

    pub(super) fn is_empty(&self) -> bool {
        self.list.borrow().is_empty()
    }

    pub(super) fn take(&self) -> Vec<Fault> {
        self.list.take()
    }

    pub(super) fn secrets(&self) -> Vec<Node> {
        self.secrets.borrow().clone()
    }
}
