use testlab_dataspace::Finder;
use testlab_sdk::prelude::*;

/// Finds the connector endpoints of a business partner, by way of the Discovery Finder. Finding none fails.
#[derive(Deserialize, JsonSchema)]
pub struct ConnectorsByBpn {
    /// The partner's business partner number.
    #[schemars(length(min = 1))]
    bpnl: String,
    /// The type under which the finder has the connector discovery.
    #[schemars(extend("default" = "bpn"))]
    discovery_type: String,
    /// A finder to ask in place of that of `engine.discovery`, such as a mock's. It is sent no token.
    #[serde(default)]
    discovery_finder_url: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Endpoints {
    /// The partner's DSP endpoints.
    connector_endpoints: Vec<String>,
    /// The first of them.
    counter_party_address: String,
    /// The connector discovery that the finder named.
    edc_discovery_url: String,
}

impl Step for ConnectorsByBpn {
    const ID: &str = "discovery/connectors_by_bpn";
    type Output = Endpoints;

    fn contract(contract: Contract) -> Contract {
        contract.needs(&[Need::Http, Need::Management, Need::Credentials]).reads(&["infrastructure.engine.discovery.*"])
    }

    fn run(self) -> Result<Endpoints> {
        let finder = Finder::at(self.discovery_finder_url.trim(), None)?;
        let edc_discovery_url = finder.service_for(&self.discovery_type)?;
        let connector_endpoints = finder.endpoints_of(&self.bpnl, &edc_discovery_url)?;
        let counter_party_address = connector_endpoints.first().cloned().ok_or_else(|| {
            Failure::sut(format!("the connector discovery at {edc_discovery_url} has no endpoint for {}", self.bpnl))
        })?;
        Ok(Endpoints { connector_endpoints, counter_party_address, edc_discovery_url })
    }
}
