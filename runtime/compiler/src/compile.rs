//! Brings manifest, catalog and tests together.

use std::collections::HashMap;
use std::sync::Arc;
use std::thread;

use serde_json::Value;
use testlab_contract::{KeyPlace, KeyRole};
use testlab_settings::{Requirement, Requirements};
use testlab_yaml::Span;

use crate::catalog::{Vocabulary, check_claims};
use crate::diagnostic::{self, Faults, Level, SourceText};
use crate::files::{self, Budget, File, Parsed, Sources};
use crate::independence::Independence;
use crate::keys::{self, KeyChecker, KeyUses};
use crate::manifest::{Document, Manifest, Model, TestEntry};
use crate::plan::{Plan, Test};
use crate::shape::Fields;
use crate::steps::Context;
use crate::test_file::TestReader;
use crate::{Catalog, Diagnostic, Source, read_ahead};

/// Which findings are errors.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Rigor {
    /// For what was compiled before, such as a package: only a document of the wrong shape is refused. A step with
    /// any other fault fails when it is reached, and a lone test counts as a TCK.
    Lenient,
    #[default]
    Normal,
    /// Also what the published syntax forbids, and steps that are sure to fail.
    Strict,
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub rigor: Rigor,
    /// A dataspace release; a step that it lacks gets a warning.
    pub release: Option<String>,
    /// The tests will run side by side, so none may read what another stores.
    pub side_by_side: bool,
}

/// Reads the files that the manifest lists, and checks everything. There is a plan unless there is an error.
pub fn compile(
    mut manifest: Manifest,
    sources: &dyn Sources,
    catalog: &Catalog,
    options: &Options,
    check_keys: &mut KeyChecker<'_>,
) -> (Option<Plan>, Vec<Diagnostic>) {
    if manifest.document == Document::Test && options.rigor != Rigor::Lenient {
        manifest.file.faults.fatal(Span::START, "this is a test, not a manifest; give the `index.yaml` that lists it");
        manifest.document = Document::UnknownKind;
    }
    compile_document(manifest, Some(sources), catalog, options, check_keys)
}

/// With no `sources`, the files that a manifest lists are not looked for.
pub(crate) fn compile_document(
    manifest: Manifest,
    sources: Option<&dyn Sources>,
    catalog: &Catalog,
    options: &Options,
    check_keys: &mut KeyChecker<'_>,
) -> (Option<Plan>, Vec<Diagnostic>) {
    let Manifest { file, budget, document, mut model } = manifest;
    if let Some(sources) = sources {
        model.load_assets(sources, &budget, &file.faults);
    }
    let listed = (document == Document::Manifest).then(|| model.extensions.keys().cloned().collect());
    let vocabulary = Vocabulary::new(catalog, listed);
    check_extensions(&model, &vocabulary, &file.faults);
    let mut reader = TestReader {
        context: Context { model: &model, vocabulary: &vocabulary, release: options.release.as_deref() },
        key_uses: KeyUses::default(),
        requirements: Vec::new(),
        preconditions: Default::default(),
        independence: options.side_by_side.then(Independence::default),
    };
    let mut files = vec![file];
    let mut tests = Vec::from_iter(read_inline_test(&files[0], document, &mut reader));
    let entries = model.tests.as_deref().unwrap_or_default();
    let (names, limits) = (Vec::from_iter(entries.iter().map(|entry| entry.file.as_deref())), budget.limits);
    let parse = |name: &Option<&str>| {
        Some(files::read(sources?, &test_path((*name)?)).map(|bytes| Parsed::new(bytes, &limits)))
    };
    thread::scope(|scope| {
        let mut ahead = read_ahead::in_order(scope, &names, &parse);
        for entry in entries {
            let parsed = if budget.is_exhausted() { None } else { ahead.next().flatten() };
            tests.extend(read_listed_test(entry, parsed, &budget, &mut reader, &mut files));
        }
    });
    let TestReader { key_uses, requirements, .. } = reader;
    let criteria_keys = key_uses.with_role(KeyRole::Criteria);
    // With no manifest there is no metadata to judge the keys by.
    if document == Document::Manifest {
        key_uses.check(check_keys, &Value::Object(model.metadata.fields.clone()), &files);
    }
    let by_path: HashMap<&str, &File> = files.iter().map(|file| (file.path.as_str(), file)).collect();
    for source_map in tests.iter_mut().map(|test| &mut test.source_map) {
        source_map.text = by_path.get(source_map.path()).map(|file| Arc::new(SourceText::of(file, limits)));
    }
    let diagnostics = diagnostic::collect(&files, options.rigor);
    let is_valid = !diagnostics.iter().any(Diagnostic::is_error);
    let plan = is_valid.then(|| Plan { criteria_keys, ..assemble(model, tests, requirements, &files) });
    // Freeing the trees is slow compared with planning, so do it on another thread.
    let trees: Vec<_> = files.into_iter().map(|file| file.root).collect();
    drop(thread::Builder::new().spawn(|| drop(trees)));
    (plan, diagnostics)
}

