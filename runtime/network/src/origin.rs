//! Origins: the unit in which access is granted and credentials are bound.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use url::{Host, Url};

/// The scheme, host and port of an http or https URL.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Origin {
    pub tls: bool,
    pub host: Host,
    pub port: u16,
}

impl Origin {
    pub fn of(url: &Url) -> Option<Self> {
        let tls = match url.scheme() {
            "http" => false,
            "https" => true,
            _ => return None,
        };
        Some(Self { tls, host: url.host()?.to_owned(), port: url.port_or_known_default()? })
    }

    pub fn parse(url: &str) -> Option<Self> {
        Self::of(&Url::parse(url).ok()?)
    }

    /// The host, if it is written as an address.
    pub fn ip(&self) -> Option<IpAddr> {
        match self.host {
            Host::Domain(_) => None,
            Host::Ipv4(ip) => Some(ip.into()),
            Host::Ipv6(ip) => Some(ip.into()),
        }
    }

    /// The host, if it is a name, without a final dot.
    pub fn name(&self) -> Option<&str> {
        match &self.host {
            Host::Domain(name) => Some(name.trim_end_matches('.')),
            _ => None,
        }
    }

    /// Whether both origins lead to the same host and port, as far as that shows without DNS. The match is loose, so
    /// use it to deny access, never to grant it.
    pub fn is_same_listener(&self, other: &Self) -> bool {
        let same_host =
            self.name() == other.name() && self.ip().map(effective_address) == other.ip().map(effective_address);
        self.port == other.port && (same_host || self.is_loopback() && other.is_loopback())
    }

    fn is_loopback(&self) -> bool {
        self.ip().is_some_and(|ip| effective_address(ip).is_loopback())
            || self.name().is_some_and(|name| name == "localhost" || name.ends_with(".localhost"))
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}://{}:{}", if self.tls { "https" } else { "http" }, self.host, self.port)
    }
}

/// An origin whose host may start with `*.`, which stands for any subdomain.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OriginPattern(pub(crate) Origin);

impl OriginPattern {
    /// The origin of `text`, or what is wrong with it.
    pub(crate) fn parse(text: &str) -> Result<Self, &'static str> {
        let url = Url::parse(text).map_err(|_| "it is not a URL")?;
        let origin = Origin::of(&url).ok_or("it does not start with http:// or https://")?;
        if has_user_info(&url) {
            return Err("it has a user name or password");
        }
        let name = origin.name().unwrap_or_default();
        if name.strip_prefix("*.").unwrap_or(name).contains('*') {
            return Err("`*` may only start the host, as in `*.example.com`");
        }
        Ok(Self(origin))
    }

    /// The origin of a URL that is an address rather than a rule, and so may hold no wildcard.
    pub(crate) fn exact(url: &str) -> Option<Self> {
        Origin::parse(url).filter(|origin| !origin.name().is_some_and(|name| name.contains('*'))).map(Self)
    }

    pub(crate) fn covers(&self, origin: &Origin) -> bool {
        let host_matches = match (&self.0.host, &origin.host) {
            (Host::Domain(pattern), Host::Domain(name)) => name_matches(pattern, name),
            (own, other) => own == other,
        };
        host_matches && self.0.tls == origin.tls && self.0.port == origin.port
    }
}

impl fmt::Display for OriginPattern {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

/// Whether two URLs may lead to the same host and port. Use it to deny access, never to grant it.
pub fn is_same_listener(one: &str, other: &str) -> bool {
    Origin::parse(one).zip(Origin::parse(other)).is_some_and(|(one, other)| one.is_same_listener(&other))
}

pub(crate) fn name_matches(pattern: &str, name: &str) -> bool {
    match pattern.strip_prefix('*') {
        Some(dot_and_domain) => name.ends_with(dot_and_domain),
        None => pattern == name,
    }
}

pub(crate) fn has_user_info(url: &Url) -> bool {
    !url.username().is_empty() || url.password().is_some()
}

/// Where a connection to `address` ends up: IPv4 inside IPv6 is unwrapped, and the unspecified address is this host.
pub(crate) fn effective_address(address: IpAddr) -> IpAddr {
    let unwrapped = match address {
        IpAddr::V6(Ipv6Addr::UNSPECIFIED | Ipv6Addr::LOCALHOST) => return Ipv6Addr::LOCALHOST.into(),
        IpAddr::V6(ip) => embedded_ipv4(ip).map_or(address, IpAddr::V4),
        IpAddr::V4(_) => address,
    };
    if unwrapped.is_unspecified() { Ipv4Addr::LOCALHOST.into() } else { unwrapped }
}

fn embedded_ipv4(ip: Ipv6Addr) -> Option<Ipv4Addr> {
    let join = |high: u16, low: u16| Ipv4Addr::from_bits(u32::from(high) << 16 | u32::from(low));
    match ip.segments() {
        // Compatible, mapped and translated; then NAT64; then 6to4.
        [0, 0, 0, 0, 0, 0 | 0xffff, high, low] | [0, 0, 0, 0, 0xffff, 0, high, low] => Some(join(high, low)),
        [0x64, 0xff9b, 0 | 1, 0, 0, 0, high, low] => Some(join(high, low)),
        [0x2002, high, low, ..] => Some(join(high, low)),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn origin(url: &str) -> Origin {
        Origin::parse(url).unwrap()
    }

    #[test]
    fn an_origin_is_lower_case_with_its_port() {
        assert_eq!(origin("HTTPS://User@Example.COM/a?b").to_string(), "https://example.com:443");
        assert_eq!(origin("http://0x7f.1").to_string(), "http://127.0.0.1:80");
        assert_eq!(origin("http://[::1]:9").to_string(), "http://[::1]:9");
        assert_eq!(Origin::parse("ftp://example.com"), None);
    }

    #[test]
    fn a_wildcard_covers_subdomains_only() {
        let pattern = OriginPattern::parse("https://*.example.com").unwrap();
        assert!(pattern.covers(&origin("https://a.b.example.com/x")));
        for url in ["https://example.com", "https://badexample.com", "http://a.example.com", "https://a.example.com:1"]
        {
            assert!(!pattern.covers(&origin(url)), "{url}");
        }
    }

    #[test]
    fn misleading_patterns_are_refused() {
        for text in ["https://*", "https://*.", "https://a.*.com", "https://good.test@bad.test", "file:///etc"] {
            assert!(OriginPattern::parse(text).is_err(), "{text}");
        }
        assert_eq!(OriginPattern::exact("https://*.example.com"), None);
    }

    #[test]
    fn ipv4_inside_ipv6_is_unwrapped() {
        for text in ["::ffff:10.1.2.3", "::10.1.2.3", "::ffff:0:10.1.2.3", "64:ff9b::10.1.2.3", "2002:a01:203::1"] {
            assert_eq!(effective_address(text.parse().unwrap()).to_string(), "10.1.2.3", "{text}");
        }
        assert_eq!(effective_address("2001:db8::1".parse().unwrap()).to_string(), "2001:db8::1");
    }

    #[test]
    fn spellings_of_this_host_are_one_listener() {
        let listener = origin("http://127.0.0.1:81");
        for url in ["http://localhost.:81", "http://[::1]:81", "http://0.0.0.0:81", "https://[::ffff:127.0.0.2]:81"] {
            assert!(listener.is_same_listener(&origin(url)), "{url}");
        }
        assert!(!listener.is_same_listener(&origin("http://localhost:82")));
        assert!(!listener.is_same_listener(&origin("http://example.com:81")));
    }
}
