use serde_json::{Value, json};

use crate::jsonld::{JUPITER_POLICY, ODRL, SATURN_POLICY, edc_context};

pub(crate) const SATURN_POLICY_CONTEXTS: [&str; 2] =
    ["https://w3id.org/catenax/2025/9/policy/odrl.jsonld", "https://w3id.org/catenax/2025/9/policy/context.jsonld"];
pub(crate) const ODRL_CONTEXT: &str = "http://www.w3.org/ns/odrl.jsonld";
pub(crate) const JUPITER_POLICY_CONTEXTS: [&str; 2] = ["https://w3id.org/tractusx/policy/v1.0.0", ODRL_CONTEXT];

/// The Catena-X release that a connector speaks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Release {
    /// Dataspace Protocol 0.8; participants are known by their BPN.
    Jupiter,
    /// Dataspace Protocol 2025-1; participants are known by their DID.
    #[default]
    Saturn,
}

impl Release {
    /// The release of that name, in any case.
    pub fn named(name: &str) -> Option<Self> {
        match name.to_ascii_lowercase().as_str() {
            "jupiter" => Some(Self::Jupiter),
            "saturn" => Some(Self::Saturn),
            _ => None,
        }
    }

    /// `jupiter` or `saturn`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Jupiter => "jupiter",
            Self::Saturn => "saturn",
        }
    }

    /// The `protocol` of a request to a counterparty. Only saturn heeds one that is `asked` for.
    pub fn protocol(self, asked: Option<&str>) -> &str {
        match self {
            Self::Jupiter => "dataspace-protocol-http",
            Self::Saturn => asked.unwrap_or("dataspace-protocol-http:2025-1"),
        }
    }

    /// The release whose protocol a connector of this one speaks if a test has `asked` for one.
    pub(crate) fn spoken(self, asked: Option<&str>) -> Self {
        if self.protocol(asked) == Self::Jupiter.protocol(None) { Self::Jupiter } else { Self::Saturn }
    }

    /// The context that defines the terms of an offer.
    pub(crate) fn offer_context(self) -> Value {
        let [first, second] = match self {
            Self::Jupiter => JUPITER_POLICY_CONTEXTS,
            Self::Saturn => SATURN_POLICY_CONTEXTS,
        };
        json!([first, second, edc_context()])
    }

    /// The prefixes that [`offer_context`](Self::offer_context) defines, with their namespaces.
    pub(crate) fn offer_prefixes(self) -> [(&'static str, &'static str); 2] {
        [("odrl", ODRL), ("cx-policy", self.policy_namespace())]
    }

    pub(crate) fn policy_namespace(self) -> &'static str {
        match self {
            Self::Jupiter => JUPITER_POLICY,
            Self::Saturn => SATURN_POLICY,
        }
    }

    /// How an offer names its assigner or target.
    pub(crate) fn reference(self, id: &str) -> Value {
        match self {
            Self::Jupiter => json!(id),
            Self::Saturn => json!({"@id": id}),
        }
    }
}
