//! The components behind a plan, and what each is allowed in one run.

use std::collections::BTreeMap;
use std::sync::Arc;

use testlab_compiler::plan::{Allow, Plan, Test};
use testlab_compiler::{Entry, Source};
use testlab_events::{self as events, ComponentSource};
use testlab_network::{self as network, Grant, Network};
use testlab_sandbox::Component;

use crate::Refusal;

/// A plan with the code that it runs.
pub struct Program {
    pub plan: Plan,
    /// In the order of the catalog that the plan was compiled against.
    pub extensions: Vec<Extension>,
}

#[derive(Clone)]
pub struct Extension {
    pub entry: Arc<Entry>,
    pub component: Component,
    /// The access that it asks for. A built-in component gets the needs that its steps declare instead.
    pub allow: Allow,
}

/// An extension as it takes part in one run.
pub(crate) struct Guest {
    pub extension: Extension,
    /// `None` for a built-in component.
    pub grant: Option<Grant>,
    pub about: Arc<events::Component>,
}

/// By position in the catalog.
pub(crate) type Guests = BTreeMap<usize, Arc<Guest>>;

impl Program {
    /// The extensions whose steps, wrappers or checks these tests use.
    pub(crate) fn used_by<'a>(&self, tests: impl Iterator<Item = &'a Test>) -> Vec<&Extension> {
        let mut used = vec![false; self.extensions.len()];
        tests.flat_map(Test::all_steps).flat_map(|step| step.extensions()).for_each(|entry| used[entry.index] = true);
        self.extensions.iter().filter(|extension| used[extension.entry.index]).collect()
    }
}

impl Extension {
    pub fn source(&self) -> ComponentSource {
        match self.entry.source {
            Source::BuiltIn { .. } => ComponentSource::BuiltIn,
            Source::Shipped { .. } => ComponentSource::Shipped,
            Source::Installed { .. } => ComponentSource::Installed,
        }
    }

    /// Resolves its `allow.http`.
    pub(crate) fn grant(&self, network: &Network) -> Result<Option<Grant>, Refusal> {
        let source = match self.entry.source {
            Source::BuiltIn { .. } => return Ok(None),
            Source::Shipped { .. } => network::Source::Shipped,
            Source::Installed { .. } => network::Source::Installed,
        };
        Ok(Some(network.grant(&self.entry.name, source, &self.allow.http)?))
    }

    /// What it asks for besides HTTP, one grant an item.
    pub(crate) fn other_grants(&self) -> Vec<String> {
        let variables = self.allow.variables.iter().map(|name| format!("variable: {name}"));
        let flags = [(self.allow.mocks, "mocks, public ones too"), (self.allow.operator, "questions to the operator")];
        variables.chain(flags.into_iter().filter(|(asked, _)| *asked).map(|(_, text)| text.to_owned())).collect()
    }

    /// Where an operator or author would widen its `allow`.
    pub(crate) fn allow_place(&self) -> String {
        match &self.entry.source {
            Source::Installed { name } => format!("`plugins.{name}.allow` in the settings"),
            _ => format!("the `allow` of the component `{}` in the manifest", self.entry.name),
        }
    }
}

impl Guest {
    pub fn new(extension: &Extension, network: &Network) -> Result<Self, Refusal> {
        let grant = extension.grant(network)?;
        let targets = grant.iter().flat_map(Grant::access).map(|access| match access.origins.as_slice() {
            [] => format!("http: {}", access.target),
            origins => format!("http: {} ({})", access.target, origins.join(", ")),
        });
        let about = events::Component {
            name: extension.entry.name.clone(),
            source: extension.source(),
            digest: extension.component.digest().to_owned(),
            grants: targets.chain(extension.other_grants()).collect(),
        };
        Ok(Self { extension: extension.clone(), grant, about: Arc::new(about) })
    }

    pub fn is_built_in(&self) -> bool {
        self.grant.is_none()
    }
}
