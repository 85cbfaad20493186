//! What a provider's last catalog said of it. It is kept for the run, since a step that negotiates has only the offer.

use testlab_sdk::prelude::*;

use crate::catalog::Catalog;
use crate::prefixes::Prefixes;
use crate::{Connector, Counterparty};

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Acquaintance {
    pub prefixes: Prefixes,
    participant_id: Option<String>,
}

impl Acquaintance {
    /// The id with which `provider` signs. A binding may hold the BPN of a provider that goes by its DID.
    pub fn signer<'a>(&'a self, provider: &'a Counterparty) -> &'a str {
        self.participant_id.as_deref().filter(|_| !provider.id.starts_with("did:")).unwrap_or(&provider.id)
    }
}

impl Connector {
    pub(crate) fn remember(&self, provider: &Counterparty, catalog: &Catalog) -> Result<()> {
        let participant_id = catalog.participant_id().map(str::to_owned);
        let acquaintance = Acquaintance { prefixes: Prefixes::of(&catalog.0["@context"]), participant_id };
        state::set(&self.memory_of(provider), &acquaintance)
    }

    pub(crate) fn acquaintance(&self, provider: &Counterparty) -> Result<Option<Acquaintance>> {
        state::get(&self.memory_of(provider))
    }

    fn memory_of(&self, provider: &Counterparty) -> String {
        let protocol = self.release().protocol(provider.protocol.as_deref());
        format!("provider {} {protocol}", provider.address.trim_end_matches('/'))
    }
}
