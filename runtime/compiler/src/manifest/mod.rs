//! Reads a manifest, in its usual or its compact form, into one model.

mod alternatives;
mod apis;
mod assets;
mod components;
pub(crate) mod header;
mod services;
mod variables;

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use indexmap::IndexMap;
use serde_json::Value;
use testlab_contract::{CheckMode, Limits};
use testlab_language::has_references;
use testlab_settings::Requirement;
use testlab_yaml::{Node, Span};

pub(crate) use apis::ApiEntry;
pub(crate) use assets::AssetEntry;
pub(crate) use services::{AUTH_TYPES, SERVICE_TYPES, class_name};
pub(crate) use variables::{SOURCES, VERBS};

use crate::Source;
use crate::diagnostic::Faults;
use crate::files::{self, Budget, File, Sources};
use crate::plan::{Component, Metadata, Service, Variable};
use crate::shape::{DOCUMENT_ID, EXTENSION_NAME, Fields, TEST_FILE};

#[rustfmt::skip]
pub(crate) const MANIFEST_KEYS: [&str; 14] = [
    "kind", "syntax", "testlab", "id", "namespace", "metadata", "extensions", "components", "dataspace",
    "infrastructure", "env", "preconditions", "tests", "checks",
];

pub(crate) const CHECK_MODES: [(&str, CheckMode); 2] = [("exact", CheckMode::Exact), ("loose", CheckMode::Loose)];

/// A manifest that has been read, with its faults so far. [`compile`](crate::compile) reports them.
#[derive(Debug)]
pub struct Manifest {
    pub(crate) file: File,
    pub(crate) budget: Budget,
    pub(crate) document: Document,
    pub(crate) model: Model,
}

/// What a file turned out to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Document {
    /// No YAML mapping.
    Unreadable,
    UnknownKind,
    Manifest,
    Test,
}

/// What a manifest declares. A faulty variable or service stays listed, as `None`, so that references to it are not
/// reported too.
#[derive(Debug, Default)]
pub(crate) struct Model {
    pub id: Option<String>,
    /// The `namespace` that every test must declare.
    pub namespace: Option<String>,
    pub metadata: Metadata,
    pub release: Option<String>,
    pub requirements: Vec<Requirement>,
    pub extensions: IndexMap<String, Span>,
    pub components: Vec<Component>,
    /// Where each component is listed, faulty ones too.
    pub component_spans: IndexMap<String, Span>,
    /// The components and plugins that did not load. Their steps are not reported as unknown.
    pub refused: Vec<String>,
    pub variables: IndexMap<String, Option<Variable>>,
    pub services: IndexMap<String, Option<Service>>,
    pub schemas: IndexMap<String, AssetEntry>,
    pub testdata: IndexMap<String, AssetEntry>,
    pub apis: IndexMap<String, ApiEntry>,
    pub needs_discovery: bool,
    /// The templates that hold references, by their names in the store.
    pub referring: HashSet<String>,
    pub tests: Option<Vec<TestEntry>>,
    pub checks: CheckMode,
    /// The slips in each template that a check has used as a schema, by its name in the store.
    pub schema_faults: RefCell<HashMap<String, Vec<String>>>,
    /// There is no manifest, so any variable may exist.
    pub is_absent: bool,
}

#[derive(Debug)]
pub(crate) struct TestEntry {
    /// `None` if the name is faulty.
    pub file: Option<String>,
    pub span: Span,
    pub skippable: bool,
    /// The entry as a mapping, whose other keys may be those of extensions.
    pub mapping: Option<Node>,
}

/// Reads the manifest `name`, but none of the files that it lists.
pub fn read_manifest(sources: &dyn Sources, name: &str, limits: &Limits) -> Manifest {
    let budget = Budget::new(limits);
    let file = files::read(sources, name).map(|bytes| File::parse(name, bytes, &budget)).unwrap_or_else(|message| {
        let file = File::unparsed(name, Arc::default());
        file.faults.fatal(Span::START, message);
        file
    });
    Manifest::of(file, budget)
}

