//! Agreements. Since EDC 0.15 each side has an `@id` of its own for an agreement, and only `agreementId` is shared.

use testlab_sdk::http::Reply;
use testlab_sdk::prelude::*;

use crate::jsonld::{self, EDC, TRACTUS_X, Vocabulary};
use crate::{Answer, Collection, Connector, Criterion};

const RETIREMENTS: &str = "/v3/contractagreements/retirements";

impl Connector {
    /// Retires the agreement that this provider knows as `id`, which ends the consumer's access.
    pub fn retire(&self, id: &str, reason: &str) -> Answer<Reply> {
        let request = json!({"@context": {"tx": TRACTUS_X, "edc": EDC}, "edc:agreementId": id, "tx:reason": reason});
        self.send("POST", RETIREMENTS, Some(&request))
    }

    /// The ids of the agreements that it has retired, if there are at most `most_pages` pages of them.
    pub fn retired(&self, most_pages: usize) -> Answer<Vec<String>> {
        let id = |row: &Value| Vocabulary::EDC.text(row, "agreementId").map(str::to_owned);
        Ok(self.pages(RETIREMENTS, &[], None, most_pages)?.map(|rows| rows.iter().filter_map(id).collect()))
    }

    pub(crate) fn remember_agreement(&self, id: &str) -> Result<()> {
        state::set(&memory_of(id), self)
    }

    /// This provider's id for an agreement that the run has negotiated, and that the consumer knows as `id`.
    pub fn own_agreement_id(&self, id: &str) -> Result<Option<String>> {
        let Some(consumer) = state::get::<Self>(&memory_of(id))? else { return Ok(None) };
        let Ok(agreement) = consumer.get(&Collection::Agreements.item(id)?)? else { return Ok(None) };
        let Some(shared) = Vocabulary::EDC.text(&agreement, "agreementId") else { return Ok(None) };
        // Each row is checked, as a connector that ignored the filter would give another's agreement.
        let is_counterpart =
            |row: &Value| Vocabulary::EDC.text(row, "agreementId") == Some(shared) && jsonld::id(row) != Some(id);
        let criterion = Criterion::equals("agreementId", shared);
        let row = self.oldest(Collection::Agreements, criterion, None, is_counterpart)?.ok().flatten();
        Ok(row.as_ref().and_then(jsonld::id).map(str::to_owned))
    }
}

fn memory_of(agreement_id: &str) -> String {
    format!("consumer of {agreement_id}")
}
