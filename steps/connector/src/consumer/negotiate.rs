use testlab_dataspace::{
    Connector, ConnectorChoice, CounterpartyChoice, Progress, binding, jsonld, management_contract, policy,
};
use testlab_sdk::prelude::*;

use super::{Patience, ProtocolChoice, succeeded};

/// Negotiates one offer and waits for the outcome. A terminated negotiation passes too, so check `state`.
#[derive(Deserialize, JsonSchema)]
pub struct Negotiate {
    #[serde(flatten)]
    provider: CounterpartyChoice,
    #[serde(flatten)]
    protocol: ProtocolChoice,
    /// The asset to negotiate for. By default, the last `catalog_asset_id` that a step output.
    #[schemars(transform = mark::fallback("catalog_asset_id"))]
    asset_id: Option<Value>,
    /// The offer as the catalog has it, or its JSON text. By default, the last `catalog_policy` that a step output.
    #[schemars(transform = mark::fallback("catalog_policy"))]
    policy: Option<Value>,
    #[serde(flatten)]
    patience: Patience,
    #[serde(flatten)]
    connector: ConnectorChoice,
}

#[derive(Serialize, JsonSchema)]
pub struct Negotiated {
    /// The negotiation's id.
    negotiation_id: String,
    /// The agreement's id, if one was reached.
    agreement_id: Option<String>,
    /// `FINALIZED` or `TERMINATED`.
    state: String,
    /// Why it was terminated, if the connector says.
    #[serde(skip_serializing_if = "Option::is_none")]
    error_detail: Option<String>,
}

impl Step for Negotiate {
    const ID: &str = "connector/consumer/negotiate";
    type Output = Outcome<Negotiated>;

    fn contract(contract: Contract) -> Contract {
        management_contract(contract)
    }

    fn run(self) -> Result<Self::Output> {
        let consumer = self.connector.or(Connector::engine)?;
        let asset_id =
            binding::id_in(&binding::or_variable(self.asset_id, "asset_id", "catalog_asset_id")?, "asset_id")?;
        let offer = policy::unwrap(binding::or_variable(self.policy, "policy", "catalog_policy")?, "policy")?;
        if jsonld::id(&offer).is_none() {
            return Err(Failure::authoring("`policy` has no `@id`, so it is no offer; take it from a catalog step"));
        }
        let id = consumer
            .request_contract(&self.protocol.towards(self.provider.resolve()?), &asset_id, &offer)?
            .map_err(|refusal| refusal.blame(Origin::Sut, &format!("start a negotiation for {asset_id}")))?;
        succeeded(self.patience.follow(&format!("negotiation {id}"), || {
            Ok(consumer.negotiation(&id)?.map(|negotiation| match negotiation.state() {
                Some(state @ ("FINALIZED" | "TERMINATED")) => Progress::Done(Negotiated {
                    negotiation_id: id.clone(),
                    agreement_id: negotiation.agreement_id().map(str::to_owned),
                    state: state.to_owned(),
                    error_detail: negotiation.reason().map(str::to_owned),
                }),
                other => Progress::in_state(other),
            }))
        })?)
    }
}
