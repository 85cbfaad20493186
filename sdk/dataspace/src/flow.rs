use testlab_sdk::prelude::*;

use crate::catalog::{Catalog, Offer};
use crate::{Connector, Counterparty, Criterion, DataAddress, Progress, Release, Wait, policy};

/// The whole way from a catalog filter to a data address: catalog, negotiation, transfer and EDR.
///
/// A component remembers its transfers for the run, so a flow that repeats an earlier one only reads the address again.
#[derive(Clone, Debug)]
pub struct Flow {
    /// The connector that negotiates.
    pub consumer: Connector,
    /// The connector that has the asset.
    pub provider: Counterparty,
    /// What the asset must meet.
    pub filters: Vec<Criterion>,
    /// The offer must match one of these, as [`policy::expected`] reads them. With none, any offer will do.
    pub expected_policies: Option<Vec<Value>>,
    /// Applies to each of the three waits on its own.
    pub wait: Wait,
}

/// What a [`Flow`] ends with.
pub struct Transfer {
    /// The transfer process.
    pub id: String,
    /// The asset that was negotiated.
    pub asset_id: String,
    /// Its data plane and token.
    pub address: DataAddress,
}

#[derive(Serialize, Deserialize)]
struct Remembered {
    transfer_id: String,
    asset_id: String,
}

impl Flow {
    /// A flow that takes any offer and waits up to a minute at each stage.
    pub fn new(consumer: Connector, provider: Counterparty, filters: Vec<Criterion>) -> Self {
        Self { consumer, provider, filters, expected_policies: None, wait: Wait::default() }
    }

    /// Asks for the catalog that this flow chooses from.
    pub fn catalog(&self) -> Result<Catalog> {
        self.consumer.catalog(&self.provider, &self.filters)
    }

    /// Whether an earlier flow has made its transfer, so that it can run with no catalog.
    pub fn is_remembered(&self) -> Result<bool> {
        Ok(self.expected_policies.is_some() && state::get::<Remembered>(&self.memory_key(None))?.is_some())
    }

    /// Runs the flow. If its negotiation is terminated, it asks the consumer why.
    pub fn run(&self) -> Result<Transfer> {
        self.run_with(None).map_err(|failure| self.consumer.with_reason(failure))
    }

    /// Runs the flow, with its [`catalog`](Self::catalog) if the caller has just read it.
    pub fn run_with(&self, known: Option<&Catalog>) -> Result<Transfer> {
        if self.consumer.release() == Release::Saturn && self.expected_policies.as_ref().is_some_and(Vec::is_empty) {
            return Err(Failure::authoring(policy::ACCEPTS_NOTHING));
        }
        // Without expected policies, the key of a remembered transfer holds the offer's terms, so it needs the catalog.
        let fetched = if known.is_none() && self.expected_policies.is_none() { Some(self.catalog()?) } else { None };
        let known = known.or(fetched.as_ref());
        let memory = self.memory_key(known);
        let Remembered { transfer_id, asset_id } = match state::get(&memory)? {
            Some(remembered) => remembered,
            None => {
                let started = match known {
                    Some(catalog) => self.start_transfer(catalog)?,
                    None => self.start_transfer(&self.catalog()?)?,
                };
                state::set(&memory, &started)?;
                started
            }
        };
        Ok(Transfer { address: self.consumer.data_address(&transfer_id)?, id: transfer_id, asset_id })
    }

    fn memory_key(&self, catalog: Option<&Catalog>) -> String {
        let first_offer = || catalog.and_then(|catalog| catalog.offers().next()).map(terms_of);
        let terms = self.expected_policies.clone().unwrap_or_else(|| first_offer().into_iter().collect());
        let filters: Vec<Value> = self.filters.iter().map(Criterion::to_wire).collect();
        let mut key = json!([self.consumer.url(), self.provider.id, self.provider.address, filters, terms]);
        key.sort_all_objects();
        format!("transfer {key}")
    }

    fn start_transfer(&self, catalog: &Catalog) -> Result<Remembered> {
        let (asset_id, negotiation_id) = self.negotiate_first(catalog)?;
        let agreement_id = self.consumer.await_agreement(&negotiation_id, self.wait)?;
        let transfer = self.consumer.started_transfer(&agreement_id, self.wait)?;
        let entry = || match self.consumer.edr_entry("contractNegotiationId", &negotiation_id)? {
            Ok(None) => self.consumer.edr_entry_of(&transfer),
            answer => Ok(answer),
        };
        let transfer_id = self.wait.until(
            &format!("the EDR of negotiation {negotiation_id}"),
            Origin::Connector,
            || match entry()? {
                Ok(Some(entry)) => Ok(Progress::Done(entry.transfer_id)),
                Ok(None) => Ok(Progress::Pending("the transfer has started, but the connector has none".to_owned())),
                Err(refusal) => Err(refusal.blame_connector("list the EDRs")),
            },
        )?;
        Ok(Remembered { transfer_id, asset_id })
    }

    /// The first acceptable asset that the consumer agrees to negotiate for, and that negotiation.
    fn negotiate_first(&self, catalog: &Catalog) -> Result<(String, String)> {
        let mut last_refusal = None;
        for dataset in catalog.datasets() {
            let offer = dataset.offers().find(|offer| self.accepts(*offer));
            let Some((asset_id, offer)) = dataset.target().zip(offer) else { continue };
            match self.consumer.request_contract(&self.provider, asset_id, offer.policy)? {
                Ok(negotiation_id) => return Ok((asset_id.to_owned(), negotiation_id)),
                Err(refusal) => last_refusal = Some(refusal),
            }
        }
        Err(match last_refusal {
            Some(refusal) => refusal.blame(Origin::Connector, "start a negotiation"),
            None => self.nothing_acceptable(catalog),
        })
    }

    fn accepts(&self, offer: Offer<'_>) -> bool {
        let release = self.consumer.release().spoken(self.provider.protocol.as_deref());
        let expected = self.expected_policies.as_ref();
        expected.is_none_or(|policies| policies.iter().any(|wanted| policy::matches_in(release, offer.policy, wanted)))
    }

    fn nothing_acceptable(&self, catalog: &Catalog) -> Failure {
        let address = &self.provider.address;
        let offers: Vec<Offer<'_>> = catalog.offers().filter(|offer| offer.dataset.target().is_some()).collect();
        match &self.expected_policies {
            Some(expected) if !offers.is_empty() => policy::mismatch(address, &offers, expected),
            _ => Failure::connector(format!(
                "the catalog of {address} offers nothing that meets the filters; \
                 check them, and that the provider's access policy admits this consumer"
            )),
        }
    }
}

/// An offer without its `@id` and `@type`, which can change from one catalog request to the next.
fn terms_of(offer: Offer<'_>) -> Value {
    let members = offer.policy.as_object().into_iter().flatten();
    members.filter(|(key, _)| *key != "@id" && *key != "@type").map(|(key, value)| (key, value.clone())).collect()
}
