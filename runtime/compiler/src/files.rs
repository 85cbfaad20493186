//! Reads a TCK's files, and bounds the memory that they take together.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;

use testlab_contract::Limits;
use testlab_yaml::{Kind, Node, Span};

use crate::diagnostic::Faults;

/// About what one value takes in a plan, besides its text.
const BYTES_PER_VALUE: u64 = 64;

/// Where a TCK's files come from: a folder, or a package in memory.
pub trait Sources: Sync {
    /// `path` is from the TCK's root, with `/` between its parts, none of which is `..`.
    fn read(&self, path: &str) -> io::Result<Arc<[u8]>>;
}

impl Sources for BTreeMap<String, Arc<[u8]>> {
    fn read(&self, path: &str) -> io::Result<Arc<[u8]>> {
        self.get(path).cloned().ok_or_else(|| io::ErrorKind::NotFound.into())
    }
}

/// Reads a file that the manifest names. The error is a whole message.
pub(crate) fn read(sources: &dyn Sources, path: &str) -> Result<Arc<[u8]>, String> {
    sources.read(path).map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => format!("`{path}` does not exist; create it, or correct the name"),
        _ => format!("`{path}` cannot be read: {error}"),
    })
}

/// A YAML file and what is wrong with it.
#[derive(Debug)]
pub(crate) struct File {
    pub path: String,
    pub bytes: Arc<[u8]>,
    /// `None` if it does not parse.
    pub root: Option<Node>,
    pub faults: Faults,
}

impl File {
    pub fn unparsed(path: &str, bytes: Arc<[u8]>) -> Self {
        Self { path: path.to_owned(), bytes, root: None, faults: Faults::default() }
    }

    pub fn parse(path: &str, bytes: Arc<[u8]>, budget: &Budget) -> Self {
        Self::of(path, Parsed::new(bytes, &budget.limits), budget)
    }

    pub fn of(path: &str, Parsed { bytes, root, size }: Parsed, budget: &Budget) -> Self {
        let mut file = Self::unparsed(path, bytes);
        match root {
            Ok(root) => match budget.spend(size) {
                Ok(()) => file.root = Some(root),
                Err(message) => file.faults.fatal(Span::START, message),
            },
            Err(error) => {
                file.faults.fatal(Span::at(error.position), format!("`{path}` is not valid YAML: {}", error.message));
            }
        }
        file
    }
}

/// The part of reading a file that any thread can do.
pub(crate) struct Parsed {
    bytes: Arc<[u8]>,
    root: Result<Node, testlab_yaml::Error>,
    size: u64,
}

impl Parsed {
    pub fn new(bytes: Arc<[u8]>, limits: &Limits) -> Self {
        let root = testlab_yaml::parse(&bytes, limits);
        Self { size: bytes.len() as u64 + root.as_ref().map_or(0, expanded_bytes), bytes, root }
    }
}

/// The memory that all files of a TCK may take together. Limits on each file are not enough, because a TCK may have any
/// number of files, and list each any number of times.
#[derive(Debug)]
pub(crate) struct Budget {
    pub limits: Limits,
    spent: Cell<u64>,
}

impl Budget {
    pub fn new(limits: &Limits) -> Self {
        Self { limits: *limits, spent: Cell::new(0) }
    }

    pub fn spend(&self, bytes: u64) -> Result<(), String> {
        self.spent.set(self.spent.get().saturating_add(bytes));
        let limit = self.limits.package_bytes;
        if self.is_exhausted() {
            return Err(format!("once read, the TCK takes more than {limit} bytes (limits.package_bytes); split it"));
        }
        Ok(())
    }

    pub fn is_exhausted(&self) -> bool {
        self.spent.get() > self.limits.package_bytes
    }
}

pub(crate) fn expanded_bytes(node: &Node) -> u64 {
    let content = match &node.kind {
        Kind::Null | Kind::Bool(_) => 0,
        Kind::Number(number) => number.as_str().len() as u64,
        Kind::Text(text) => text.len() as u64,
        Kind::List(items) => items.iter().map(expanded_bytes).sum(),
        Kind::Map(map) => map.iter().map(|(key, entry)| key.len() as u64 + expanded_bytes(&entry.value)).sum(),
    };
    BYTES_PER_VALUE + content
}
