//! Settles the bindings of one run, or refuses it.

use serde_json::Value;
use testlab_language::{kind, suggestion_or_list, text};
use url::Url;

use super::binding::{API_KEY, API_KEY_HEADER};
use super::id::VARIABLE_PREFIX;
use super::{Binding, BindingId, Infrastructure, binding_variable_names};
use crate::{Error, Inputs, Secret, Settings};

const OVERRIDE_REFUSED: &str = "BINDING_OVERRIDE_REFUSED";
const USUAL_RELEASE: &str = "saturn";
const MANAGEMENT_URL: &str = "management_url";

/// What a TCK states of its infrastructure.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Requirements {
    /// The manifest's `dataspace.version`.
    pub release: Option<String>,
    /// A binding may repeat: it is required if any entry says so, and the first standard counts.
    pub bindings: Vec<Requirement>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Requirement {
    pub binding: BindingId,
    pub required: bool,
    pub standard: Option<Standard>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Standard {
    pub id: String,
    pub version: Option<String>,
}

/// The bindings of one run.
#[derive(Clone, Debug, Default)]
pub struct Bindings {
    infrastructure: Infrastructure,
    /// The API keys from the settings, including any that run inputs replaced or dropped.
    configured_keys: Vec<Secret>,
}

/// A run input that sets a field.
struct Override<'i> {
    id: BindingId,
    field: &'static str,
    value: &'i Value,
}

impl Bindings {
    /// Applies the run's inputs over the settings, and checks the result against the TCK's requirements.
    pub fn resolve(settings: &Settings, inputs: &Inputs, requirements: &Requirements) -> Result<Self, Error> {
        let overrides = overrides(inputs)?;
        check_sides(&overrides, settings)?;
        let mut infrastructure = settings.infrastructure.clone();
        apply(&overrides, &mut infrastructure);
        check_required(&infrastructure, requirements)?;
        let bound = infrastructure.0.iter_mut().filter(|binding| binding.is_bound());
        let conflicts = bound.flat_map(|binding| agree(binding, requirements));
        Error::unless_empty(
            "the bindings are not what this TCK tests; bind others, or correct these fields",
            conflicts,
        )?;
        let configured_keys = settings.infrastructure.0.iter().filter_map(Binding::api_key).cloned().collect();
        Ok(Self { infrastructure, configured_keys })
    }

    /// `None` unless it is bound.
    pub fn get(&self, id: BindingId) -> Option<&Binding> {
        Some(self.infrastructure.binding(id)).filter(|binding| binding.is_bound())
    }

    /// The bindings that are bound.
    pub fn iter(&self) -> impl Iterator<Item = &Binding> {
        self.infrastructure.0.iter().filter(|binding| binding.is_bound())
    }

    /// Every key that the operator gave, whether this run uses it or not.
    pub fn secrets(&self) -> impl Iterator<Item = &str> {
        self.infrastructure.0.iter().filter_map(Binding::api_key).chain(&self.configured_keys).map(Secret::expose)
    }

    /// The names of the headers that carry keys.
    pub fn key_headers(&self) -> impl Iterator<Item = &str> {
        self.infrastructure.0.iter().filter_map(|binding| binding.field(API_KEY_HEADER))
    }
}

fn overrides(inputs: &Inputs) -> Result<Vec<Override<'_>>, Error> {
    let (mut overrides, mut faults) = (Vec::new(), Vec::new());
    for (name, value) in
        inputs.iter().filter(|(name, _)| name.starts_with(VARIABLE_PREFIX) && name.split('.').count() == 4)
    {
        match BindingId::of_variable(name) {
            Some(_) if value.is_array() || value.is_object() => {
                faults.push(format!("`{name}` must be text, not {}", kind(value)))
            }
            Some((id, field)) => overrides.push(Override { id, field, value }),
            None => {
                let remedy = suggestion_or_list(name, binding_variable_names().iter().map(String::as_str));
                faults.push(format!("`{name}` is not a field of a binding{remedy}"));
            }
        }
    }
    Error::unless_empty("the run's inputs are not valid", faults).map(|()| overrides)
}

fn check_sides(overrides: &[Override<'_>], settings: &Settings) -> Result<(), Error> {
    let refused = overrides.iter().filter(|input| !settings.binding_overrides.contains(&input.id.side));
    let heading = format!(
        "{OVERRIDE_REFUSED}: the setting `binding_overrides` keeps run inputs from changing these fields; set them in \
         the settings file or the environment"
    );
    Error::unless_empty(&heading, refused.map(|input| input.id.variable(input.field)))
        .map_err(|error| Error { code: Some(OVERRIDE_REFUSED), ..error })
}

fn apply(overrides: &[Override<'_>], infrastructure: &mut Infrastructure) {
    // Moving `management_url` to another origin clears the API key. Apply keys last, so that a new one is kept.
    let (keys, others): (Vec<_>, Vec<_>) = overrides.iter().partition(|input| input.field == API_KEY);
    for Override { id, field, value } in others.into_iter().chain(keys) {
        let value = if value.is_null() { "".into() } else { text(value) };
        let binding = infrastructure.binding_mut(*id);
        if *field == MANAGEMENT_URL && binding.field(field).is_some_and(|before| !same_origin(before, value.trim())) {
            binding.set(API_KEY, "");
        }
        binding.set(field, &value);
    }
}

fn same_origin(a: &str, b: &str) -> bool {
    a == b || matches!((Url::parse(a), Url::parse(b)), (Ok(a), Ok(b)) if a.origin() == b.origin())
}

fn check_required(infrastructure: &Infrastructure, requirements: &Requirements) -> Result<(), Error> {
    let required =
        infrastructure.0.iter().filter(|binding| requirements.of(binding.id()).any(|stated| stated.required));
    let missing = required.flat_map(|binding| {
        let unset = binding.id().needed_fields().iter().filter(|field| binding.field(field).is_none());
        unset.map(|field| format!("{} ({})", binding.id().variable(field), binding.id().environment_name(field)))
    });
    let heading = "this TCK needs infrastructure that is not bound; set each of these in the settings file, with --var, \
                   or with the environment variable beside it";
    Error::unless_empty(heading, missing)
}

/// Fills in the unset release and standard fields, and returns a message for each that conflicts with the TCK.
fn agree(binding: &mut Binding, requirements: &Requirements) -> Vec<String> {
    let id = binding.id();
    let standard = requirements.of(id).find_map(|stated| stated.standard.as_ref());
    let release = requirements.release.as_deref().or(binding.field("version")).unwrap_or(USUAL_RELEASE).to_owned();
    let fields = [
        ("version", requirements.release.as_deref(), &*release),
        ("standard", standard.map(|standard| &*standard.id), id.capability.usual_standard()),
        (
            "standard_version",
            standard.and_then(|standard| standard.version.as_deref()),
            standard.map_or("", |_| &release),
        ),
    ];
    let mut conflicts = Vec::new();
    for (field, stated, fallback) in fields {
        match (binding.field(field), stated) {
            (None, _) => binding.set(field, stated.unwrap_or(fallback)),
            (Some(bound), Some(stated)) if bound != stated.trim() => {
                conflicts.push(format!("{} is `{bound}`, but the TCK states `{stated}`", id.variable(field)));
            }
            _ => {}
        }
    }
    conflicts
}

impl Requirements {
    fn of(&self, id: BindingId) -> impl Iterator<Item = &Requirement> {
        self.bindings.iter().filter(move |stated| stated.binding == id)
    }
}
