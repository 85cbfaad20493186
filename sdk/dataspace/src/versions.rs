//! The protocol versions that a connector lists at its DSP address. Anyone may read them.

use testlab_sdk::http::Request;
use testlab_sdk::prelude::*;

use crate::jsonld::{self, listed};
use crate::{Release, url};

/// The releases that a connector speaks, each with its address.
#[derive(Clone, Debug)]
pub struct Versions(Vec<(Release, String)>);

impl Versions {
    /// Asks the connector at `address`. Gives `None` if what answers there does not list its versions, and fails with
    /// `TRANSPORT_FAILED` if nothing answers.
    pub fn at(address: &str, timeout: Seconds) -> Result<Option<Self>> {
        let root = without_version(address);
        http::permit_relay(root)?;
        let request = Request::get(url::join(root, ".well-known/dspace-version")).follow_redirects(false);
        Ok(request.timeout(timeout).send()?.json().ok().and_then(|document| Self::read(root, &document)))
    }

    fn read(root: &str, document: &Value) -> Option<Self> {
        let member =
            |node: &'_ Value, term: &str| node.get(term).or_else(|| node.get(format!("dspace:{term}"))).cloned();
        let version = |entry: &Value| {
            let release = match jsonld::iri(&member(entry, "version")?)?.trim_start_matches('v') {
                "0.8" => Release::Jupiter,
                "2025-1" => Release::Saturn,
                _ => return None,
            };
            let address = url::join(root, member(entry, "path")?.as_str()?);
            Some((release, address.trim_end_matches('/').to_owned()))
        };
        let known: Vec<_> = listed(&member(document, "protocolVersions")?).iter().filter_map(version).collect();
        (!known.is_empty()).then_some(Self(known))
    }

    /// Where it speaks the protocol of `release`.
    pub fn address_of(&self, release: Release) -> Option<&str> {
        self.0.iter().find(|(spoken, _)| *spoken == release).map(|(_, address)| address.as_str())
    }

    /// The newest release that it speaks.
    pub fn newest(&self) -> Release {
        if self.address_of(Release::Saturn).is_some() { Release::Saturn } else { Release::Jupiter }
    }
}

/// Drops a last segment such as `2025-1`.
pub(crate) fn without_version(address: &str) -> &str {
    let digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let is_version =
        |last: &str| last.split_once('-').is_some_and(|(year, issue)| year.len() == 4 && digits(year) && digits(issue));
    let address = address.trim_end_matches('/');
    address.rsplit_once('/').filter(|(_, last)| is_version(last)).map_or(address, |(root, _)| root)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_version_segment_is_dropped() {
        assert_eq!(without_version("http://edc.test/dsp/2025-1/"), "http://edc.test/dsp");
        assert_eq!(without_version("http://edc.test/dsp/"), "http://edc.test/dsp");
        assert_eq!(without_version("http://edc.test/dsp/25-1"), "http://edc.test/dsp/25-1");
    }

    #[test]
    fn each_known_version_has_its_address() {
        let list = json!([{"version": "v0.8", "path": "/"}, {"version": "2024/1", "path": "/2024/1"}]);
        let versions = Versions::read("http://edc.test/dsp", &json!({"protocolVersions": list})).unwrap();
        assert_eq!(versions.address_of(Release::Jupiter), Some("http://edc.test/dsp"));
        assert_eq!((versions.address_of(Release::Saturn), versions.newest()), (None, Release::Jupiter));
        assert!(Versions::read("http://edc.test", &json!({"protocolVersions": []})).is_none());
    }
}
