//! Documents that come with no folder: one posted to the server, and a single step from the command line.

use std::sync::Arc;

use serde_json::{Value, json};
use testlab_contract::Limits;

use crate::compile::compile_document;
use crate::files::{Budget, File};
use crate::manifest::header::SYNTAX;
use crate::manifest::{Document, Manifest};
use crate::{Catalog, Diagnostic, Options, Plan, Rigor};

const POSTED: &str = "posted.yaml";

/// Why a posted document cannot be run.
#[derive(Debug)]
pub enum PostedError {
    /// It is empty, not YAML, or not a mapping.
    Unreadable(Vec<Diagnostic>),
    Invalid(Vec<Diagnostic>),
}

/// Checks a manifest without the files that it lists, or a test without a manifest.
pub fn check_posted(body: &[u8], catalog: &Catalog, limits: &Limits) -> Vec<Diagnostic> {
    let manifest = read_posted(body, limits);
    let name = manifest.file.root.as_ref().and_then(|root| root.get("metadata")?.get("name"));
    let blank = name.filter(|name| name.as_str().is_some_and(|text| text.trim().is_empty())).map(|name| name.span);
    blank.into_iter().for_each(|span| manifest.file.faults.fatal(span, "the name is blank; give one"));
    let (_, mut diagnostics) = compile_alone(manifest, catalog, Rigor::Normal);
    // Clients of the server expect the path `name` for this one fault.
    for diagnostic in diagnostics.iter_mut().filter(|found| blank.is_some() && found.path == "metadata.name") {
        "name".clone_into(&mut diagnostic.path);
    }
    diagnostics
}

/// A posted test as a TCK of one test, or a posted manifest that lists no test file.
///
/// # Errors
/// The document has the wrong shape, or needs files.
pub fn plan_posted(body: &[u8], catalog: &Catalog, limits: &Limits) -> Result<Plan, PostedError> {
    let manifest = read_posted(body, limits);
    let is_unreadable = manifest.document == Document::Unreadable;
    let model = &manifest.model;
    for span in model.tests.iter().flatten().map(|entry| entry.span).chain(model.component_spans.values().copied()) {
        manifest.file.faults.fatal(span, "a posted manifest comes without its files; upload the TCK as a package");
    }
    match compile_alone(manifest, catalog, Rigor::Lenient) {
        (Some(plan), _) => Ok(plan),
        (None, diagnostics) if is_unreadable => Err(PostedError::Unreadable(diagnostics)),
        (None, diagnostics) => Err(PostedError::Invalid(diagnostics)),
    }
}

/// A plan of one test with one step, both with the id `step`. Every extension of the catalog is enabled.
pub fn plan_step(uses: &str, with: &Value, catalog: &Catalog, limits: &Limits) -> (Option<Plan>, Vec<Diagnostic>) {
    let test = json!({
        "kind": "test", "syntax": SYNTAX, "id": "step", "namespace": "step",
        "metadata": {"name": uses, "version": "1.0"},
        "execution": [{"id": "step", "uses": uses, "with": with}],
    });
    let file = File::parse("step", testlab_yaml::to_string(&test).into_bytes().into(), &Budget::new(limits));
    let (plan, mut diagnostics) = compile_alone(Manifest::of(file, Budget::new(limits)), catalog, Rigor::Normal);
    // Drop the warning that the test has no checks: the test is generated, so the user cannot add any.
    diagnostics.retain(|diagnostic| diagnostic.is_error() || diagnostic.path != "execution");
    (plan, diagnostics)
}

fn read_posted(body: &[u8], limits: &Limits) -> Manifest {
    let budget = Budget::new(limits);
    Manifest::of(File::parse(POSTED, Arc::from(body), &budget), budget)
}

fn compile_alone(manifest: Manifest, catalog: &Catalog, rigor: Rigor) -> (Option<Plan>, Vec<Diagnostic>) {
    compile_document(manifest, None, catalog, &Options { rigor, ..Options::default() }, &mut |_, _, _| Ok(Vec::new()))
}
