use testlab_dataspace::{Connector, ConnectorChoice, Counterparty, EdrEntry, Progress, TransferProcess, binding};
use testlab_sdk::prelude::*;

use super::edr::{Edr, Verify};
use super::{Patience, ProtocolChoice, sealing_contract, succeeded};

/// Waits for the pull transfer that a negotiation started and reads its data address, or starts a push transfer and
/// waits until it settles. A push passes in any settled state, so check `state`.
#[derive(Deserialize, JsonSchema)]
pub struct InitiateTransfer {
    /// A type that ends in `-PUSH`, such as `AmazonS3-PUSH`, is a push; any other is a pull.
    #[schemars(extend("default" = "HttpData-PULL"))]
    transfer_type: String,
    /// For a pull, the negotiation. By default, the last `negotiation_id` that a step output.
    #[schemars(transform = mark::fallback("negotiation_id"))]
    negotiation_id: Option<String>,
    /// For a push, the agreement. By default, the last `agreement_id` that a step output.
    #[schemars(transform = mark::fallback("agreement_id"))]
    agreement_id: Option<String>,
    /// For a push, the data address that receives the data.
    data_destination: Option<Map<String, Value>>,
    /// For a push, the provider's DSP endpoint. By default, the `dsp_url` of the system under test.
    #[serde(default)]
    counter_party_address: String,
    #[serde(flatten)]
    protocol: ProtocolChoice,
    #[serde(flatten)]
    patience: Patience,
    #[serde(flatten)]
    _tls: Verify,
    #[serde(flatten)]
    connector: ConnectorChoice,
}

#[derive(Serialize, JsonSchema)]
pub struct Transferred {
    /// The transfer's id.
    transfer_id: String,
    /// Its state, such as `STARTED` or `COMPLETED`.
    state: Option<String>,
    /// For a pull, the connector's EDR entry.
    #[schemars(with = "Option<Map<String, Value>>")]
    edr_entry: Option<Value>,
    #[serde(flatten)]
    edr: Edr,
}

impl Step for InitiateTransfer {
    const ID: &str = "connector/consumer/initiate_transfer";
    type Output = Outcome<Transferred>;

    fn contract(contract: Contract) -> Contract {
        sealing_contract(contract).caution(Verify::caution())
    }

    fn run(self) -> Result<Self::Output> {
        let consumer = self.connector.or(Connector::engine)?;
        let is_push = self.transfer_type.to_uppercase().ends_with("-PUSH");
        succeeded(if is_push { self.push(&consumer)? } else { self.pull(&consumer)? })
    }
}

impl InitiateTransfer {
    fn push(self, consumer: &Connector) -> Result<Transferred> {
        let destination = self.data_destination.filter(|address| !address.is_empty()).ok_or_else(|| {
            Failure::authoring(format!("a transfer of type {} needs a `data_destination`", self.transfer_type))
        })?;
        let agreement_id = binding::id_or_variable(self.agreement_id, "agreement_id")?;
        let provider = self.protocol.towards(Counterparty::or_sut(&self.counter_party_address, "")?);
        let transfer_id = consumer
            .request_push(&provider, &agreement_id, &self.transfer_type, &destination.into())?
            .map_err(|refusal| refusal.blame(Origin::Sut, &format!("start a transfer under {agreement_id}")))?;
        let state = self.patience.follow(&format!("transfer {transfer_id}"), || {
            Ok(consumer.transfer(&transfer_id)?.map(|transfer| match transfer.state() {
                Some(state @ ("STARTED" | "COMPLETED" | "SUSPENDED" | "TERMINATED")) => {
                    Progress::Done(state.to_owned())
                }
                other => Progress::in_state(other),
            }))
        })?;
        Ok(Transferred { transfer_id, state: Some(state), edr_entry: None, edr: Edr::default() })
    }

    fn pull(self, consumer: &Connector) -> Result<Transferred> {
        let negotiation_id = binding::id_or_variable(self.negotiation_id, "negotiation_id")?;
        let mut seen = Seen::default();
        let EdrEntry { row, transfer_id } =
            self.patience.follow(&format!("the EDR of negotiation {negotiation_id}"), || {
                Ok(match consumer.edr_entry("contractNegotiationId", &negotiation_id)? {
                    Ok(Some(entry)) => Ok(Progress::Done(entry)),
                    Ok(None) => Ok(by_transfer(consumer, &negotiation_id, &mut seen)?),
                    Err(refusal) => Err(refusal),
                })
            })?;
        let edr = Edr::sealed(consumer.data_address(&transfer_id)?)?;
        let state = consumer.transfer(&transfer_id)?.ok().and_then(|transfer| transfer.state().map(str::to_owned));
        Ok(Transferred { transfer_id, state, edr_entry: Some(row), edr })
    }
}

/// What earlier reads of one wait found.
#[derive(Default)]
struct Seen {
    agreement_id: Option<String>,
    transfer: Option<TransferProcess>,
}

/// Looks for the EDR by way of the transfer. Fails if that was terminated, since it will then never get one.
fn by_transfer(consumer: &Connector, negotiation_id: &str, seen: &mut Seen) -> Result<Progress<EdrEntry>> {
    let pending = |standing: &str| Ok(Progress::Pending(standing.to_owned()));
    if let Some(transfer) = &seen.transfer
        && let Ok(Some(entry)) = consumer.edr_entry_of(transfer)?
    {
        return Ok(Progress::Done(entry));
    }
    if seen.agreement_id.is_none() {
        let negotiation = consumer.negotiation(negotiation_id)?.ok();
        seen.agreement_id = negotiation.and_then(|negotiation| negotiation.agreement_id().map(str::to_owned));
    }
    let Some(agreement_id) = &seen.agreement_id else { return pending("the negotiation has no agreement") };
    let Ok(Some(transfer)) = consumer.transfer_under(agreement_id)? else { return pending("no transfer was found") };
    let transfer = seen.transfer.insert(transfer);
    transfer.require_alive(Origin::Sut)?;
    pending(&format!("the transfer is {}", transfer.state().unwrap_or("in no state")))
}
