//! The extensions that a TCK can draw on.

mod claims;
mod contract;
mod vocabulary;

use std::fmt;
use std::sync::Arc;

use testlab_contract::Extension;

pub(crate) use claims::check_claims;
pub use contract::validate_contract;
pub(crate) use vocabulary::Vocabulary;

/// Where an extension comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    /// A gated one must be listed under `extensions`.
    BuiltIn { gated: bool },
    /// The TCK lists it under `components`.
    Shipped { id: String },
    /// The operator installed it, and the TCK must list it under `extensions`.
    Installed { name: String },
}

/// One extension of a [`Catalog`].
pub struct Entry {
    /// Its position in [`Catalog::entries`].
    pub index: usize,
    /// What the manifest calls it.
    pub name: String,
    pub source: Source,
    contract: Contract,
}

enum Contract {
    Described(Extension),
    /// Not parsed until it is needed, which keeps start-up short.
    Embedded {
        step_ids: &'static [&'static str],
        parse: Box<dyn Fn() -> &'static Extension + Send + Sync>,
    },
}

impl Entry {
    pub fn contract(&self) -> &Extension {
        match &self.contract {
            Contract::Described(contract) => contract,
            Contract::Embedded { parse, .. } => parse(),
        }
    }

    pub fn is_built_in(&self) -> bool {
        matches!(self.source, Source::BuiltIn { .. })
    }

    /// Whether a TCK must list this extension under `extensions` to use it.
    pub(crate) fn is_gated(&self) -> bool {
        matches!(self.source, Source::BuiltIn { gated: true } | Source::Installed { .. })
    }

    fn step_ids(&self) -> Vec<&str> {
        match &self.contract {
            Contract::Described(contract) => contract.steps.iter().map(|step| step.id.as_str()).collect(),
            Contract::Embedded { step_ids, .. } => step_ids.to_vec(),
        }
    }
}

impl fmt::Debug for Entry {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Entry").field("name", &self.name).field("source", &self.source).finish_non_exhaustive()
    }
}

/// The extensions' contracts, and where each comes from. When two claim a name, the kind of source decides; the order
/// of adding only breaks ties.
#[derive(Clone, Debug, Default)]
pub struct Catalog {
    entries: Vec<Arc<Entry>>,
    mentioned: Vec<String>,
    own_formats: Vec<&'static str>,
}

impl Catalog {
    /// Adds a built-in extension, and gives its index. `contract` is called each time that the contract is needed.
    pub fn add_built_in(
        &mut self,
        name: &str,
        gated: bool,
        step_ids: &'static [&'static str],
        contract: impl Fn() -> &'static Extension + Send + Sync + 'static,
    ) -> usize {
        self.push(
            name.to_owned(),
            Source::BuiltIn { gated },
            Contract::Embedded { step_ids, parse: Box::new(contract) },
        )
    }

    /// Adds what a component's `describe` gave, and gives its index.
    ///
    /// # Errors
    /// All that is wrong with the contract of a component that is not built in.
    pub fn add(&mut self, source: Source, contract: Extension) -> Result<usize, String> {
        let (Source::Shipped { id: name } | Source::Installed { name }) = &source else {
            return Ok(self.push(contract.name.clone(), source, Contract::Described(contract)));
        };
        let prefix = format!("{name}/");
        let strays = contract.steps.iter().filter(|step| !step.id.starts_with(&prefix));
        let mut faults: Vec<_> = strays.map(|step| format!("step `{}` must start with `{prefix}`", step.id)).collect();
        faults.extend(validate_contract(&contract));
        if !faults.is_empty() {
            return Err(format!("its contract is not valid: {}", faults.join("; ")));
        }
        Ok(self.push(name.clone(), source, Contract::Described(contract)))
    }

    /// Records a plugin that is installed but not loaded, so that an error at its steps can say how to enable it.
    pub fn mention_installed(&mut self, name: &str) {
        self.mentioned.push(name.to_owned());
    }

    /// Records the report formats that the program writes itself, so that an extension which claims one gets a warning.
    pub fn reserve_report_formats(&mut self, names: impl IntoIterator<Item = &'static str>) {
        self.own_formats.extend(names);
    }

    pub fn entries(&self) -> &[Arc<Entry>] {
        &self.entries
    }

    /// The extension that writes a report format. The operator's plugins come before the TCK's components.
    pub fn report_format(&self, name: &str) -> Option<&Arc<Entry>> {
        let offers = |entry: &&Arc<Entry>| entry.contract().reports.iter().any(|format| format.name == name);
        self.entries.iter().filter(offers).min_by_key(|entry| match entry.source {
            Source::BuiltIn { .. } => 0,
            Source::Installed { .. } => 1,
            Source::Shipped { .. } => 2,
        })
    }

    fn push(&mut self, name: String, source: Source, contract: Contract) -> usize {
        let index = self.entries.len();
        self.entries.push(Arc::new(Entry { index, name, source, contract }));
        index
    }
}
