use testlab_sdk::prelude::*;

use crate::jsonld::{self, Vocabulary, edc_context};
use crate::{Answer, Collection, Connector, Counterparty, Criterion, EdrEntry, Order, Progress, Wait, relay};

/// What connectors have called the agreement's id in a query of transfer processes.
const AGREEMENT_FIELDS: [&str; 3] = ["contractAgreementId", "contractId", "agreementId"];

/// A transfer process as it was read.
#[derive(Clone, Debug)]
pub struct TransferProcess(pub Value);

impl TransferProcess {
    /// Such as `REQUESTED` or `STARTED`.
    pub fn state(&self) -> Option<&str> {
        Vocabulary::EDC.text(&self.0, "state")
    }

    fn has_started(&self) -> bool {
        matches!(self.state(), Some("STARTED" | "COMPLETED"))
    }

    /// Fails, with the connector's reason and as the fault of `origin`, if the transfer was terminated.
    pub fn require_alive(&self, origin: Origin) -> Result<()> {
        if self.state() != Some("TERMINATED") {
            return Ok(());
        }
        let reason = Vocabulary::EDC.text(&self.0, "errorDetail").unwrap_or("the connector gives no reason");
        Err(Failure::new(origin, format!("the transfer was terminated: {reason}")))
    }
}

impl Connector {
    /// Asks `provider` to push under an agreement to the data address `destination`, and gives the transfer's id.
    pub fn request_push(
        &self,
        provider: &Counterparty,
        agreement_id: &str,
        transfer_type: &str,
        destination: &Value,
    ) -> Answer<String> {
        relay::permit_data_address(destination, &Value::Null)?;
        let request = json!({
            "@context": edc_context(),
            "@type": "TransferRequest",
            "contractId": agreement_id,
            "transferType": transfer_type,
            "dataDestination": destination,
            "privateProperties": {},
            "callbackAddresses": [],
        });
        self.start(Collection::Transfers, &provider.direct(request, self)?)
    }

    /// Reads the transfer `id`.
    pub fn transfer(&self, id: &str) -> Answer<TransferProcess> {
        Ok(self.get(&Collection::Transfers.item(id)?)?.map(TransferProcess))
    }

    /// The consumer's transfer under an agreement, if one has begun. The run remembers which field this connector filters on.
    pub fn transfer_under(&self, agreement_id: &str) -> Answer<Option<TransferProcess>> {
        let query = |field: &str| -> Answer<_> {
            // A connector that negotiates with itself has both sides of the transfer.
            let is_consumers = |row: &Value| Vocabulary::EDC.text(row, "type") != Some("PROVIDER");
            let criterion = Criterion::equals(field, agreement_id);
            let row = self.oldest(Collection::Transfers, criterion, Some(Order::NewestFirst), is_consumers)?;
            Ok(row.map(|row| row.map(TransferProcess)))
        };
        let memory = format!("agreement-field {}", self.url());
        if let Some(field) = state::get::<String>(&memory)? {
            return query(&field);
        }
        let mut answer = Ok(None);
        for field in AGREEMENT_FIELDS {
            answer = query(field)?;
            if answer.is_ok() {
                state::set(&memory, &field)?;
                break;
            }
        }
        Ok(answer)
    }

    /// The EDR entry of a transfer that has started. A connector that negotiates with itself may have filed it under
    /// the provider's negotiation, where a query by the consumer's does not find it.
    pub fn edr_entry_of(&self, transfer: &TransferProcess) -> Answer<Option<EdrEntry>> {
        match jsonld::id(&transfer.0).filter(|_| transfer.has_started()) {
            Some(id) => self.edr_entry("transferProcessId", id),
            None => Ok(Ok(None)),
        }
    }

    /// Waits until the transfer under an agreement has started. Failed reads are retried.
    pub fn await_transfer(&self, agreement_id: &str, wait: Wait) -> Result<()> {
        self.started_transfer(agreement_id, wait).map(drop)
    }

    pub(crate) fn started_transfer(&self, agreement_id: &str, wait: Wait) -> Result<TransferProcess> {
        wait.until(&format!("the transfer under agreement {agreement_id}"), Origin::Connector, || {
            Ok(match self.transfer_under(agreement_id)? {
                Ok(Some(transfer)) if transfer.has_started() => Progress::Done(transfer),
                Ok(Some(transfer)) => {
                    transfer.require_alive(Origin::Connector)?;
                    Progress::in_state(transfer.state())
                }
                Ok(None) => Progress::Pending("none has begun".to_owned()),
                Err(refusal) => Progress::Pending(refusal.message),
            })
        })
    }
}
