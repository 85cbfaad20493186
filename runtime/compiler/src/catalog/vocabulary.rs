//! What the names of steps, added parameters and added keys mean in one TCK.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

use serde_json::{Map, Value, json};
use testlab_contract::{Key, KeyPlace, Step};

use super::{Catalog, Entry, Source};
use crate::plan::Action;

pub(crate) struct Vocabulary<'c> {
    pub catalog: &'c Catalog,
    /// The extensions in order of precedence: a name belongs to the first that claims it.
    ranked: Vec<&'c Arc<Entry>>,
    /// What the manifest lists under `extensions`; `None` enables all.
    listed: Option<Vec<String>>,
    owners: HashMap<&'c str, &'c Arc<Entry>>,
    actions: RefCell<HashMap<String, Arc<Action>>>,
}

impl<'c> Vocabulary<'c> {
    pub fn new(catalog: &'c Catalog, listed: Option<Vec<String>>) -> Self {
        let mut vocabulary =
            Self { catalog, ranked: Vec::new(), listed, owners: HashMap::new(), actions: RefCell::default() };
        let mut ranked: Vec<_> = catalog.entries.iter().collect();
        // Gated built-ins come first because they hold the wrappers and keys. A search that ends among them does not
        // have to parse the other contracts.
        ranked.sort_by_key(|entry| match entry.source {
            Source::BuiltIn { gated } => u8::from(!gated),
            Source::Shipped { .. } => 2,
            Source::Installed { .. } => 3 + u8::from(!vocabulary.is_enabled(entry)),
        });
        for entry in &ranked {
            for id in entry.step_ids() {
                vocabulary.owners.entry(id).or_insert(entry);
            }
        }
        Self { ranked, ..vocabulary }
    }

    pub fn ranked(&self) -> &[&'c Arc<Entry>] {
        &self.ranked
    }

    pub fn is_enabled(&self, entry: &Entry) -> bool {
        !entry.is_gated() || self.listed.as_ref().is_none_or(|listed| listed.contains(&entry.name))
    }

    /// The error message for using `subject` when the extension that adds it is not enabled.
    pub fn gate_message(&self, subject: &str, extension: &str) -> String {
        let names: Vec<&str> = self.listed.iter().flatten().map(String::as_str).chain([extension]).collect();
        let line = format!("extensions: [{}]", names.join(", "));
        format!(
            "{subject} belongs to the extension `{extension}`, which is not enabled; write `{line}` in the manifest"
        )
    }

    /// The names that `extensions` may list.
    pub fn extension_names(&self) -> impl Iterator<Item = &'c str> {
        let gated = self.catalog.entries.iter().filter(|entry| entry.is_gated()).map(|entry| &entry.name);
        gated.chain(&self.catalog.mentioned).map(String::as_str)
    }

    /// The plugin, installed but not enabled, whose steps would have such an id.
    pub fn dormant_plugin<'u>(&self, uses: &'u str) -> Option<&'u str> {
        let (prefix, _) = uses.split_once('/')?;
        let is_listed = self.listed.iter().flatten().any(|name| name == prefix);
        (!is_listed && self.catalog.mentioned.iter().any(|name| name == prefix)).then_some(prefix)
    }

    /// Whether an installed plugin is hidden by an extension that has the same name and takes precedence.
    pub fn is_shadowed_plugin(&self, name: &str) -> bool {
        self.catalog.mentioned.iter().any(|plugin| plugin == name) && self.ranked.iter().any(|entry| entry.name == name)
    }

    /// Every step id, sorted.
    pub fn step_ids(&self) -> Vec<&'c str> {
        let mut ids: Vec<&str> = self.owners.keys().copied().collect();
        ids.sort_unstable();
        ids
    }

    /// A step, enabled or not.
    pub fn action(&self, uses: &str) -> Option<Arc<Action>> {
        if let Some(action) = self.actions.borrow().get(uses) {
            return Some(Arc::clone(action));
        }
        let entry = self.owners.get(uses)?;
        let (position, step) = entry.contract().steps.iter().enumerate().find(|(_, step)| step.id == uses)?;
        let (params, late_params) = split_params(step);
        let action = Arc::new(Action { extension: Arc::clone(entry), params, late_params, position });
        self.actions.borrow_mut().insert(uses.to_owned(), Arc::clone(&action));
        Some(action)
    }

    /// The wrappers of a step, enabled or not, outermost first, each with its position in its contract.
    pub fn wrappers(&self, uses: &str) -> impl Iterator<Item = (&'c Arc<Entry>, usize)> {
        self.ranked.iter().filter_map(move |entry| {
            Some((*entry, entry.contract().wrappers.iter().position(|wrapper| wrapper.step == uses)?))
        })
    }

    /// The first wrapper of a step to add this parameter.
    pub fn wrapper_adding(&self, uses: &str, parameter: &str) -> Option<(&'c Arc<Entry>, usize)> {
        self.wrappers(uses).find(|(entry, position)| {
            entry.contract().wrappers[*position].params["properties"].get(parameter).is_some()
        })
    }

    /// The keys added at a place, enabled or not, in order of precedence.
    pub fn keys(&self, place: KeyPlace) -> impl Iterator<Item = (&'c Arc<Entry>, &'c Key)> {
        let all = self.ranked.iter().flat_map(|entry| entry.contract().keys.iter().map(move |key| (*entry, key)));
        all.filter(move |(_, key)| key.places.contains(&place))
    }

    pub fn key(&self, place: KeyPlace, name: &str) -> Option<(&'c Arc<Entry>, &'c Key)> {
        self.keys(place).find(|(_, key)| key.name == name)
    }
}

/// The schemas of the parameters that are bound as the step starts, and of the late ones.
fn split_params(step: &Step) -> (Value, Value) {
    let mut params = step.params.clone();
    let (mut late, mut late_required) = (Map::new(), Vec::new());
    for (name, parameter) in step.parameters.iter().filter(|(_, marks)| marks.late || marks.nested.is_some()) {
        let is_late = parameter.nested.is_none();
        let schema = params.get_mut("properties").and_then(Value::as_object_mut).and_then(|all| all.shift_remove(name));
        late.extend(schema.filter(|_| is_late).map(|schema| (name.clone(), schema)));
        if let Some(required) = params.get_mut("required").and_then(Value::as_array_mut) {
            late_required.extend(required.extract_if(.., |key| key == name).filter(|_| is_late));
        }
    }
    (params, json!({"type": "object", "properties": late, "required": late_required}))
}
