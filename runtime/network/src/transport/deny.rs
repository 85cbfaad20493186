//! The addresses that no run reaches: link-local ones, and those of the setting `deny`.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use ipnet::IpNet;
use serde_json::json;
use testlab_contract::Failure;
use url::Host;

use crate::OriginPattern;
use crate::origin::{Origin, effective_address, name_matches};

pub(super) struct DenyList(Vec<Rule>);

struct Rule {
    written: String,
    /// May start with `*.`.
    name: Option<String>,
    ranges: Vec<IpNet>,
    port: Option<u16>,
}

impl DenyList {
    pub fn parse(entries: &[String]) -> Result<Self, Failure> {
        let rules = entries.iter().map(|entry| {
            Rule::parse(entry).ok_or_else(|| {
                Failure::infrastructure(format!(
                    "`{entry}` cannot be denied. Write an origin (`https://example.com:8443`), a host (`example.com`, \
                     `*.example.com`) or a CIDR range (`10.0.0.0/8`)"
                ))
            })
        });
        rules.collect::<Result<_, _>>().map(Self)
    }

    /// Judges an origin as it is written.
    pub fn check(&self, origin: &Origin) -> Result<(), Failure> {
        let describe = || origin.to_string();
        match origin.ip() {
            Some(ip) if is_link_local(ip) => Err(link_local_denial(&describe())),
            Some(ip) => self.refuse(Some(origin.port), |rule| rule.holds(ip), describe),
            None => {
                let names =
                    |rule: &Rule| rule.name.as_deref().zip(origin.name()).is_some_and(|(a, b)| name_matches(a, b));
                self.refuse(Some(origin.port), names, describe)
            }
        }
    }

    /// The addresses of `name` that may be tried. Link-local ones are dropped; one that `deny` lists refuses the name.
    pub fn screen(&self, name: &str, port: Option<u16>, mut addresses: Vec<IpAddr>) -> Result<Vec<IpAddr>, Failure> {
        let describe = |ip: IpAddr| format!("{name} ({ip})");
        for &ip in &addresses {
            self.refuse(port, |rule| rule.holds(ip), || describe(ip))?;
        }
        let first = addresses.first().copied();
        addresses.retain(|&ip| !is_link_local(ip));
        match first {
            Some(ip) if addresses.is_empty() => Err(link_local_denial(&describe(ip))),
            _ => Ok(addresses),
        }
    }

    /// Whether some rule is about this port alone.
    pub fn singles_out(&self, port: u16) -> bool {
        self.0.iter().any(|rule| rule.port == Some(port))
    }

    fn refuse(
        &self,
        port: Option<u16>,
        fits: impl Fn(&Rule) -> bool,
        what: impl Fn() -> String,
    ) -> Result<(), Failure> {
        match self.0.iter().find(|rule| (rule.port.is_none() || rule.port == port) && fits(rule)) {
            None => Ok(()),
            Some(Rule { written, .. }) => Err(Failure::denied(format!(
                "{} is ruled out by `--deny {written}`. To allow it, drop that flag or its entry under `deny`",
                what()
            ))
            .with_context(json!({"deny": written}))),
        }
    }
}

impl Rule {
    fn parse(written: &str) -> Option<Self> {
        let range = written.parse::<IpNet>().ok().or_else(|| written.parse::<IpAddr>().ok().map(IpNet::from));
        if let Some(range) = range {
            return Some(Self { written: written.to_owned(), name: None, ranges: vec![range], port: None });
        }
        let (origin, port) = if written.contains("://") {
            OriginPattern::parse(written).ok().map(|OriginPattern(origin)| (origin.clone(), Some(origin.port)))?
        } else {
            (OriginPattern::parse(&format!("http://{}", Host::parse(written).ok()?)).ok()?.0, None)
        };
        let addresses = match origin.name() {
            Some("localhost") => vec![Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()],
            _ => origin.ip().into_iter().collect(),
        };
        let ranges = addresses.into_iter().map(IpNet::from).collect();
        Some(Self { written: written.to_owned(), name: origin.name().map(str::to_owned), ranges, port })
    }

