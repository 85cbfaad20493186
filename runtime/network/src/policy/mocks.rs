use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use url::Url;

use super::area::normal_segments;
use crate::OwnMocks;
use crate::origin::Origin;

/// Tells the run's own mocks from the rest of the mock server, which may serve other runs and the API.
#[derive(Default)]
pub(super) struct MockAddresses {
    /// Each origin of the run's mocks, with the path that they are under.
    bases: Vec<(Origin, String)>,
    server: Option<Origin>,
}

impl MockAddresses {
    pub fn new(mocks: &OwnMocks) -> Self {
        let base = |url: &String| {
            let url = Url::parse(url).ok()?;
            Some((Origin::of(&url)?, url.path().trim_end_matches('/').to_owned()))
        };
        let bases = [&mocks.base_url, &mocks.local_url].into_iter().filter_map(base).collect();
        Self { bases, server: Origin::parse(&mocks.local_url) }
    }

    pub fn is_server(&self, origin: &Origin) -> bool {
        self.server.as_ref().is_some_and(|server| server.is_same_listener(origin))
    }

    pub fn is_own(&self, origin: &Origin, path: &str) -> bool {
        let is_bound = |ip: IpAddr| ip == Ipv4Addr::LOCALHOST || ip == Ipv6Addr::LOCALHOST;
        let is_server_by_address = self.is_server(origin) && origin.ip().is_some_and(is_bound);
        let holds = |(own, base): &(Origin, String)| {
            (own == origin || is_server_by_address && self.is_server(own))
                && path.strip_prefix(base.as_str()).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        self.bases.iter().any(holds) && normal_segments(path).is_some()
    }
}
