//! Which proxy a request goes through, by the usual environment variables.

use hyper_util::client::proxy::matcher::{Intercept, Matcher};

use crate::origin::Origin;

pub(super) struct Proxies {
    pub matcher: Matcher,
    /// The value of `NO_PROXY`. The matcher knows neither its ports, nor that `*` covers addresses too.
    pub exempt: String,
}

impl Proxies {
    pub fn from_env() -> Self {
        let exempt = std::env::var("NO_PROXY").or_else(|_| std::env::var("no_proxy")).unwrap_or_default();
        Self { matcher: Matcher::from_env(), exempt }
    }

    pub fn to(&self, origin: &Origin) -> Option<Intercept> {
        let uri = origin.to_string().parse().ok()?;
        let proxy = self.matcher.intercept(&uri)?;
        let hosts: Vec<&str> = self.exempt.split(',').filter_map(|entry| hosts_on(origin.port, entry.trim())).collect();
        Matcher::builder().all(proxy.uri().to_string()).no(hosts.join(",")).build().intercept(&uri).and(Some(proxy))
    }
}

/// The hosts that `entry` exempts on `port`, as the matcher spells them.
fn hosts_on(port: u16, entry: &str) -> Option<&str> {
    let host = match entry.rsplit_once(':').filter(|(host, _)| !host.contains(':') || host.ends_with(']')) {
        Some((host, written)) => (written.parse() == Ok(port)).then_some(host)?,
        None => entry,
    };
    Some(if host == "*" { "*,0.0.0.0/0,::/0" } else { host.trim_matches(['*', '[', ']']) })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_direct(exempt: &str, url: &str) -> bool {
        let proxies = Proxies { matcher: Matcher::builder().all("http://proxy.test").build(), exempt: exempt.into() };
        proxies.to(&Origin::parse(url).unwrap()).is_none()
    }

    #[test]
    fn an_entry_with_a_port_exempts_that_port_alone() {
        for (entry, host) in
            [("a.test", "a.test"), ("*.a.test", "b.a.test"), ("192.0.2.1", "192.0.2.1"), ("[::1]", "[::1]")]
        {
            assert!(is_direct(&format!("other.test, {entry}:8080"), &format!("http://{host}:8080")), "{entry}");
            assert!(!is_direct(&format!("{entry}:8080"), &format!("http://{host}")), "{entry}");
            assert!(is_direct(entry, &format!("https://{host}")), "{entry}");
        }
        assert!(is_direct("a.test:443", "https://a.test") && is_direct("::1", "http://[::1]:1"));
    }

    #[test]
    fn a_star_exempts_names_and_addresses() {
        assert!(["http://a.test", "https://192.0.2.1:9", "http://[::1]"].iter().all(|url| is_direct("*", url)));
        assert!(!is_direct("", "http://a.test"));
    }
}
