use testlab_sdk::prelude::*;

use crate::jsonld::{self, EDC, TRACTUS_X, Vocabulary};
use crate::versions::without_version;
use crate::{Connector, Counterparty, Release};

/// What a saturn connector found out about a business partner's connector.
#[derive(Clone, Debug)]
pub struct Discovery {
    /// The reply as it was received.
    pub document: Value,
    /// The id, address and protocol in it.
    pub counterparty: Counterparty,
}

impl Connector {
    /// Asks how to address the connector of `bpn` at `address`, or at the system under test's if that is empty.
    /// The reply's keys may start with `namespace`.
    pub fn discover(&self, bpn: &str, address: &str, namespace: &str) -> Result<Discovery> {
        let address = unversioned_address(address, bpn)?;
        http::permit_relay(&address)?;
        let request = json!({
            "@context": {"tx": TRACTUS_X, "edc": EDC},
            "@type": "tx:ConnectorParamsDiscoveryRequest",
            "tx:bpnl": bpn,
            "edc:counterPartyAddress": address,
        });
        let ask = |api: &str| self.post(&format!("/{api}/connectordiscovery/dspversionparams"), &request);
        // Newer connectors have moved it.
        let answer = || match ask("v4alpha")? {
            Err(refusal) if refusal.status == 404 => ask("v3"),
            answer => Ok(answer),
        };
        // Discovery chooses among the protocols, so only the address can be at fault.
        let partner = Counterparty { id: bpn.to_owned(), address: address.clone(), protocol: Some(String::new()) };
        let document = self.call_on(&partner, &format!("discover the connector of {bpn}"), answer)?;
        let read = |name: &str| {
            let namespaced = document.get(format!("{namespace}{name}")).and_then(jsonld::iri);
            let text = namespaced.or_else(|| Vocabulary::EDC.text(&document, name)).map(str::to_owned);
            text.ok_or_else(|| Failure::sut(format!("the discovery of {bpn} at {address} gave no `{name}`")))
        };
        let counterparty = Counterparty {
            address: read("counterPartyAddress")?,
            id: read("counterPartyId")?,
            protocol: Some(read("protocol")?),
        };
        Ok(Discovery { document, counterparty })
    }

    /// The counterparty that `bpn` is at `address`: discovered on saturn, and known by its BPN on jupiter.
    pub fn counterparty_by_bpn(&self, bpn: &str, address: &str) -> Result<Counterparty> {
        Ok(match self.release() {
            Release::Saturn => self.discover(bpn, address, EDC)?.counterparty,
            Release::Jupiter => {
                Counterparty { id: bpn.to_owned(), address: unversioned_address(address, bpn)?, protocol: None }
            }
        })
    }
}

fn unversioned_address(address: &str, bpn: &str) -> Result<String> {
    Ok(without_version(&Counterparty::or_sut(address, bpn)?.address).to_owned())
}
