use testlab_dataspace::{Collection, Connector, ConnectorChoice, filter_spec, management_contract};
use testlab_sdk::prelude::*;

use crate::provider::Answered;

/// Asks a connector's management API for one asset, which proves both its address and its key. Any status passes, so
/// check `status_code`. Without a service, it asks the engine's connector.
#[derive(Deserialize, JsonSchema)]
pub struct HealthCheck {
    #[serde(flatten)]
    connector: ConnectorChoice,
}

impl Step for HealthCheck {
    const ID: &str = "connector/health_check";
    type Output = Answered;

    fn contract(contract: Contract) -> Contract {
        management_contract(contract)
    }

    fn run(self) -> Result<Answered> {
        let connector = self.connector.or(Connector::engine)?;
        let mut query = filter_spec(&[]);
        query["limit"] = json!(1);
        let reply = connector
            .send("POST", &format!("{}/request", Collection::Assets.path()), Some(&query))?
            .map_err(|refusal| refusal.blame(connector.owner(), "reach the connector"))?;
        Ok(Answered { status_code: reply.status })
    }
}
