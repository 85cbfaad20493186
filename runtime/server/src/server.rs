//! Puts the parts together, and takes them down in order.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use testlab::mocks::{self, Listeners, MockHub};
use testlab::sandbox::CompileHelper;
use testlab::settings::{ServerMode, Settings};
use testlab::{Lab, SharedMocks};

use crate::Error;
use crate::access::Access;
use crate::jobs::Jobs;
use crate::packages::{Loader, Packages};
use crate::routes::{self, App};
use crate::store::{Store, users};

const USUAL_RUN_LIMIT_S: f64 = 4.0 * 3600.0;

/// The API, the web page and the mocks, on one port.
pub struct Server {
    http: mocks::Server,
    address: SocketAddr,
    mocks: SharedMocks,
    /// `None` if it offers mocks only.
    api: Option<(Arc<App>, Arc<Access>)>,
    /// Whether it had users when it started.
    has_users: bool,
}

impl Server {
    /// Listens on `address`, whose port may be 0 for any free one. It needs a multi-threaded runtime.
    pub async fn start(mut settings: Settings, address: SocketAddr, helper: CompileHelper) -> Result<Self, Error> {
        let listeners = Listeners::bind(address.ip(), address.port()).map_err(|failure| Error(failure.message))?;
        let address = SocketAddr::new(address.ip(), listeners.port());
        let mocks = SharedMocks { hub: MockHub::new(settings.limits.reply_bytes), port: address.port() };
        if settings.server_mode == Some(ServerMode::Mock) {
            return Ok(Self {
                http: listeners.serve(routes::mocks_only(&mocks.hub)),
                address,
                mocks,
                api: None,
                has_users: false,
            });
        }
        settings.limits.run_s.get_or_insert(USUAL_RUN_LIMIT_S);
        if !is_localhost(address.ip()) {
            settings.mock_public_url.get_or_insert_with(|| format!("http://{address}"));
        }
        allow_many_files();
        let access = Arc::new(Access::new(&settings, address.ip())?);
        let lab = Lab::with_compile_helper(settings, helper).map_err(|error| Error(error.to_string()))?;
        let app = Arc::new(open(lab, mocks.clone()).await?);
        let http = listeners.serve(routes::all(&app, &access, &mocks.hub)?);
        let has_users = app.store.read(users::any).await?;
        Ok(Self { http, address, mocks, api: Some((app, access)), has_users })
    }

    /// What to tell whoever started it: where it is, and the token if it made one up.
    pub fn greeting(&self) -> String {
        let address = self.address;
        let Some((app, access)) = &self.api else { return format!("Serving only mocks on http://{address}\n") };
        let mut text = format!("Listening on http://{address}\n");
        if let Some(token) = access.generated_token() {
            let host = if address.ip().is_unspecified() {
                format!("localhost:{}", address.port())
            } else {
                address.to_string()
            };
            text += &format!("API token: {token} (the setting `api_token` gives a lasting one)\n");
            text += &format!("Web page:  http://{host}/#token={token}\n");
        } else if !access.needs_token() && !self.has_users && !app.lab.settings().mock_bind_address().is_loopback() {
            text += "warning: the API has no token, so a proxy that publishes the mocks must forward only /runs/; \
                     or set `api_token`\n";
        }
        text
    }

    /// The server's mock hub and port, for a run that is not one of its jobs but serves its mocks here.
    pub fn mocks(&self) -> SharedMocks {
        self.mocks.clone()
    }

    /// Stops every job, and serves on until they have torn down.
    pub async fn shut_down(self) {
        if let Some((app, _)) = &self.api {
            app.jobs.shut_down().await;
        }
        self.http.shutdown().await;
    }
}

async fn open(lab: Lab, mocks: SharedMocks) -> Result<App, Error> {
    let settings = lab.settings();
    let store = Arc::new(Store::open(&settings.data_dir.value)?);
    let loader = Arc::new(Loader::new(lab.clone()));
    let packages = Packages::open(settings, Arc::clone(&store), Arc::clone(&loader)).await?;
    let jobs = Jobs::open(settings.clone(), Arc::clone(&store), Arc::clone(&loader), mocks).await?;
    Ok(App::new(lab, store, packages, loader, jobs))
}

/// Whether a mock URL with the host `localhost` leads to a server on this address.
fn is_localhost(address: IpAddr) -> bool {
    address.is_unspecified() || address == Ipv4Addr::LOCALHOST || address == Ipv6Addr::LOCALHOST
}

/// Raises the limit on open files. Each job has a trace, a transcript and its connections open, and the usual soft
/// limit is 1024.
fn allow_many_files() {
    let limit = getrlimit(Resource::Nofile);
    if let Err(error) = setrlimit(Resource::Nofile, Rlimit { current: limit.maximum, ..limit }) {
        tracing::warn!(%error, limit = limit.current, "cannot raise the limit on open files");
    }
}
