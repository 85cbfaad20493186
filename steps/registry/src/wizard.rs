//! Steps that build a descriptor from a few values, and register it.

use testlab_sdk::prelude::*;

use crate::provider::{RegistryChoice, provider_contract};
use crate::registry::Descriptor;

/// `id`, or a new URN if it is empty.
pub fn or_new_urn(id: String) -> String {
    if id.is_empty() { format!("urn:uuid:{}", random::uuid()) } else { id }
}

fn without_empty<const N: usize>(members: [(&str, Value); N]) -> Value {
    members.into_iter().filter(|(_, value)| value != "" && !value.as_array().is_some_and(Vec::is_empty)).collect()
}

/// Builds a shell descriptor and registers it.
#[derive(Deserialize, JsonSchema)]
pub struct ShellWizard {
    /// The twin's id. By default, a new `urn:uuid:`.
    #[serde(default)]
    id: String,
    /// Its short name.
    id_short: String,
    /// The id of the thing that it stands for.
    #[serde(default)]
    global_asset_id: String,
    /// The identifiers by which it can be found, each with `name` and `value`.
    #[serde(default)]
    specific_asset_ids: Vec<Map<String, Value>>,
    /// The submodel descriptors that it starts with.
    #[serde(default)]
    submodel_descriptors: Vec<Map<String, Value>>,
    #[serde(flatten)]
    registry: RegistryChoice,
}

impl Step for ShellWizard {
    const ID: &str = "digital-twin-registry/provider/wizard/create_shell_descriptor";
    type Output = Outcome<Descriptor>;

    fn contract(contract: Contract) -> Contract {
        provider_contract(contract)
    }

    fn run(self) -> Result<Self::Output> {
        self.registry.create_shell(without_empty([
            ("id", or_new_urn(self.id).into()),
            ("idShort", self.id_short.into()),
            ("globalAssetId", self.global_asset_id.into()),
            ("specificAssetIds", self.specific_asset_ids.into()),
            ("submodelDescriptors", self.submodel_descriptors.into()),
        ]))
    }
}

/// Builds the descriptor of a submodel that is served through a connector, and adds it to a twin.
#[derive(Deserialize, JsonSchema)]
pub struct SubmodelWizard {
    /// The twin's id.
    aas_identifier: String,
    /// The submodel's id. By default, a new `urn:uuid:`.
    #[serde(default)]
    id: String,
    /// Its short name, if it has one.
    #[serde(default)]
    id_short: String,
    /// The URN of its aspect model.
    semantic_id: String,
    /// Where the data plane serves it. The ending is made to fit `interface`.
    href: String,
    /// The asset that a consumer negotiates in order to read it.
    asset_id: String,
    /// The DSP endpoint at which that asset is offered.
    dsp_endpoint: String,
    /// With `SUBMODEL-VALUE-…`, the href ends in `/submodel/$value`; with any other, it has no `$` segment.
    #[schemars(extend("default" = "SUBMODEL-3.0"))]
    interface: String,
    #[serde(flatten)]
    registry: RegistryChoice,
}

impl Step for SubmodelWizard {
    const ID: &str = "digital-twin-registry/provider/wizard/create_submodel_descriptor";
    type Output = Outcome<Descriptor>;

    fn contract(contract: Contract) -> Contract {
        provider_contract(contract)
    }

    fn run(self) -> Result<Self::Output> {
        let endpoint = json!({
            "interface": self.interface,
            "protocolInformation": {
                "href": href_for(&self.interface, &self.href),
                "endpointProtocol": "HTTP",
                "endpointProtocolVersion": ["1.1"],
                "subprotocol": "DSP",
                "subprotocolBody": format!("id={};dspEndpoint={}", self.asset_id, self.dsp_endpoint),
                "subprotocolBodyEncoding": "plain",
                "securityAttributes": [{"type": "NONE", "key": "NONE", "value": "NONE"}],
            },
        });
        let semantic_key = json!({"type": "GlobalReference", "value": self.semantic_id});
        let descriptor = without_empty([
            ("id", or_new_urn(self.id).into()),
            ("idShort", self.id_short.into()),
            ("semanticId", json!({"type": "ExternalReference", "keys": [semantic_key]})),
            ("endpoints", json!([endpoint])),
        ]);
        self.registry.create_submodel(&self.aas_identifier, descriptor)
    }
}

/// A consumer calls the href of a value interface as it is, and appends the operation to any other.
fn href_for(interface: &str, href: &str) -> String {
    let trimmed = href.trim_end_matches('/');
    let (parent, last) = trimmed.rsplit_once('/').unwrap_or((trimmed, ""));
    match (interface.starts_with("SUBMODEL-VALUE"), last.starts_with('$')) {
        (true, true) => trimmed.to_owned(),
        (true, false) if last == "submodel" => format!("{trimmed}/$value"),
        (true, false) => format!("{trimmed}/submodel/$value"),
        (false, true) => parent.to_owned(),
        (false, false) => href.to_owned(),
    }
}
