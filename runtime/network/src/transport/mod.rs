//! Connections, and the check of where each one really goes.

mod deny;
mod fault;
mod proxies;
mod receive;
mod reuse;
mod script;
mod tls;

use std::collections::HashMap;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use hyper_util::client::proxy::matcher::{Intercept, Matcher};
use parking_lot::Mutex;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use reqwest::{Client, Proxy, redirect};
use testlab_contract::Failure;
use testlab_settings::Settings;
use tower::util::MapResultLayer;

pub(crate) use self::fault::transport_failure;
pub(crate) use self::receive::{Bounds, NoReply, Outgoing, receive};
pub use self::script::Script;

use self::deny::DenyList;
use self::proxies::Proxies;
use self::tls::Tls;
use crate::origin::Origin;

/// Common servers close an idle connection after five seconds. This is shorter, so that few requests meet that.
const IDLE_TIMEOUT: Duration = Duration::from_secs(4);
/// The most headers that one reply may have.
const MOST_HEADERS: usize = 500;
/// About what the client allows the head of an HTTP/1 reply.
const MOST_HEADER_BYTES: u32 = 400 << 10;

/// The HTTP clients for one set of settings. Runs that share it share its connections.
pub struct Transport {
    deny: Arc<DenyList>,
    tls: Tls,
    proxies: Proxies,
    clients: Mutex<HashMap<Profile, Client>>,
    script: Option<Arc<dyn Script>>,
}

/// What sets one client apart from another. Each profile has its own pool, so a reused connection was checked under the
/// same rules when it was made.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Profile {
    tls: bool,
    client_certificate: bool,
    proxied: bool,
    keeps_connections: bool,
    /// Set if a `deny` rule names this port. A resolver is not told the port, so such a port needs a separate client.
    port: Option<u16>,
}

impl Transport {
    /// Reads `deny`, the TLS files and the proxy variables. Clients are built when a request needs them.
    pub fn new(settings: &Settings) -> Result<Arc<Self>, Failure> {
        Self::assemble(settings, Proxies::from_env(), None)
    }

    /// As [`new`](Self::new), with proxies that do not come from the environment.
    pub fn with_proxies(settings: &Settings, matcher: Matcher) -> Result<Arc<Self>, Failure> {
        Self::assemble(settings, Proxies { matcher, exempt: String::new() }, None)
    }

    /// A transport that opens no connection: `script` answers each request that has passed the checks.
    pub fn scripted(settings: &Settings, script: Arc<dyn Script>) -> Result<Arc<Self>, Failure> {
        Self::assemble(settings, Proxies { matcher: Matcher::builder().build(), exempt: String::new() }, Some(script))
    }

    fn assemble(settings: &Settings, proxies: Proxies, script: Option<Arc<dyn Script>>) -> Result<Arc<Self>, Failure> {
        let (deny, clients) = (Arc::new(DenyList::parse(&settings.deny)?), Default::default());
        Ok(Arc::new(Self { deny, tls: Tls::load(settings)?, proxies, clients, script }))
    }

    /// Judges an origin before DNS. What a name resolves to is judged when a connection is made.
    pub(crate) fn check(&self, origin: &Origin) -> Result<(), Failure> {
        self.deny.check(origin)
    }

    fn client(&self, request: &Outgoing<'_>, keeps_connections: bool) -> Result<Client, Failure> {
        let (origin, proxy) = (request.origin, self.proxies.to(request.origin));
        let profile = Profile {
            tls: origin.tls,
            client_certificate: origin.tls && request.trusted && self.tls.has_identity(),
            proxied: proxy.is_some(),
            keeps_connections,
            port: self.deny.singles_out(origin.port).then_some(origin.port),
        };
        let mut clients = self.clients.lock();
        if let Some(client) = clients.get(&profile) {
            return Ok(client.clone());
        }
        let client = self.build(profile, proxy).map_err(|reason| {
            Failure::infrastructure(format!(
                "no HTTP client could be set up for {origin}: {reason}. Check the proxy variables and the settings \
                 `ca_file`, `client_cert` and `client_key`"
            ))
        })?;
        clients.insert(profile, client.clone());
        Ok(client)
    }

    fn build(&self, profile: Profile, proxy: Option<Intercept>) -> Result<Client, String> {
        let mut builder = Client::builder()
            .user_agent(concat!("testlab/", env!("CARGO_PKG_VERSION")))
            .redirect(redirect::Policy::none())
            .no_gzip()
            .no_deflate()
            .no_proxy()
            .http1_allow_obsolete_multiline_headers_in_responses(true)
            .http1_allow_spaces_after_header_name_in_responses(true)
            .http1_ignore_invalid_headers_in_responses(true)
            .http1_max_headers(MOST_HEADERS)
            .http2_max_header_list_size(MOST_HEADER_BYTES)
            .tcp_nodelay(true)
            .tls_info(profile.tls)
            .connector_layer(MapResultLayer::new(reuse::note_connection))
            .pool_max_idle_per_host(if profile.keeps_connections { usize::MAX } else { 0 })
            .pool_idle_timeout(IDLE_TIMEOUT);
        let needs_roots = profile.tls || proxy.as_ref().is_some_and(|proxy| proxy.uri().scheme_str() == Some("https"));
        // Reading the system's root certificates takes longer than a whole run over plain HTTP.
        builder = match needs_roots.then(|| self.tls.config(profile.client_certificate)) {
            Some(config) => builder.tls_backend_preconfigured(config.map_err(|error| error.to_string())?),
            None => builder.tls_certs_only([]),
        };
        let built = match proxy {
            Some(proxy) => Proxy::all(proxy.uri().to_string()).and_then(|through| {
                builder.proxy(proxy.basic_auth().cloned().into_iter().fold(through, Proxy::custom_http_auth)).build()
            }),
            None => builder.dns_resolver(ScreeningResolver { deny: self.deny.clone(), port: profile.port }).build(),
        };
        built.map_err(|error| fault::root_cause(&error))
    }
}

/// A resolver that gives the HTTP client only addresses that passed the deny list. The client connects to those very
/// addresses, so no second lookup can change them.
struct ScreeningResolver {
    deny: Arc<DenyList>,
    port: Option<u16>,
}

impl Resolve for ScreeningResolver {
    fn resolve(&self, name: Name) -> Resolving {
        let (deny, port) = (self.deny.clone(), self.port);
        Box::pin(async move {
            let found = tokio::net::lookup_host((name.as_str(), 0)).await?.map(|address| address.ip()).collect();
            let screened = deny.screen(name.as_str(), port, found)?;
            Ok(Box::new(screened.into_iter().map(|ip| SocketAddr::new(ip, 0))) as Addrs)
        })
    }
}