impl Manifest {
    pub(crate) fn of(file: File, budget: Budget) -> Self {
        let fields = file.root.as_ref().and_then(|root| Fields::of(root, "the document", &file.faults));
        let document = fields.as_ref().map_or(Document::Unreadable, document_kind);
        let model = match fields {
            Some(fields) if document == Document::Manifest => read(&fields.called("the manifest".to_owned()), &budget),
            _ => Model { is_absent: true, ..Model::default() },
        };
        Self { file, budget, document, model }
    }

    /// The components that the TCK ships, except those whose entries are faulty.
    pub fn components(&self) -> &[Component] {
        &self.model.components
    }

    /// The names under `extensions`. Each is safe to use as the stem of a file name.
    pub fn extensions(&self) -> impl Iterator<Item = &str> {
        self.model.extensions.keys().map(String::as_str)
    }

    /// Adds the exact rules to those that the TCK chose.
    pub fn require_exact_checks(&mut self) {
        if self.model.checks == CheckMode::Loose {
            self.model.checks = CheckMode::Both;
        }
    }

    /// Records, as an error at its entry, why a component or plugin cannot be used.
    pub fn refuse(&mut self, source: &Source, message: &str) {
        let (what, name, span) = match source {
            Source::Shipped { id } => ("component", id, self.model.component_spans.get(id)),
            Source::Installed { name } => ("plugin", name, self.model.extensions.get(name)),
            Source::BuiltIn { .. } => return self.file.faults.fatal(Span::START, message),
        };
        let message = format!("the {what} `{name}` cannot be used: {message}");
        self.file.faults.fatal(span.copied().unwrap_or(Span::START), message);
        self.model.refused.push(name.clone());
    }
}

fn document_kind(fields: &Fields<'_>) -> Document {
    if fields.get("kind").is_some() {
        let kind = fields.choice("kind", &[("tck", Document::Manifest), ("test", Document::Test)]);
        return kind.unwrap_or(Document::UnknownKind);
    }
    let has = |key: &&str| fields.map.contains_key(*key);
    let is_test = !has(&"tests") && ["setup", "execution", "teardown", "namespace"].iter().any(has);
    if is_test { Document::Test } else { Document::Manifest }
}

fn read(fields: &Fields<'_>, budget: &Budget) -> Model {
    fields.only(&MANIFEST_KEYS);
    let id = header::read_id(fields, "a TCK's id");
    let metadata = header::read_metadata(fields, true);
    let mut model = Model {
        namespace: fields.name("namespace", &DOCUMENT_ID, "a namespace").map(str::to_owned).or(id.clone()),
        id,
        release: read_release(fields, &metadata),
        metadata,
        requirements: header::read_requirements(fields),
        needs_discovery: header::needs_discovery(fields),
        extensions: read_extensions(fields),
        checks: fields.choice("checks", &CHECK_MODES).unwrap_or_default(),
        tests: fields
            .get("tests")
            .map(|_| fields.list("tests").iter().filter_map(|entry| test_entry(entry, fields)).collect()),
        ..Model::default()
    };
    model
        .metadata
        .fields
        .extend(model.release.iter().map(|release| ("dataspace_version".to_owned(), release.as_str().into())));
    if model.tests.is_none() {
        fields
            .faults
            .warn(fields.key_span("id"), "the manifest has no `tests`, so it cannot be run; list its test files");
    }
    if let Some(env) = fields.mapping("env", "`env`") {
        read_environment(&env, budget, &mut model);
    }
    components::read(fields, &mut model);
    model
}

