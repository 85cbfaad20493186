//! `env.schemas` and `env.testdata`.

use std::sync::Arc;

use indexmap::IndexMap;
use serde_json::Value;
use testlab_language::HandlePlace;
use testlab_yaml::{Node, Span};

use super::Model;
use crate::diagnostic::Faults;
use crate::files::{self, Budget, Sources};
use crate::plan::Asset;
use crate::references::{Finding, Found, Names, references_in};
use crate::shape::Fields;

/// About how much larger parsed JSON is than its text.
const JSON_GROWTH: u64 = 8;

#[derive(Debug)]
pub(crate) struct AssetEntry {
    /// `None` if the entry is faulty.
    path: Option<String>,
    span: Span,
    /// The entry has no `type`, or a JSON one.
    expects_json: bool,
    pub loaded: Option<Asset>,
}

/// `folder` is both the key under `env` and the folder that holds the files.
pub(super) fn read(env: &Fields<'_>, folder: &str) -> IndexMap<String, AssetEntry> {
    let mut entries = IndexMap::new();
    if let Some(compact) = env.get(folder).and_then(Node::as_map) {
        for (id, entry) in compact {
            let Some(fields) = Fields::of(&entry.value, format!("`env.{folder}.{id}`"), env.faults) else { continue };
            fields.only(&["file", "type"]);
            entries.insert(id.clone(), read_entry(&fields, "file", folder));
        }
        return entries;
    }
    for item in env.list(folder) {
        let Some(fields) = Fields::of(item, format!("an entry of `env.{folder}`"), env.faults) else { continue };
        fields.only(if folder == "testdata" { &["id", "source", "type"] } else { &["id", "source"] });
        fields.require(&["id"]);
        let entry = read_entry(&fields, "source", folder);
        if let Some(id) = fields.text("id")
            && entries.insert(id.to_owned(), entry).is_some()
        {
            let message = format!("`env.{folder}` lists `{id}` twice, and only this one counts; rename one");
            env.faults.warn(fields.value_span("id"), message);
        }
    }
    entries
}

fn read_entry(fields: &Fields<'_>, key: &'static str, folder: &str) -> AssetEntry {
    AssetEntry {
        path: read_path(fields, key, folder),
        span: fields.value_span(key),
        expects_json: fields.text("type").is_none_or(|media_type| media_type.contains("json")),
        loaded: None,
    }
}

/// The path, from the TCK's root, of a file that must be inside `folder`.
pub(super) fn read_path(fields: &Fields<'_>, key: &'static str, folder: &str) -> Option<String> {
    fields.require(&[key]);
    let written = fields.text(key)?;
    let parts: Vec<&str> = written.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
    if parts.is_empty() || parts.contains(&"..") || written.starts_with('/') || written.contains(['\\', '\0']) {
        let message = format!("`{written}` is no path inside `{folder}/`; put the file there, and name it from there");
        fields.faults.fatal(fields.value_span(key), message);
        return None;
    }
    Some(format!("{folder}/{}", parts.join("/")))
}

impl AssetEntry {
    pub fn json(&self) -> Option<&Value> {
        self.loaded.as_ref()?.json.as_deref()
    }

    pub fn load(&mut self, id: &str, sources: &dyn Sources, budget: &Budget, faults: &Faults) {
        let Some(path) = self.path.clone().filter(|_| !budget.is_exhausted()) else { return };
        let bytes = match files::read(sources, &path) {
            Ok(bytes) => bytes,
            Err(message) => return faults.rule(self.span, message),
        };
        let (size, limit) = (bytes.len() as u64, budget.limits.yaml_bytes);
        let parsed = if size > limit {
            Err(format!("larger than {limit} bytes, which is limits.yaml_bytes"))
        } else {
            testlab_yaml::parse_json(&bytes).map_err(|error| error.to_string())
        };
        if let Err(message) = budget.spend(if parsed.is_ok() { size * JSON_GROWTH } else { size }) {
            return faults.fatal(self.span, message);
        }
        if let (Err(cause), true) = (&parsed, self.expects_json) {
            let message =
                format!("`{path}` cannot be read as JSON ({cause}), so a step that refers to it fails; mend it");
            faults.warn(self.span, message);
        }
        self.loaded = Some(Asset { id: id.to_owned(), path, bytes, json: parsed.ok().map(Arc::new) });
    }

    /// Checks the references in the file. Faults are only warnings, because the file is resolved when a step reads it,
    /// and the operator may supply any name.
    pub fn check_references(&self, model: &Model, faults: &Faults) {
        let Some(Asset { path, json: Some(json), .. }) = &self.loaded else { return };
        let names = Names::outside_tests(model);
        for reference in references_in(json) {
            let found = Found { reference, span: self.span, place: HandlePlace::Deep, is_tolerated: true };
            if let Some(Finding::Unknown(message) | Finding::Wrong(message) | Finding::Doubtful(message)) =
                names.judge(&found, faults)
            {
                faults.warn(self.span, format!("in `{path}`, {message}"));
            }
        }
    }
}
