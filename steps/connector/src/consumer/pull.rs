use testlab_dataspace::catalog::Catalog;
use testlab_dataspace::jsonld::Vocabulary;
use testlab_dataspace::{Access, Connector, ConnectorChoice, CounterpartyChoice, Flow, policy};
use testlab_sdk::prelude::*;

use super::catalog::Listing;
use super::flow::ExpectedPolicies;
use super::offers::Wanted;
use super::{Patience, succeeded};

#[derive(Deserialize, JsonSchema)]
struct Pull {
    #[serde(flatten)]
    wanted: Wanted,
    #[serde(flatten)]
    provider: CounterpartyChoice,
    #[serde(flatten)]
    patience: Patience,
    #[serde(flatten)]
    connector: ConnectorChoice,
}

#[derive(Serialize, JsonSchema)]
pub struct Pulled {
    #[serde(flatten)]
    access: Access,
    /// The token's first four characters and `...`.
    token_prefix: String,
    #[serde(flatten)]
    listing: Listing,
    /// The asset that was negotiated.
    asset_id: String,
    /// The negotiation's id.
    negotiation_id: Option<String>,
    /// The agreement's id.
    agreement_id: Option<String>,
    /// The transfer's id.
    transfer_id: String,
}

impl Pull {
    fn run(self, expected_policies: Option<Vec<Value>>) -> Result<Outcome<Pulled>> {
        if self.patience.max_wait.0 < 0.0 || self.patience.poll_interval.0 <= 0.0 {
            return Err(Failure::authoring("`max_wait` must be 0 or more, and `poll_interval` more than 0"));
        }
        let filters = self.wanted.filters()?;
        let mut flow = Flow {
            consumer: self.connector.or(Connector::engine)?,
            provider: self.provider.resolve()?,
            filters,
            expected_policies,
            wait: self.patience.wait(),
        };
        let catalog = match flow.catalog() {
            Err(failure) if !flow.is_remembered()? => return Err(failure),
            catalog => catalog.ok(),
        };
        let transfer = match catalog.as_ref().and_then(Catalog::participant_id) {
            // A binding may hold the BPN of a provider that signs with its DID.
            Some(id) if id != flow.provider.id => {
                id.clone_into(&mut flow.provider.id);
                flow.run()?
            }
            _ => flow.run_with(catalog.as_ref())?,
        };
        let access = transfer.address.seal()?;
        let entry = flow.consumer.edr_entry("transferProcessId", &transfer.id)?.ok().flatten();
        let recorded = |term| Vocabulary::EDC.text(&entry.as_ref()?.row, term).map(str::to_owned);
        succeeded(Pulled {
            access,
            token_prefix: transfer.address.token().unwrap_or_default().chars().take(4).chain("...".chars()).collect(),
            listing: catalog.unwrap_or_else(|| Catalog(json!({}))).into(),
            asset_id: transfer.asset_id,
            negotiation_id: recorded("contractNegotiationId"),
            agreement_id: recorded("agreementId"),
            transfer_id: transfer.id,
        })
    }
}

/// Finds an asset, negotiates it and outputs its data plane and token, with the catalog and the ids met on the way.
#[derive(Deserialize, JsonSchema)]
pub struct PullDataFiltered {
    #[serde(flatten)]
    pull: Pull,
    #[serde(flatten)]
    policies: ExpectedPolicies,
}

impl Step for PullDataFiltered {
    const ID: &str = "connector/consumer/pull_data_filtered";
    type Output = Outcome<Pulled>;

    fn contract(contract: Contract) -> Contract {
        Wanted::contract(contract)
    }

    fn run(self) -> Result<Self::Output> {
        self.pull.run(self.policies.read()?)
    }
}

/// Does what `connector/consumer/pull_data_filtered` does, but insists on being told which policies to accept.
#[derive(Deserialize, JsonSchema)]
pub struct PullDataFilteredByPolicy {
    #[serde(flatten)]
    pull: Pull,
    /// The policies of which the offer must match one: a policy or a list, in ODRL or the shorthand, or as JSON text.
    expected_policies: Value,
}

impl Step for PullDataFilteredByPolicy {
    const ID: &str = "connector/consumer/pull_data_filtered_by_policy";
    type Output = Outcome<Pulled>;

    fn contract(contract: Contract) -> Contract {
        Wanted::contract(contract)
    }

    fn run(self) -> Result<Self::Output> {
        match policy::expected(self.expected_policies)? {
            Some(policies) if !policies.is_empty() => self.pull.run(Some(policies)),
            _ => Err(Failure::authoring("`expected_policies` needs a policy; `pull_data_filtered` takes any offer")),
        }
    }
}
