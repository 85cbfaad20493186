//! Settles the bindings of one run, or refuses it.

use serde_json::Value;
use testlab_language::{kind, suggestion_or_list, text};
use url::Url;

use super::binding::{API_KEY, API_KEY_HEADER};
use super::form::{BindingFault, malformed};
use super::id::VARIABLE_PREFIX;
use super::{Binding, BindingId, Discovery, Infrastructure, Side, binding_variable_names};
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
        let mut infrastructure = with_inputs(settings, inputs)?;
        Error::unless_empty(
            "this TCK needs infrastructure that is not bound; set each of these in the settings file, with --var, or \
             with the environment variable beside it",
            missing(&infrastructure, requirements)
                .map(|it| format!("{} ({})", it.setting(), it.binding.environment_name(it.field))),
        )?;
        let bound = infrastructure.0.iter_mut().filter(|binding| binding.is_bound());
        Error::unless_empty(
            "the bindings are not what this TCK tests; bind others, or correct these fields",
            bound.flat_map(|binding| agree(binding, requirements)).map(|it| format!("{} {}", it.setting(), it.problem)),
        )?;
        let keys = settings.infrastructure.0.iter().filter_map(Binding::api_key);
        let configured_keys = keys.chain(settings.infrastructure.1.client_secret()).cloned().collect();
        Ok(Self { infrastructure, configured_keys })
    }

    /// Refuses a bound binding that no request could be made with.
    pub fn check_form(&self) -> Result<(), Error> {
        let faults =
            self.iter().flat_map(malformed).map(|it| format!("{} {}; {}", it.setting(), it.problem, it.remedy));
        Error::unless_empty(
            "a binding is malformed; correct it, and try it with `testlab doctor`",
            faults.chain(
                self.discovery()
                    .faults()
                    .into_iter()
                    .map(|(setting, fault, remedy)| format!("{setting} {fault}; {remedy}")),
            ),
        )
    }

    pub fn discovery(&self) -> &Discovery {
        &self.infrastructure.1
    }

    /// As [`resolve`](Self::resolve), but gives every fault instead of refusing, beside the bindings that have none and
    /// are `wanted`.
    pub fn examine(
        settings: &Settings,
        inputs: &Inputs,
        requirements: &Requirements,
        wanted: impl Fn(BindingId) -> bool,
    ) -> Result<(Infrastructure, Vec<BindingFault>), Error> {
        let mut given = with_inputs(settings, inputs)?;
        let (mut sound, mut faults) = (Infrastructure::default(), missing(&given, requirements).collect::<Vec<_>>());
        for binding in given.0.iter_mut() {
            let (id, first) = (binding.id(), binding.id().needed_fields()[0]);
            if binding.is_bound() {
                faults.extend(malformed(binding).into_iter().chain(agree(binding, requirements)));
            } else if wanted(id) && !binding.is_empty() && !faults.iter().any(|it| it.binding == id) {
                faults.push(unset(id, first, "is not set, so the other fields of this binding are ignored"));
            }
            if wanted(id) && !faults.iter().any(|fault| fault.binding == id) {
                *sound.binding_mut(id) = binding.clone();
            }
        }
        sound.1 = given.1;
        Ok((sound, faults))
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
        let keys = self.infrastructure.0.iter().filter_map(Binding::api_key).chain(self.discovery().client_secret());
        keys.chain(&self.configured_keys).map(Secret::expose)
    }

    /// The names of the headers that carry keys.
    pub fn key_headers(&self) -> impl Iterator<Item = &str> {
        self.infrastructure.0.iter().filter_map(|binding| binding.field(API_KEY_HEADER))
    }
}

fn with_inputs(settings: &Settings, inputs: &Inputs) -> Result<Infrastructure, Error> {
    let overrides = overrides(inputs)?;
    check_sides(&overrides, inputs, settings)?;
    let mut infrastructure = settings.infrastructure.clone();
    apply(&overrides, &mut infrastructure);
    let of_discovery = |(name, value): (&String, &Value)| {
        Some((Discovery::field_of(name)?, if value.is_null() { String::new() } else { text(value).into_owned() }))
    };
    let discovery: Vec<_> = inputs.iter().filter_map(of_discovery).collect();
    infrastructure.1.apply(&discovery);
    Ok(infrastructure)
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
            None if Discovery::field_of(name).is_some() => {}
            None => {
                let remedy = suggestion_or_list(name, binding_variable_names().iter().map(String::as_str));
                faults.push(format!("`{name}` is not a field of a binding{remedy}"));
            }
        }
    }
    Error::unless_empty("the run's inputs are not valid", faults).map(|()| overrides)
}

fn check_sides(overrides: &[Override<'_>], inputs: &Inputs, settings: &Settings) -> Result<(), Error> {
    let refused = overrides.iter().filter(|input| !settings.binding_overrides.contains(&input.id.side));
    let heading = format!(
        "{OVERRIDE_REFUSED}: the setting `binding_overrides` keeps run inputs from changing these fields; set them in \
         the settings file or the environment"
    );
    let is_engine_closed = !settings.binding_overrides.contains(&Side::Engine);
    let of_discovery = inputs.keys().filter(|name| is_engine_closed && Discovery::field_of(name).is_some()).cloned();
    Error::unless_empty(&heading, refused.map(|input| input.id.variable(input.field)).chain(of_discovery))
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

fn missing(infrastructure: &Infrastructure, requirements: &Requirements) -> impl Iterator<Item = BindingFault> {
    let required = infrastructure.iter().filter(|binding| requirements.requires(binding.id()));
    required.flat_map(|binding| {
        let fields = binding.id().needed_fields().iter().filter(|field| binding.field(field).is_none());
        fields.map(|field| unset(binding.id(), field, "is not set, and the TCK needs it"))
    })
}

fn unset(id: BindingId, field: &'static str, problem: &str) -> BindingFault {
    BindingFault::new(id, field, problem, &format!("set it in the settings file, or as {}", id.environment_name(field)))
}

/// Fills in the unset release and standard fields, and returns those that conflict with the TCK.
fn agree(binding: &mut Binding, requirements: &Requirements) -> Vec<BindingFault> {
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
                let problem = format!("is `{bound}`, but the TCK states `{stated}`");
                conflicts.push(BindingFault::new(id, field, &problem, "bind another service, or correct the field"));
            }
            _ => {}
        }
    }
    conflicts
}

impl Requirements {
    pub fn requires(&self, id: BindingId) -> bool {
        self.of(id).any(|stated| stated.required)
    }

    fn of(&self, id: BindingId) -> impl Iterator<Item = &Requirement> {
        self.bindings.iter().filter(move |stated| stated.binding == id)
    }
}
