//! The keys that a manifest and a test have in common.

use serde_json::{Map, json};
use testlab_settings::{BindingId, Capability, Requirement, Side, Standard};

use crate::diagnostic::Level;
use crate::plan::Metadata;
use crate::shape::{DOCUMENT_ID, Fields};

pub(crate) const SYNTAX: &str = "v1-alpha";
const DEFAULT_VERSION: &str = "1.0";
const DEFAULT_LICENSE: &str = "Apache-2.0";

/// Reads the document's `id`, and checks its `syntax`.
pub(crate) fn read_id(fields: &Fields<'_>, what: &str) -> Option<String> {
    if fields.get("testlab").is_none() {
        fields.expect(Level::Fatal, "syntax", &format!("add `syntax: {SYNTAX}`"));
    }
    for spelling in ["syntax", "testlab"] {
        fields.choice(spelling, &[(SYNTAX, ())]);
    }
    fields.require(&["id"]);
    fields.name("id", &DOCUMENT_ID, what).map(str::to_owned)
}

pub(crate) fn read_metadata(document: &Fields<'_>, of_manifest: bool) -> Metadata {
    #[rustfmt::skip]
    const KEYS: [&str; 9] = [
        "name", "version", "description", "tags",
        "license", "copyright_holders", "authors", "standards", "dataspace_version",
    ];
    document.require(&["metadata"]);
    let Some(metadata) = document.mapping("metadata", "`metadata`") else { return Metadata::default() };
    metadata.only(if of_manifest { &KEYS } else { &KEYS[..4] });
    metadata.require(&["name"]);
    metadata.texts("tags");
    let mut fields: Map<_, _> =
        KEYS.iter().filter_map(|key| Some(((*key).to_owned(), metadata.get(key)?.to_value()))).collect();
    fields.entry("version").or_insert(json!(DEFAULT_VERSION));
    if of_manifest {
        check_manifest_fields(&metadata);
        fields.entry("license").or_insert(json!(DEFAULT_LICENSE));
    }
    Metadata {
        name: metadata.string("name").unwrap_or_default(),
        version: metadata.text("version").unwrap_or(DEFAULT_VERSION).to_owned(),
        description: metadata.string("description"),
        fields,
    }
}

fn check_manifest_fields(metadata: &Fields<'_>) {
    metadata.text("license");
    metadata.text("dataspace_version");
    metadata.texts("copyright_holders");
    for (key, what) in [("authors", "an author"), ("standards", "a standard")] {
        for item in metadata.list(key) {
            Fields::of(item, what, metadata.faults);
        }
    }
}

pub(crate) fn read_release(document: &Fields<'_>) -> Option<String> {
    let dataspace = document.mapping("dataspace", "`dataspace`")?;
    dataspace.require(&["ecosystem", "version"]);
    dataspace.text("ecosystem");
    dataspace.string("version")
}

pub(crate) fn read_requirements(document: &Fields<'_>) -> Vec<Requirement> {
    let Some(sides) = document.mapping("infrastructure", "`infrastructure`") else { return Vec::new() };
    sides.only(&Side::ALL.map(Side::as_str));
    let mut requirements = Vec::new();
    for side in Side::ALL {
        let Some(capabilities) = sides.mapping(side.as_str(), format!("`infrastructure.{}`", side.as_str())) else {
            continue;
        };
        let of_engine = (side == Side::Engine).then_some("discovery");
        capabilities.only(&Vec::from_iter(Capability::ALL.map(Capability::as_str).into_iter().chain(of_engine)));
        for capability in Capability::ALL {
            let binding = BindingId { side, capability };
            let fields = capabilities.mapping(capability.as_str(), format!("`infrastructure.{binding}`"));
            requirements.extend(fields.map(|fields| read_requirement(binding, &fields)));
        }
    }
    requirements
}

pub(crate) fn needs_discovery(document: &Fields<'_>) -> bool {
    let required = || document.get("infrastructure")?.get("engine")?.get("discovery")?.get("required")?.as_bool();
    required().unwrap_or_default()
}

fn read_requirement(binding: BindingId, fields: &Fields<'_>) -> Requirement {
    fields.require(&["required"]);
    let standard = fields.mapping("standard", "`standard`").and_then(|standard| {
        standard.require(&["id"]);
        let version = standard.string("version");
        Some(Standard { id: standard.string("id")?, version })
    });
    Requirement { binding, required: fields.flag("required").unwrap_or_default(), standard }
}

/// A binding is required if any test says so, and the first to state a standard wins.
pub(crate) fn merge_requirements(merged: &mut Vec<Requirement>, further: Vec<Requirement>) {
    for requirement in further {
        match merged.iter_mut().find(|known| known.binding == requirement.binding) {
            Some(known) => {
                known.required |= requirement.required;
                known.standard = known.standard.take().or(requirement.standard);
            }
            None => merged.push(requirement),
        }
    }
}
