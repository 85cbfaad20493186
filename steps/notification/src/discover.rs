use testlab_dataspace::jsonld::TAXONOMY;
use testlab_dataspace::{Connector, ConnectorChoice, CounterpartyChoice, Criterion, management_contract};
use testlab_sdk::prelude::*;

/// Selects the assets that take notifications.
pub fn event_api() -> Criterion {
    Criterion::asset_type(&format!("{TAXONOMY}DigitalTwinEventAPI"))
}

/// Lists the datasets under which a partner offers its digital twin event API. The output is that list.
#[derive(Deserialize, JsonSchema)]
pub struct DiscoverAssets {
    #[serde(flatten)]
    provider: CounterpartyChoice,
    /// Seconds allowed for the catalog request.
    #[schemars(extend("default" = 60, "exclusiveMinimum" = 0))]
    timeout: Seconds,
    #[serde(flatten)]
    connector: ConnectorChoice,
}

impl Step for DiscoverAssets {
    const ID: &str = "notification/consumer/discover_assets";
    type Output = Value;

    fn contract(contract: Contract) -> Contract {
        management_contract(contract)
    }

    fn run(self) -> Result<Value> {
        let consumer = self.connector.or(Connector::engine)?.with_timeout(self.timeout);
        Ok(consumer.catalog(&self.provider.resolve()?, &[event_api()])?.dataset_list().into())
    }
}