    fn holds(&self, address: IpAddr) -> bool {
        let effective = effective_address(address);
        self.ranges.iter().any(|range| {
            // A range that is written as IPv4 inside IPv6 means those IPv4 addresses.
            let as_written = match (range, effective) {
                (IpNet::V6(range), IpAddr::V4(ip)) if range.prefix_len() >= 96 => ip.to_ipv6_mapped().into(),
                _ => address,
            };
            [address, effective, as_written].iter().any(|ip| range.contains(ip))
        })
    }
}

fn is_link_local(address: IpAddr) -> bool {
    match effective_address(address) {
        IpAddr::V4(ip) => ip.is_link_local(),
        IpAddr::V6(ip) => ip.is_unicast_link_local(),
    }
}

fn link_local_denial(what: &str) -> Failure {
    Failure::denied(format!("{what} is a link-local address, which no flag allows. Use a routable address"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn list(entries: &[&str]) -> DenyList {
        DenyList::parse(&entries.iter().map(|entry| entry.to_string()).collect::<Vec<_>>()).unwrap()
    }

    fn denies(entries: &[&str], url: &str) -> bool {
        list(entries).check(&Origin::parse(url).unwrap()).is_err()
    }

    fn addresses(texts: &[&str]) -> Vec<IpAddr> {
        texts.iter().map(|text| text.parse().unwrap()).collect()
    }

    #[test]
    fn link_local_is_denied_in_every_spelling() {
        let hosts = ["169.254.1.1", "0xa9fe0101", "2851995905", "0251.0376.1.1", "[::ffff:169.254.1.1]", "[fe80::1]"];
        for host in hosts.into_iter().chain(["[64:ff9b::a9fe:101]", "[2002:a9fe:101::]"]) {
            assert!(denies(&[], &format!("http://{host}/")), "{host}");
        }
        assert!(!denies(&[], "http://169.253.1.1/"));
    }

    #[test]
    fn a_range_holds_wrapped_addresses() {
        assert!(denies(&["10.0.0.0/8"], "https://[::ffff:10.9.8.7]"));
        assert!(denies(&["::ffff:10.0.0.0/104"], "https://10.9.8.7"));
        assert!(denies(&["127.0.0.0/8"], "http://0.0.0.0"));
        assert!(denies(&["fd00::/8"], "http://[fd12::1]"));
        assert!(!denies(&["10.0.0.0/8", "::/0"], "https://11.0.0.1"));
    }

    #[test]
    fn a_host_is_denied_on_every_port_and_an_origin_on_its_own() {
        assert!(denies(&["Example.com"], "https://example.com.:8443"));
        assert!(denies(&["*.example.com"], "http://a.example.com"));
        assert!(denies(&["localhost"], "http://[::1]:1"));
        assert!(denies(&["https://example.com"], "https://example.com/a"));
        assert!(!denies(&["https://example.com"], "https://example.com:8443"));
        assert!(!denies(&["example.com"], "https://a.example.com"));
    }

    #[test]
    fn one_denied_address_refuses_a_name() {
        let failure = list(&["10.0.0.0/8"]).screen("a.test", None, addresses(&["192.0.2.1", "10.0.0.1"])).unwrap_err();
        assert!(failure.message.contains("a.test (10.0.0.1) is ruled out by `--deny 10.0.0.0/8`"), "{failure}");
    }

    #[test]
    fn link_local_answers_are_never_tried() {
        assert_eq!(
            list(&[]).screen("a.test", None, addresses(&["fe80::1", "192.0.2.1"])),
            Ok(addresses(&["192.0.2.1"]))
        );
        assert_eq!(
            list(&[]).screen("a.test", None, addresses(&["169.254.1.1"])).unwrap_err().code,
            "CAPABILITY_DENIED"
        );
    }

    #[test]
    fn an_entry_that_would_match_nothing_is_an_error() {
        for entry in ["", "example.com:80", "10.0.0.0/33", "a b", "ftp://example.com", "*"] {
            assert!(DenyList::parse(&[entry.to_owned()]).is_err(), "{entry}");
        }
    }
}
