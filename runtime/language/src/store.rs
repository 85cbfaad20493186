//! The one flat map from names to values that a run's tests share.

use std::collections::{BTreeMap, HashMap};
use std::ops::Bound::{Included, Unbounded};
use std::sync::Arc;

use serde_json::{Value, json};
use testlab_contract::{Failure, Phase, code};

use crate::value::size_within;
use crate::{Found, OutputFields, Scope, Shared, step_of};

const SEALED_PREFIX: &str = "infrastructure.";

/// What the manifest says of a value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Declared {
    /// The value was written in the TCK, so the references inside it are resolved too.
    pub template: bool,
    /// Its type is boolean, so the text `false` is not truthy.
    pub boolean: bool,
}

/// A run's variables. A clone is a snapshot, and costs nothing until one of the two changes.
#[derive(Clone)]
pub struct Store {
    contents: Arc<Contents>,
    /// The names that were there before the first step, and whether each is a boolean.
    declared: Arc<HashMap<String, bool>>,
    max_bytes: u64,
}

#[derive(Clone, Default)]
struct Contents {
    entries: BTreeMap<String, Entry>,
    /// The stored documents, keyed by memory address. Many names may share one, and its size then counts once.
    documents: HashMap<usize, Document>,
    bytes: u64,
}

#[derive(Clone)]
struct Entry {
    value: Shared,
    template: bool,
}

#[derive(Clone)]
struct Document {
    names: usize,
    bytes: u64,
}

impl Store {
    pub fn new(max_bytes: u64) -> Self {
        Self { contents: Arc::default(), declared: Arc::default(), max_bytes }
    }

    /// Stores a value that the run starts with. Undeclared members of outputs never replace it.
    pub fn declare(&mut self, name: &str, value: impl Into<Shared>, how: Declared) -> Result<(), Failure> {
        Arc::make_mut(&mut self.declared).insert(name.to_owned(), how.boolean);
        self.insert(name, Entry { value: value.into(), template: how.template })
    }

    /// Reserves the name of an unset manifest variable, so that an undeclared member of an output cannot set it.
    pub fn reserve(&mut self, name: &str) {
        Arc::make_mut(&mut self.declared).entry(name.to_owned()).or_default();
    }

    /// Stores plain data on behalf of a step.
    pub fn set(&mut self, name: &str, value: impl Into<Shared>) -> Result<(), Failure> {
        if name.starts_with(SEALED_PREFIX) {
            let message =
                format!("`{name}` belongs to the operator's bindings, so no step may write it; choose another name");
            return Err(Failure::authoring(message)
                .with_code(code::SEALED_VARIABLE)
                .with_context(json!({"variable": name})));
        }
        self.insert(name, Entry { value: value.into(), template: false })
    }

    pub fn get(&self, name: &str) -> Option<&Shared> {
        self.contents.entries.get(name).map(|entry| &entry.value)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.contents.entries.keys().map(String::as_str)
    }

    /// Stores the members of an object output under their bare names.
    ///
    /// A member that the contract does not list may come from the system under test, so it never replaces a declared
    /// or dotted name.
    pub fn publish_output(&mut self, output: &Arc<Value>, fields: &OutputFields<'_>) -> Result<(), Failure> {
        let whole = Shared::from(Arc::clone(output));
        for (name, member) in output.as_object().into_iter().flatten() {
            let protected = name.contains('.') || self.declared.contains_key(name);
            if !member.is_null() && (!protected || fields.names.contains(&name.as_str())) {
                self.set(name, whole.part(member))?;
            }
        }
        Ok(())
    }

    /// Stores a return as `PREFIX.STEP.NAME` if the step has an id, and as `NAME` if `bare`.
    pub fn publish_return(
        &mut self,
        prefix: &str,
        step: Option<&str>,
        name: &str,
        value: Shared,
        bare: bool,
    ) -> Result<(), Failure> {
        if let Some(step) = step {
            self.set(&format!("{prefix}.{step}.{name}"), value.clone())?;
        }
        if bare { self.set(name, value) } else { Ok(()) }
    }

    pub fn has_published(&self, phase: Phase, step: &str) -> bool {
        self.names_under(format!("{}.{step}.", phase.as_str())).next().is_some()
    }

    /// Drops every `PHASE.STEP.NAME`, so that the next test cannot read a stale one.
    pub fn forget_step_returns(&mut self) {
        let names = Phase::ALL.into_iter().flat_map(|phase| self.names_under(format!("{}.", phase.as_str())));
        let returns: Vec<String> =
            names.filter(|name| step_of(name).is_some() && !self.declared.contains_key(*name)).cloned().collect();
        for name in returns {
            Arc::make_mut(&mut self.contents).replace(&name, None);
        }
    }

    fn names_under(&self, prefix: String) -> impl Iterator<Item = &String> {
        let from_prefix = self.contents.entries.range::<str, _>((Included(prefix.as_str()), Unbounded));
        from_prefix.map(|(name, _)| name).take_while(move |name| name.starts_with(&prefix))
    }

    fn insert(&mut self, name: &str, entry: Entry) -> Result<(), Failure> {
        let contents = Arc::make_mut(&mut self.contents);
        let previous = contents.replace(name, Some(entry));
        if contents.bytes <= self.max_bytes {
            return Ok(());
        }
        contents.replace(name, previous);
        let message = format!(
            "storing `{name}` would take the run's variables past {} bytes; store less, or raise limits.run_store_bytes",
            self.max_bytes
        );
        Err(Failure::authoring(message).with_code(code::LIMIT_EXCEEDED))
    }
}

impl Contents {
    fn replace(&mut self, name: &str, entry: Option<Entry>) -> Option<Entry> {
        let previous = match entry {
            Some(entry) => {
                self.count(name, entry.value.whole());
                self.entries.insert(name.to_owned(), entry)
            }
            None => self.entries.remove(name),
        };
        previous.inspect(|previous| self.discount(name, previous.value.whole()))
    }

    fn count(&mut self, name: &str, whole: &Arc<Value>) {
        let document = self.documents.entry(Arc::as_ptr(whole).addr()).or_insert_with(|| {
            let bytes = size_within(whole, u64::MAX).unwrap_or_default();
            self.bytes += bytes;
            Document { names: 0, bytes }
        });
        document.names += 1;
        self.bytes += name.len() as u64;
    }

    fn discount(&mut self, name: &str, whole: &Arc<Value>) {
        self.bytes -= name.len() as u64;
        let address = Arc::as_ptr(whole).addr();
        match self.documents.get_mut(&address) {
            Some(document) if document.names > 1 => document.names -= 1,
            _ => self.bytes -= self.documents.remove(&address).map_or(0, |document| document.bytes),
        }
    }
}

impl Scope for Store {
    fn find(&self, name: &str) -> Option<Found<'_>> {
        let entry = self.contents.entries.get(name)?;
        Some(Found { value: &entry.value, template: entry.template, boolean: self.declared.get(name) == Some(&true) })
    }
}
