use testlab_sdk::prelude::*;

use crate::jsonld::Vocabulary;
use crate::{Answer, Collection, Connector, Counterparty, Progress, Wait};

/// The member of a failure's context that names a terminated negotiation.
const TERMINATED: &str = "terminated_negotiation";

/// A contract negotiation as it was read.
#[derive(Clone, Debug)]
pub struct Negotiation(pub Value);

impl Negotiation {
    /// Such as `REQUESTED` or `FINALIZED`.
    pub fn state(&self) -> Option<&str> {
        Vocabulary::EDC.text(&self.0, "state")
    }

    /// Why it was terminated.
    pub fn reason(&self) -> Option<&str> {
        Vocabulary::EDC.text(&self.0, "errorDetail")
    }

    /// The agreement, once there is one.
    pub fn agreement_id(&self) -> Option<&str> {
        Vocabulary::EDC.text(&self.0, "contractAgreementId")
    }
}

impl Connector {
    /// Starts a negotiation for `offer`, which is repeated with its meaning unchanged, and gives its id. The connector
    /// follows an agreement with a pull transfer of its own accord.
    pub fn request_contract(&self, provider: &Counterparty, asset_id: &str, offer: &Value) -> Answer<String> {
        let mut known = self.acquaintance(provider)?.unwrap_or_default();
        let offer = &std::mem::take(&mut known.prefixes).foreign_to(self.release()).spell_out(offer);
        let mut policy = json!({"@type": "odrl:Offer"});
        for (term, id) in [("assigner", known.signer(provider)), ("target", asset_id)] {
            // If the offer has this member under a prefix, adding the bare name would give it a second value.
            if Vocabulary::ODRL.qualified_member(offer, term).is_none() {
                policy[term] = self.release().reference(id);
            }
        }
        for (key, value) in offer.as_object().into_iter().flatten() {
            policy[key] = value.clone();
        }
        let request = json!({
            "@context": self.release().offer_context(),
            "@type": "ContractRequest",
            "policy": policy,
            "callbackAddresses": [],
        });
        self.start(Collection::Edrs, &provider.direct(request, self)?)
    }

    /// Reads the negotiation `id`.
    pub fn negotiation(&self, id: &str) -> Answer<Negotiation> {
        let negotiation = self.get(&Collection::Negotiations.item(id)?)?.map(Negotiation);
        if let Some(agreement_id) = negotiation.as_ref().ok().and_then(Negotiation::agreement_id) {
            self.remember_agreement(agreement_id)?;
        }
        Ok(negotiation)
    }

    /// Waits until the negotiation `id` is finalized, and gives the agreement's id. Failed reads are retried.
    pub fn await_agreement(&self, id: &str, wait: Wait) -> Result<String> {
        let state_path = format!("{}/state", Collection::Negotiations.item(id)?);
        wait.until(&format!("negotiation {id}"), Origin::Connector, || {
            let standing = match self.get(&state_path)? {
                Ok(standing) => Negotiation(standing),
                Err(refusal) => return Ok(Progress::Pending(refusal.message)),
            };
            match standing.state() {
                Some("FINALIZED") => self.read_agreement_id(id),
                Some("TERMINATED") => Err(Failure::connector(format!(
                    "negotiation {id} was terminated; the provider's policy may not admit this consumer, and the \
                     step `connector/consumer/negotiate` outputs the reason"
                ))
                .with_context(json!({TERMINATED: id}))),
                other => Ok(Progress::in_state(other)),
            }
        })
    }

    /// Words the failure of a terminated negotiation with the connector's reason, if it has one.
    pub(crate) fn with_reason(&self, failure: Failure) -> Failure {
        let explained = || {
            let id = failure.context.as_ref()?[TERMINATED].as_str()?;
            Some(format!("negotiation {id} was terminated: {}", self.negotiation(id).ok()?.ok()?.reason()?))
        };
        explained().map_or_else(|| failure.clone(), |message| Failure { message, ..failure.clone() })
    }

    fn read_agreement_id(&self, id: &str) -> Result<Progress<String>> {
        Ok(match self.negotiation(id)?.as_ref().map(Negotiation::agreement_id) {
            Ok(Some(agreement_id)) => Progress::Done(agreement_id.to_owned()),
            Ok(None) => Progress::Pending("it is finalized but names no agreement".to_owned()),
            Err(refusal) => Progress::Pending(refusal.message.clone()),
        })
    }
}
