use testlab_dataspace::{Connector, ConnectorChoice, jsonld, management_contract};
use testlab_sdk::prelude::*;

/// Finds the address, id and protocol of a business partner's connector. Saturn only.
#[derive(Deserialize, JsonSchema)]
pub struct DiscoverConnector {
    /// The partner's business partner number.
    bpnl: String,
    /// The partner's DSP endpoint, with or without its version. By default, the `dsp_url` of the system under test.
    #[serde(default)]
    counter_party_address: String,
    /// What the keys of the reply may start with.
    #[schemars(extend("default" = jsonld::EDC))]
    namespace: String,
    #[serde(flatten)]
    connector: ConnectorChoice,
}

#[derive(Serialize, JsonSchema)]
pub struct Discovered {
    /// The reply as it was received.
    discovery: Value,
    /// The DSP endpoint to use.
    counter_party_address: String,
    /// The participant id to use.
    counter_party_id: String,
    /// The protocol that the endpoint speaks.
    protocol: String,
}

impl Step for DiscoverConnector {
    const ID: &str = "connector/consumer/discover_connector";
    type Output = Discovered;

    fn contract(contract: Contract) -> Contract {
        management_contract(contract).releases(&["saturn"])
    }

    fn run(self) -> Result<Discovered> {
        let consumer = self.connector.or(Connector::engine)?;
        let found = consumer.discover(&self.bpnl, &self.counter_party_address, &self.namespace)?;
        Ok(Discovered {
            discovery: found.document,
            counter_party_address: found.counterparty.address,
            counter_party_id: found.counterparty.id,
            protocol: found.counterparty.protocol.unwrap_or_default(),
        })
    }
}
