//! Which bindings there are, and their fields.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::environment::variable_name;

pub(super) const VARIABLE_PREFIX: &str = "infrastructure.";

const CONNECTOR_FIELDS: [&str; 9] = [
    "version",
    "standard",
    "standard_version",
    "management_url",
    "api_key",
    "api_key_header",
    "participant_id",
    "dsp_url",
    "name",
];
const SUT_DTR_FIELDS: [&str; 4] = ["version", "standard", "standard_version", "base_url"];
const ENGINE_DTR_FIELDS: [&str; 5] = ["version", "standard", "standard_version", "base_url", "submodel_base_url"];

/// The tester's own services, or those of the system under test.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    Engine,
    Sut,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Capability {
    Connector,
    /// A digital twin registry.
    Dtr,
}

/// Names one binding, as in `engine.connector`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct BindingId {
    pub side: Side,
    pub capability: Capability,
}

impl Side {
    pub const ALL: [Self; 2] = [Self::Engine, Self::Sut];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Engine => "engine",
            Self::Sut => "sut",
        }
    }

    pub fn parse(word: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|side| side.as_str() == word)
    }
}

impl Capability {
    pub const ALL: [Self; 2] = [Self::Connector, Self::Dtr];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Connector => "connector",
            Self::Dtr => "dtr",
        }
    }

    pub fn parse(word: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|capability| capability.as_str() == word)
    }

    pub(super) fn usual_standard(self) -> &'static str {
        match self {
            Self::Connector => "CX-0018",
            Self::Dtr => "CX-0002",
        }
    }
}

impl BindingId {
    pub const ENGINE_CONNECTOR: Self = Self { side: Side::Engine, capability: Capability::Connector };
    pub const ENGINE_DTR: Self = Self { side: Side::Engine, capability: Capability::Dtr };
    pub const SUT_CONNECTOR: Self = Self { side: Side::Sut, capability: Capability::Connector };
    pub const SUT_DTR: Self = Self { side: Side::Sut, capability: Capability::Dtr };
    pub const ALL: [Self; 4] = [Self::ENGINE_CONNECTOR, Self::ENGINE_DTR, Self::SUT_CONNECTOR, Self::SUT_DTR];

    /// Reads `SIDE.CAPABILITY`.
    pub fn parse(text: &str) -> Option<Self> {
        let (side, capability) = text.split_once('.')?;
        Some(Self { side: Side::parse(side)?, capability: Capability::parse(capability)? })
    }

    /// The binding and the field that `infrastructure.SIDE.CAPABILITY.FIELD` names, if both exist.
    pub fn of_variable(name: &str) -> Option<(Self, &'static str)> {
        let (id, field) = name.strip_prefix(VARIABLE_PREFIX)?.rsplit_once('.')?;
        let id = Self::parse(id)?;
        Some((id, id.fields().iter().find(|known| **known == field)?))
    }

    pub fn fields(self) -> &'static [&'static str] {
        match (self.side, self.capability) {
            (_, Capability::Connector) => &CONNECTOR_FIELDS,
            (Side::Engine, Capability::Dtr) => &ENGINE_DTR_FIELDS,
            (Side::Sut, Capability::Dtr) => &SUT_DTR_FIELDS,
        }
    }

    /// The fields that a required binding must have. It is bound as soon as it has the first.
    pub fn needed_fields(self) -> &'static [&'static str] {
        match (self.side, self.capability) {
            (Side::Engine, Capability::Connector) => &["management_url", "participant_id"],
            (Side::Sut, Capability::Connector) => &["dsp_url", "participant_id"],
            (Side::Engine, Capability::Dtr) => &["base_url", "submodel_base_url"],
            (Side::Sut, Capability::Dtr) => &["base_url"],
        }
    }

    /// The name under which a run reads `field`.
    pub fn variable(self, field: &str) -> String {
        format!("{VARIABLE_PREFIX}{self}.{field}")
    }

    /// The environment variable that sets `field`.
    pub fn environment_name(self, field: &str) -> String {
        variable_name(&[self.side.as_str(), self.capability.as_str(), field])
    }
}

impl fmt::Display for BindingId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}.{}", self.side.as_str(), self.capability.as_str())
    }
}

/// The variable of every field of every binding.
pub fn binding_variable_names() -> Vec<String> {
    BindingId::ALL.into_iter().flat_map(|id| id.fields().iter().map(move |field| id.variable(field))).collect()
}
