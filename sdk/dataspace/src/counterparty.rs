use testlab_sdk::prelude::*;

use crate::connector::SUT;
use crate::{Connector, binding};

/// The connector at the other end of a catalog request, a negotiation or a transfer.
#[derive(Clone, Debug)]
pub struct Counterparty {
    /// Its participant id: a BPN on jupiter, a DID on saturn.
    pub id: String,
    /// Its Dataspace Protocol endpoint.
    pub address: String,
    /// The protocol to speak there, if not that of the release.
    pub protocol: Option<String>,
}

/// The parameters with which a test names a counterparty. Flatten it into a step.
#[derive(Deserialize, JsonSchema)]
pub struct CounterpartyChoice {
    /// The provider's DSP endpoint. By default, the `dsp_url` of the system under test.
    #[serde(default)]
    counter_party_address: String,
    /// The provider's participant id. By default, the `participant_id` of the system under test.
    #[serde(default)]
    counter_party_id: String,
}

impl CounterpartyChoice {
    /// The counterparty that the test wrote. Its address and id each default to those of the system under test.
    pub fn resolve(&self) -> Result<Counterparty> {
        Counterparty::or_sut(&self.counter_party_address, &self.counter_party_id)
    }
}

impl Counterparty {
    /// The connector of the system under test.
    pub fn sut() -> Result<Self> {
        Self::or_sut("", "")
    }

    /// The system under test stands in for whichever of `address` and `id` is empty.
    pub fn or_sut(address: &str, id: &str) -> Result<Self> {
        let address = if address.is_empty() { binding::required(SUT, "dsp_url")? } else { address.to_owned() };
        let id = if id.is_empty() { binding::field(SUT, "participant_id")?.unwrap_or_default() } else { id.to_owned() };
        Ok(Self { id, address, protocol: None })
    }

    /// Addresses the request `body` to this counterparty. Fails if the run may not reach its address.
    pub(crate) fn direct(&self, mut body: Value, through: &Connector) -> Result<Value> {
        http::permit_relay(&self.address)?;
        body["counterPartyAddress"] = json!(self.address);
        body["protocol"] = json!(through.release().protocol(self.protocol.as_deref()));
        Ok(body)
    }
}