fn read_environment(env: &Fields<'_>, budget: &Budget, model: &mut Model) {
    env.only(&["variables", "services", "schemas", "testdata", "apis"]);
    let variable_values = variables::read(env, budget, &mut model.variables);
    alternatives::add_groups(env, &mut model.variables);
    model.apis = apis::read(env);
    if !model.apis.is_empty() && model.variables.keys().any(|id| id == "apis" || id.starts_with("apis.")) {
        env.faults.fatal(env.key_span("apis"), "`env.apis` names the API files, so no variable may; rename it");
    }
    let service_values = services::read(env, &mut model.services);
    model.schemas = assets::read(env, "schemas");
    model.testdata = assets::read(env, "testdata");
    let referring = model.variables.keys().filter(|id| model.template(id).is_some_and(has_references));
    model.referring = referring.cloned().collect();
    for (id, value) in &variable_values {
        variables::check_references(id, value, model, env.faults);
    }
    for (what, with) in &service_values {
        services::check_references(what, with, model, env.faults);
    }
}

fn read_release(fields: &Fields<'_>, metadata: &Metadata) -> Option<String> {
    let compact = metadata.fields.get("dataspace_version").and_then(Value::as_str);
    let usual = header::read_release(fields);
    if let (Some(compact), Some(usual)) = (compact, &usual)
        && compact != usual
    {
        let message =
            format!("`dataspace.version` is `{usual}`, but `metadata.dataspace_version` is `{compact}`; keep one");
        fields.faults.fatal(fields.key_span("dataspace"), message);
    }
    usual.or(compact.map(str::to_owned))
}

fn read_extensions(fields: &Fields<'_>) -> IndexMap<String, Span> {
    let read =
        |item: &Node| Some((EXTENSION_NAME.read(item, "an extension's name", fields.faults)?.to_owned(), item.span));
    extension_list(fields, "extensions").iter().filter_map(read).collect()
}

/// The items of `extensions` or `components`, each of which the caller will try to load.
fn extension_list<'a>(fields: &Fields<'a>, key: &str) -> &'a [Node] {
    const MOST: usize = 100;
    let items = fields.list(key);
    if items.len() > MOST {
        fields.faults.fatal(fields.key_span(key), format!("`{key}` has more than {MOST} entries; list fewer"));
        return &[];
    }
    items
}

fn test_entry(node: &Node, manifest: &Fields<'_>) -> Option<TestEntry> {
    const WHAT: &str = "an entry of `tests`";
    if node.as_str().is_some() {
        let file = TEST_FILE.read(node, WHAT, manifest.faults).map(str::to_owned);
        return Some(TestEntry { file, span: node.span, skippable: false, mapping: None });
    }
    let fields = Fields::of(node, WHAT, manifest.faults)?;
    fields.require(&["id"]);
    fields.text("name");
    Some(TestEntry {
        file: fields.name("id", &TEST_FILE, WHAT).map(str::to_owned),
        span: fields.value_span("id"),
        skippable: fields.flag("skippable").unwrap_or_default(),
        mapping: Some(node.clone()),
    })
}

impl Model {
    /// Reads the schemas, the test data and the API files.
    pub fn load_assets(&mut self, sources: &dyn Sources, budget: &Budget, faults: &Faults) {
        self.apis.iter_mut().for_each(|(id, api)| api.load(id, sources, budget, faults));
        for (folder, assets) in [("schemas", &mut self.schemas), ("testdata", &mut self.testdata)] {
            for (id, asset) in assets {
                asset.load(id, sources, budget, faults);
                if asset.json().is_some_and(has_references) {
                    self.referring.insert(format!("{folder}.{id}"));
                }
            }
        }
        self.schemas.values().chain(self.testdata.values()).for_each(|asset| asset.check_references(self, faults));
    }

    /// The value of a manifest literal, test data or a schema, by its name in the store.
    pub fn template(&self, name: &str) -> Option<&Value> {
        let asset = match name.split_once('.') {
            Some(("schemas", id)) => self.schemas.get(id),
            Some(("testdata", id)) => self.testdata.get(id),
            _ => None,
        };
        match asset {
            Some(asset) => asset.json(),
            None => self.variables.get(name)?.as_ref()?.value.as_ref(),
        }
    }
}
