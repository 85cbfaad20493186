use testlab_dataspace::binding::id_or_variable;
use testlab_dataspace::{Collection, Connector, ConnectorChoice, management_contract};
use testlab_sdk::prelude::*;

use super::Answered;
use super::offers::{Offers, is_gone};

fn delete(connector: &ConnectorChoice, collection: Collection, id: &str) -> Result<Answered> {
    let connector = connector.or(Connector::provider)?;
    let status_code = connector.delete(collection, id)?;
    if collection == Collection::ContractDefinitions && is_gone(status_code) {
        Offers::forget(&connector, id)?;
    }
    Ok(Answered { status_code })
}

/// Deletes an asset. Any status passes.
#[derive(Deserialize, JsonSchema)]
pub struct DeleteAsset {
    /// The full id; the run's prefix is not added. By default, the last `asset_id` that a step output.
    #[schemars(transform = mark::fallback("asset_id"))]
    asset_id: Option<String>,
    #[serde(flatten)]
    connector: ConnectorChoice,
}

impl Step for DeleteAsset {
    const ID: &str = "connector/provider/delete_asset";
    type Output = Answered;

    fn contract(contract: Contract) -> Contract {
        management_contract(contract)
    }

    fn run(self) -> Result<Answered> {
        delete(&self.connector, Collection::Assets, &id_or_variable(self.asset_id, "asset_id")?)
    }
}

/// Deletes a policy. Any status passes.
#[derive(Deserialize, JsonSchema)]
pub struct DeletePolicy {
    /// The full id; the run's prefix is not added. By default, the last `policy_id` that a step output.
    #[schemars(transform = mark::fallback("policy_id"))]
    policy_id: Option<String>,
    #[serde(flatten)]
    connector: ConnectorChoice,
}

impl Step for DeletePolicy {
    const ID: &str = "connector/provider/delete_policy";
    type Output = Answered;

    fn contract(contract: Contract) -> Contract {
        management_contract(contract)
    }

    fn run(self) -> Result<Answered> {
        delete(&self.connector, Collection::Policies, &id_or_variable(self.policy_id, "policy_id")?)
    }
}

/// Deletes a contract definition. Any status passes.
#[derive(Deserialize, JsonSchema)]
pub struct DeleteContractDefinition {
    /// The full id; the run's prefix is not added. By default, the last `contract_definition_id` that a step output.
    #[schemars(transform = mark::fallback("contract_definition_id"))]
    contract_definition_id: Option<String>,
    #[serde(flatten)]
    connector: ConnectorChoice,
}

impl Step for DeleteContractDefinition {
    const ID: &str = "connector/provider/delete_contract_definition";
    type Output = Answered;

    fn contract(contract: Contract) -> Contract {
        management_contract(contract)
    }

    fn run(self) -> Result<Answered> {
        delete(
            &self.connector,
            Collection::ContractDefinitions,
            &id_or_variable(self.contract_definition_id, "contract_definition_id")?,
        )
    }
}
