use testlab_sdk::prelude::*;

use crate::jsonld::{self, EDC, TRACTUS_X, Vocabulary};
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
        let document = self
            .post("/v4alpha/connectordiscovery/dspversionparams", &request)?
            .map_err(|refusal| refusal.blame_connector(&format!("discover the connector of {bpn}")))?;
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

/// Drops a last segment such as `2025-1`, which discovery adds itself.
fn without_version(address: &str) -> &str {
    let digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let is_version =
        |last: &str| last.split_once('-').is_some_and(|(year, issue)| year.len() == 4 && digits(year) && digits(issue));
    let address = address.trim_end_matches('/');
    address.rsplit_once('/').filter(|(_, last)| is_version(last)).map_or(address, |(root, _)| root)
}

#[cfg(test)]
mod tests {
    use super::without_version;

    #[test]
    fn only_a_version_segment_is_dropped() {
        assert_eq!(without_version("http://edc.test/dsp/2025-1/"), "http://edc.test/dsp");
        assert_eq!(without_version("http://edc.test/dsp/"), "http://edc.test/dsp");
        assert_eq!(without_version("http://edc.test/dsp/25-1"), "http://edc.test/dsp/25-1");
    }
}