fn check_extensions(model: &Model, vocabulary: &Vocabulary<'_>, faults: &Faults) {
    for (name, span) in model.extensions.iter().filter(|(name, _)| !model.refused.contains(name)) {
        match vocabulary.ranked().iter().find(|entry| entry.is_gated() && entry.name == *name) {
            Some(entry) if entry.is_built_in() => {
                faults.warn(*span, format!("the extension `{name}` is experimental; what it adds may change"));
            }
            Some(_) => {
                faults.warn(*span, format!("the extension `{name}` is a plugin; every operator must install it"))
            }
            None if vocabulary.is_shadowed_plugin(name) => {
                let cause = "a built-in extension or a component of this TCK has that name";
                faults.warn(*span, format!("the plugin `{name}` is ignored, because {cause}; take it off this list"));
            }
            None => {
                let general = "install it as a plugin, or ship it under `components`";
                let remedy = faults.remedy(name, vocabulary.extension_names(), general);
                faults.fatal(*span, format!("unknown extension `{name}`{remedy}"));
            }
        }
    }
    for entry in vocabulary.ranked() {
        let span = match &entry.source {
            Source::BuiltIn { .. } => None,
            Source::Shipped { id } => model.component_spans.get(id),
            Source::Installed { name } => model.extensions.get(name),
        };
        span.into_iter().for_each(|span| check_claims(entry, vocabulary, *span, faults));
    }
}

/// The test that the first file itself holds: the preconditions of a manifest, or a lone test.
fn read_inline_test(file: &File, document: Document, reader: &mut TestReader<'_>) -> Option<Test> {
    let fields = |what| Fields::reopen(file.root.as_ref()?, what, &file.faults);
    match document {
        Document::Manifest => reader.read_preconditions(&fields("the manifest")?, &file.path),
        Document::Test => Some(reader.read_test(&fields("the test")?, &file.path, None)),
        Document::Unreadable | Document::UnknownKind => None,
    }
}

fn read_listed_test(
    entry: &TestEntry,
    parsed: Option<Result<Parsed, String>>,
    budget: &Budget,
    reader: &mut TestReader<'_>,
    files: &mut Vec<File>,
) -> Option<Test> {
    let (faults, vocabulary) = (&files[0].faults, reader.context.vocabulary);
    reader.key_uses.file = 0;
    let entry_keys =
        entry.mapping.as_ref().and_then(|node| Fields::reopen(node, "an entry of `tests`", faults)).map(|fields| {
            keys::check_known(&fields, KeyPlace::TestEntry, vocabulary);
            reader.key_uses.read(&fields, KeyPlace::TestEntry, vocabulary, Level::Rule)
        });
    let name = entry.file.as_deref()?;
    let parsed = parsed?.map_err(|message| faults.fatal(entry.span, message)).ok()?;
    reader.key_uses.file = files.len();
    files.push(File::of(&test_path(name), parsed, budget));
    let file = files.last()?;
    let test = reader.read_test(&Fields::of(file.root.as_ref()?, "the test", &file.faults)?, &file.path, Some(name));
    let entry_keys = entry_keys.unwrap_or_default();
    let is_on_demand = reader
        .key_uses
        .with_role(KeyRole::OnDemand)
        .iter()
        .any(|name| entry_keys.get(name) == Some(&Value::Bool(true)));
    Some(Test { skippable: entry.skippable, entry_keys, is_on_demand, ..test })
}

fn test_path(name: &str) -> String {
    format!("tests/{name}")
}

fn assemble(model: Model, tests: Vec<Test>, of_tests: Vec<Requirement>, files: &[File]) -> Plan {
    let bindings = if model.requirements.is_empty() { of_tests } else { model.requirements };
    let api_paths: Vec<String> = model.apis.values().filter_map(|entry| Some(entry.file.clone()?.0)).collect();
    let mut plan = Plan {
        apis: model.apis.into_values().filter_map(|entry| entry.loaded).collect(),
        needs_discovery: model.needs_discovery,
        id: model.id.unwrap_or_default(),
        metadata: model.metadata,
        requirements: Requirements { release: model.release, bindings },
        variables: model.variables.into_values().flatten().collect(),
        services: model.services.into_values().flatten().collect(),
        schemas: model.schemas.into_values().filter_map(|entry| entry.loaded).collect(),
        testdata: model.testdata.into_values().filter_map(|entry| entry.loaded).collect(),
        components: model.components,
        checks: model.checks,
        tests,
        lists_tests: model.tests.is_some() || model.is_absent,
        ..Plan::default()
    };
    if let (true, Some(test)) = (model.is_absent, plan.tests.first()) {
        (plan.id, plan.metadata) = (test.id.clone(), test.metadata.clone());
        plan.requirements.release = test.dataspace_version.clone();
    }
    let paths = (files.iter().map(|file| &file.path))
        .chain(plan.schemas.iter().chain(&plan.testdata).map(|asset| &asset.path))
        .chain(&api_paths)
        .chain(plan.components.iter().map(|component| &component.path));
    plan.files = paths.collect::<indexmap::IndexSet<_>>().into_iter().cloned().collect();
    plan
}
