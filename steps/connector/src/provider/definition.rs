use testlab_dataspace::binding::id_in;
use testlab_dataspace::{
    Collection, Connector, ConnectorChoice, ContractDefinition, Criterion, Scope, management_contract,
};
use testlab_sdk::prelude::*;

use super::offers::Offers;

/// Offers assets of this run under an access policy and a contract policy. A definition that exists passes, with
/// `status_code` 409.
#[derive(Deserialize, JsonSchema)]
pub struct CreateContractDefinition {
    /// The id, to which the run's prefix is added. By default, a new UUID.
    #[serde(default)]
    contract_definition_id: String,
    /// The terms of the offer: a policy's id, or an object with `policy_id` or `@id`.
    #[schemars(extend("default" = ""))]
    contract_policy_id: Value,
    /// The policy that decides who sees the offer, given likewise.
    #[schemars(extend("default" = ""))]
    access_policy_id: Value,
    /// The one asset to offer: its id, or an object with `asset_id` or `@id`.
    #[schemars(extend("default" = ""))]
    asset_id: Value,
    /// Conditions that pick the assets, in place of `asset_id`.
    #[serde(default)]
    asset_selector: Vec<Criterion>,
    #[serde(flatten)]
    connector: ConnectorChoice,
}

#[derive(Serialize, JsonSchema)]
pub struct DefinitionCreated {
    /// The definition's id, with the run's prefix.
    contract_definition_id: String,
}

impl Step for CreateContractDefinition {
    const ID: &str = "connector/provider/create_contract_definition";
    type Output = DefinitionCreated;

    fn contract(contract: Contract) -> Contract {
        management_contract(contract).pausable()
    }

    fn run(self) -> Result<DefinitionCreated> {
        let connector = self.connector.or(Connector::provider)?;
        let mut selector = self.asset_selector;
        if selector.is_empty() {
            selector.push(Criterion::asset_id(&id_in(&self.asset_id, "asset_id")?));
        }
        let definition = ContractDefinition {
            access_policy_id: id_in(&self.access_policy_id, "policy_id")?,
            contract_policy_id: id_in(&self.contract_policy_id, "policy_id")?,
            selector,
        };
        let scope = Scope::current();
        let id = scope.new_id(Some(&self.contract_definition_id));
        let body = definition.body(&id, &scope);
        if connector.create(Collection::ContractDefinitions, &body)? == 200 {
            Offers::remember(connector, &id, body)?;
        }
        Ok(DefinitionCreated { contract_definition_id: id })
    }
}
