use testlab_dataspace::policy::PolicyConfig;
use testlab_dataspace::{Collection, Connector, ConnectorChoice, Scope, management_contract};
use testlab_sdk::prelude::*;

#[derive(Serialize, JsonSchema)]
pub struct PolicyCreated {
    /// The policy's id, with the run's prefix.
    policy_id: String,
}

/// Creates a policy. One that exists passes, with `status_code` 409.
#[derive(Deserialize, JsonSchema)]
pub struct CreatePolicy {
    /// The policy, as in a `config/connector/policy` variable: `policy_id`, `@context`, `permissions`, `prohibitions`
    /// and `obligations`, in ODRL or the shorthand.
    #[serde(default)]
    policy: Map<String, Value>,
    #[serde(flatten)]
    connector: ConnectorChoice,
}

impl Step for CreatePolicy {
    const ID: &str = "connector/provider/create_policy";
    type Output = PolicyCreated;

    fn contract(contract: Contract) -> Contract {
        management_contract(contract)
    }

    fn run(self) -> Result<PolicyCreated> {
        let connector = self.connector.or(Connector::provider)?;
        let policy = PolicyConfig::read(self.policy);
        let policy_id = Scope::current().new_id(policy.id());
        connector.create(Collection::Policies, &policy.definition(&policy_id, connector.release()))?;
        Ok(PolicyCreated { policy_id })
    }
}

/// Creates a policy from its rules. One that exists passes, with `status_code` 409.
#[derive(Deserialize, JsonSchema)]
pub struct PolicyWizard {
    /// The id, to which the run's prefix is added. By default, a new UUID.
    #[serde(default)]
    policy_id: String,
    /// What the consumer may do.
    permissions: Vec<Map<String, Value>>,
    /// What the consumer may not do.
    #[serde(default)]
    prohibitions: Vec<Map<String, Value>>,
    /// What the consumer must do.
    #[serde(default)]
    obligations: Vec<Map<String, Value>>,
    #[serde(flatten)]
    connector: ConnectorChoice,
}

impl Step for PolicyWizard {
    const ID: &str = "connector/provider/wizard/create_policy";
    type Output = PolicyCreated;

    fn contract(contract: Contract) -> Contract {
        management_contract(contract)
    }

    fn run(self) -> Result<PolicyCreated> {
        let policy = Map::from_iter([
            ("policy_id".to_owned(), self.policy_id.into()),
            ("permission".to_owned(), self.permissions.into()),
            ("prohibition".to_owned(), self.prohibitions.into()),
            ("obligation".to_owned(), self.obligations.into()),
        ]);
        CreatePolicy { policy, connector: self.connector }.run()
    }
}
