//! Tells a binding that never worked from a system that fails, and does not wait for the former twice.

use std::collections::{HashMap, HashSet};
use std::pin::pin;
use std::time::{Duration, Instant};

use http::{HeaderMap, Method};
use parking_lot::Mutex;
use testlab_content::MediaType;
use testlab_contract::{Failure, Origin as Blame, code};
use testlab_recording::Reply;
use testlab_settings::{BindingId, Bindings};
use tokio::time::timeout;
use url::Url;

use crate::origin::Origin;
use crate::transport::{Bounds, NoReply, Outgoing, Transport};

/// How long a management API that has never answered may take, before it is asked whether it is there at all.
const BENEFIT_OF_DOUBT: Duration = Duration::from_secs(10);
const KNOCK_TIMEOUT: Duration = Duration::from_secs(2);
const MANAGEMENT_URL: &str = "management_url";

/// A binding whose address has never answered, or whose management API is elsewhere or turns its key away.
#[non_exhaustive]
pub struct Misbinding {
    pub message: String,
    /// The setting of the key, if that is the fault.
    pub refused_key: Option<String>,
}

/// The addresses of a run's bindings.
pub(crate) struct Bound {
    addresses: Vec<Address>,
    standings: Mutex<HashMap<Origin, Standing>>,
    /// The bindings whose management API has worked.
    proven: Mutex<HashSet<BindingId>>,
    default_timeout: Duration,
}

struct Address {
    binding: BindingId,
    field: &'static str,
    url: Url,
}

#[derive(Clone, Copy, PartialEq)]
enum Standing {
    Answered,
    /// It has never answered, and it took long to find that out.
    Stalls,
}

impl Bound {
    pub fn new(bindings: &Bindings, default_timeout: Duration) -> Self {
        let addresses = bindings.iter().flat_map(|binding| {
            let address = |(field, url)| Some(Address { binding: binding.id(), field, url: Url::parse(url).ok()? });
            binding.urls().filter_map(address)
        });
        Self { addresses: addresses.collect(), standings: Mutex::default(), proven: Mutex::default(), default_timeout }
    }

    /// The longest of the addresses that `url` lies below.
    fn address_of(&self, url: &Url) -> Option<&Address> {
        let holds = |address: &&Address| {
            // A connector lists its versions beside that of its `dsp_url`.
            let root = address.url.path().trim_end_matches('/').trim_end_matches("/2025-1");
            let rest = url.path().strip_prefix(root);
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/')) && address.url.origin() == url.origin()
        };
        self.addresses.iter().filter(holds).max_by_key(|address| address.url.path().len())
    }

    /// Judges the reply to a request that a connector step made with a binding's own key. Once the binding has answered
    /// as a management API, nothing that it says is held against the binding.
    pub fn misbinding(&self, reply: &crate::Reply) -> Option<Misbinding> {
        let url = Url::parse(&reply.url).ok()?;
        let Address { binding, .. } = self.address_of(&url).filter(|address| address.field == MANAGEMENT_URL)?;
        let is_a_page = !reply.body.is_empty() && !MediaType::of(reply.header("content-type")).is_json();
        let mut proven = self.proven.lock();
        let (fault, field) = match reply.status {
            _ if proven.contains(binding) => return None,
            401 | 403 => ("the connector refuses the key", "api_key"),
            404 if url.path().ends_with("/request") => ("no management API is there", MANAGEMENT_URL),
            300..=399 | 405 | 503 => ("no management API is there", MANAGEMENT_URL),
            200 | 404 if is_a_page => ("no management API is there", MANAGEMENT_URL),
            _ => {
                proven.insert(*binding);
                return None;
            }
        };
        let refused_key = (field != MANAGEMENT_URL).then(|| binding.variable(field));
        Some(Misbinding { message: format!("{fault}; {}", remedy(*binding, field)), refused_key })
    }

    /// Sends `request`. Getting no answer is the binding's fault as long as its origin has never given one.
    pub async fn exchange(
        &self,
        transport: &Transport,
        request: &Outgoing<'_>,
        bounds: Bounds,
        call: &(impl std::fmt::Display + Sync),
    ) -> Result<Reply, Failure> {
        let standing = self.standings.lock().get(request.origin).copied();
        let unproven = (standing != Some(Standing::Answered)).then(|| self.address_of(request.url)).flatten();
        let started = Instant::now();
        let mut sending = pin!(transport.exchange(request, bounds, call));
        let knock = async |address: &Address| {
            address.knock(transport, request).await?;
            self.standings.lock().insert(request.origin.clone(), Standing::Answered);
            Ok(())
        };
        let outcome = match unproven {
            Some(address) if standing == Some(Standing::Stalls) => match knock(address).await {
                Ok(()) => sending.await,
                Err(no_reply) => Err(no_reply),
            },
            // A connector may hold a request while it waits for another one, but it answers a second at once.
            Some(address) if address.field == MANAGEMENT_URL => match timeout(BENEFIT_OF_DOUBT, &mut sending).await {
                Ok(outcome) => outcome,
                Err(_) => tokio::select! {
                    outcome = &mut sending => outcome,
                    Err(no_reply) = knock(address) => Err(no_reply),
                },
            },
            _ => sending.await,
        };
        let mut standings = self.standings.lock();
        let failure = match outcome {
            Err(NoReply::Absent(failure)) => failure,
            // A step with a shorter timeout of its own is testing how soon the answer comes.
            Err(NoReply::Silent(failure)) if bounds.silence >= self.default_timeout => failure,
            Err(NoReply::Dropped(failure)) if unproven.is_some_and(|it| it.field == MANAGEMENT_URL) => failure,
            Err(NoReply::Silent(failure) | NoReply::Dropped(failure) | NoReply::Other(failure)) => return Err(failure),
            Ok(reply) => {
                standings.insert(request.origin.clone(), Standing::Answered);
                return Ok(reply);
            }
        };
        let has_answered = standings.get(request.origin) == Some(&Standing::Answered);
        let Some(address) = unproven.filter(|_| !has_answered) else { return Err(failure) };
        if started.elapsed() >= KNOCK_TIMEOUT {
            standings.insert(request.origin.clone(), Standing::Stalls);
        }
        let message = format!("{}; {}", failure.message, remedy(address.binding, address.field));
        Err(Failure::new(Blame::Infrastructure, message).with_code(code::TRANSPORT_FAILED))
    }
}

impl Address {
    /// Asks for the address itself, with no credential. Any status will do.
    async fn knock(&self, transport: &Transport, beside: &Outgoing<'_>) -> Result<(), NoReply> {
        let request =
            Outgoing { method: &Method::GET, url: &self.url, headers: HeaderMap::new(), body: None, ..*beside };
        let bounds = Bounds { silence: KNOCK_TIMEOUT, body_time: KNOCK_TIMEOUT, body_bytes: 0 };
        let call = format!("a request to {}, which has not answered in this run,", beside.origin);
        match transport.exchange(&request, bounds, &call).await {
            Err(NoReply::Absent(failure) | NoReply::Silent(failure)) => Err(NoReply::Absent(failure)),
            Ok(_) | Err(NoReply::Dropped(_) | NoReply::Other(_)) => Ok(()),
        }
    }
}

fn remedy(binding: BindingId, field: &str) -> String {
    format!("check `{}`, with `testlab doctor`", binding.variable(field))
}
