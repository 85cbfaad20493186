//! The values of bindings.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use super::{BindingId, Capability, Discovery};
use crate::Secret;

pub(super) const API_KEY: &str = "api_key";
pub(super) const API_KEY_HEADER: &str = "api_key_header";
const USUAL_KEY_HEADER: &str = "x-api-key";

/// One connector or registry. Its fields are trimmed, and an empty one is unset.
#[derive(Clone, Debug)]
pub struct Binding {
    id: BindingId,
    fields: BTreeMap<&'static str, String>,
    api_key: Option<Secret>,
}

/// All the bindings, bound or not.
#[derive(Clone, Debug)]
pub struct Infrastructure(pub(super) [Binding; 4], pub(super) Discovery);

impl Binding {
    pub fn id(&self) -> BindingId {
        self.id
    }

    /// Any field but `api_key`.
    pub fn field(&self, name: &str) -> Option<&str> {
        let has_usual_header = name == API_KEY_HEADER && self.id.capability == Capability::Connector;
        self.fields.get(name).map(String::as_str).or(has_usual_header.then_some(USUAL_KEY_HEADER))
    }

    pub fn api_key(&self) -> Option<&Secret> {
        self.api_key.as_ref()
    }

    /// The fields that are set, under the names that a run reads. `api_key` is left out: a run gets a handle for it.
    pub fn variables(&self) -> impl Iterator<Item = (String, &str)> {
        self.set_fields().map(|(field, value)| (self.id.variable(field), value))
    }

    /// The addresses that are set, each with its field.
    pub fn urls(&self) -> impl Iterator<Item = (&'static str, &str)> {
        self.set_fields().filter(|(field, _)| field.ends_with("_url"))
    }

    pub fn is_bound(&self) -> bool {
        self.id.needed_fields().first().is_some_and(|field| self.fields.contains_key(field))
    }

    /// A release or a standard alone says nothing of a service.
    pub(super) fn is_empty(&self) -> bool {
        self.api_key.is_none() && self.fields.keys().all(|field| field.starts_with("standard") || *field == "version")
    }

    fn set_fields(&self) -> impl Iterator<Item = (&'static str, &str)> {
        self.id.fields().iter().filter_map(|field| Some((*field, self.field(field)?)))
    }

    pub(super) fn set(&mut self, field: &'static str, value: &str) {
        let value = Some(value.trim().to_owned()).filter(|value| !value.is_empty());
        match value {
            _ if field == API_KEY => self.api_key = value.map(Secret::from),
            Some(value) => drop(self.fields.insert(field, value)),
            None => drop(self.fields.remove(field)),
        }
    }
}

impl Infrastructure {
    pub fn iter(&self) -> impl Iterator<Item = &Binding> {
        self.0.iter()
    }

    pub fn discovery(&self) -> &Discovery {
        &self.1
    }

    pub(crate) fn binding(&self, id: BindingId) -> &Binding {
        &self.0[Self::position(id)]
    }

    pub(super) fn binding_mut(&mut self, id: BindingId) -> &mut Binding {
        &mut self.0[Self::position(id)]
    }

    /// The place of `id` in [`BindingId::ALL`].
    fn position(id: BindingId) -> usize {
        id.side as usize * Capability::ALL.len() + id.capability as usize
    }
}

impl Default for Infrastructure {
    fn default() -> Self {
        Self(BindingId::ALL.map(|id| Binding { id, fields: BTreeMap::new(), api_key: None }), Discovery::default())
    }
}

impl<'de> Deserialize<'de> for Infrastructure {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (sides, mut infrastructure) = (Value::deserialize(deserializer)?, Self::default());
        for binding in &mut infrastructure.0 {
            let written = &sides[binding.id.side.as_str()][binding.id.capability.as_str()];
            binding
                .id
                .fields()
                .iter()
                .for_each(|field| binding.set(field, written[field].as_str().unwrap_or_default()));
        }
        for field in Discovery::FIELDS {
            infrastructure.1.set(field, sides["engine"]["discovery"][field].as_str().unwrap_or_default());
        }
        Ok(infrastructure)
    }
}

impl Serialize for Infrastructure {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut sides = Value::Null;
        for binding in &self.0 {
            let shown =
                |field| if field == API_KEY { binding.api_key().map(Secret::shown) } else { binding.field(field) };
            let fields = binding.id.fields().iter().map(|field| (*field, shown(*field).unwrap_or_default()));
            sides[binding.id.side.as_str()][binding.id.capability.as_str()] = fields.collect();
        }
        let secret = self.1.client_secret().map(|secret| ("client_secret", secret.shown()));
        for (field, value) in self.1.fields().chain(secret) {
            sides["engine"]["discovery"][field] = value.into();
        }
        sides.serialize(serializer)
    }
}
