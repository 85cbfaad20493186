//! Takes a request through every check, one hop at a time.

mod bound;
mod cookies;
mod discovery;
mod headers;
mod hop;
mod secrets;
mod services;

use std::time::{Duration, SystemTime};

use http::Method;
use testlab_contract::Failure;
use testlab_recording::Strand;

pub(crate) use self::bound::Bound;
pub use self::bound::Misbinding;
pub use self::cookies::Cookies;
pub(crate) use self::discovery::Finder;
pub use self::hop::climbs;
pub(crate) use self::services::Services;

use self::hop::Hop;
use crate::origin::Origin;
use crate::transport::{Bounds, Outgoing, receive, transport_failure};
use crate::{Caller, Exchange, Mode, Network, Recorder, Reply, Request};

const MAX_REDIRECTS: usize = 20;

/// A whole body may take this many times the request's timeout. That is capped at the default timeout, but is never
/// less than the request's timeout.
const TIMEOUTS_PER_BODY: u32 = 10;

/// What a request has from the step that makes it.
#[derive(Clone, Copy)]
pub struct Sender<'a> {
    pub cookies: &'a Cookies,
    pub record: Recorder<'a>,
    /// Is called before each hop, and may refuse it.
    pub count: &'a (dyn Fn() -> Result<(), Failure> + Sync),
    pub strand: &'a Strand,
}

impl Network {
    /// Sends `request` if `caller` may, and tells `record` of every hop, token fetch and refusal. A request that is
    /// dropped on its way is recorded too. Any status is a reply.
    pub async fn send(
        &self,
        caller: Caller<'_>,
        request: Request,
        cookies: &Cookies,
        record: Recorder<'_>,
    ) -> Result<Reply, Failure> {
        self.send_for(caller, request, Sender { cookies, record, count: &|| Ok(()), strand: &Strand::default() }).await
    }

    /// As [`send`](Self::send), for a step.
    pub async fn send_for(
        &self,
        mut caller: Caller<'_>,
        mut request: Request,
        sender: Sender<'_>,
    ) -> Result<Reply, Failure> {
        let Sender { record, count, .. } = sender;
        let (mut redirects, mut came_from) = (0, None);
        loop {
            count()?;
            let mut entry = Entry { request, started_at: SystemTime::now(), outcome: None, record };
            let outcome = self.send_once(caller, &mut entry.request, came_from.as_ref(), sender).await;
            entry.outcome = Some(outcome.as_ref().map(|(_, reply)| reply.clone()).map_err(Failure::clone));
            let (hop, reply) = outcome?;
            let Some(next) = hop.redirected(&entry.request, &reply, self.vault.masker()) else { return Ok(reply) };
            if redirects == MAX_REDIRECTS {
                let failure = transport_failure(hop, format!("it is still redirected after {MAX_REDIRECTS} redirects"));
                entry.outcome = Some(Err(failure.clone()));
                return Err(failure);
            }
            (request, caller, redirects) = (next, caller.without_management(), redirects + 1);
            came_from = Some(hop.origin);
        }
    }

    /// Sends one hop, and updates `request` to the form that is to be recorded.
    async fn send_once(
        &self,
        caller: Caller<'_>,
        request: &mut Request,
        came_from: Option<&Origin>,
        sender: Sender<'_>,
    ) -> Result<(Hop, Reply), Failure> {
        let Sender { cookies, strand, .. } = sender;
        // Management paths contain ids as the test wrote them, so an id with `..` could lead anywhere in that API.
        let climbs = self.policy.mode == Mode::Strict && caller.manages() && hop::climbs(&request.url);
        let caller = if climbs { caller.without_management() } else { caller };
        secrets::learn_request(self.vault.masker(), request).await;
        let mut hop = Hop::parse(request, caller)?;
        let bounds = self.bounds(request.timeout_s)?;
        came_from.map_or(Ok(()), |from| self.policy.permit_redirect(from, &hop.origin))?;
        self.permit(caller, &hop, request)?;
        if let Some(service) = request.service.clone() {
            self.authorize(caller, &service, &hop.origin, request, sender).await?;
        }
        hop.own_headers = request.headers.clone();
        cookies.add_to(&mut request.headers, &hop.url, strand);
        let headers = headers::for_the_wire(request, &hop, caller, &self.vault)?;

        let (body, trusted) = (request.body.clone(), self.policy.is_trusted(&hop.origin));
        let outgoing = Outgoing { method: &hop.method, url: &hop.url, origin: &hop.origin, headers, body, trusted };
        let live = self.bound.exchange(&self.transport, &outgoing, bounds, &hop);
        let reply = receive(&outgoing, live, bounds, strand, &hop).await?;
        // Cookies and the next hop come from the scrubbed reply, so that neither carries a credential elsewhere.
        let reply = if caller.is_component() { self.vault.scrub_reply(reply) } else { reply };
        secrets::learn_reply(self.vault.masker(), &reply).await;
        cookies.keep(&reply, &hop.url);
        Ok((hop, reply))
    }

    fn permit(&self, caller: Caller<'_>, hop: &Hop, request: &Request) -> Result<(), Failure> {
        self.transport.check(&hop.origin)?;
        self.policy.permit(caller, &hop.url, &hop.origin)?;
        let body = request.body.as_deref().unwrap_or_default();
        let mut texts = body.utf8_chunks().map(|chunk| chunk.valid()).chain([request.url.as_str()]);
        if let Some(credential) = texts.find_map(|text| self.vault.handle_within(text)) {
            return Err(credential.misuse());
        }
        if hop.method == Method::POST && !caller.manages() {
            self.policy.guard_creation(&hop.url, &hop.origin, body, &self.resource_prefix)?;
        }
        Ok(())
    }

    fn bounds(&self, timeout_s: Option<f64>) -> Result<Bounds, Failure> {
        let silence = match timeout_s {
            None => self.default_timeout,
            Some(seconds) if seconds > 0.0 => Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX),
            Some(seconds) => {
                return Err(Failure::authoring(format!("a timeout must be above 0 seconds, not {seconds}")));
            }
        };
        let body_time = silence.saturating_mul(TIMEOUTS_PER_BODY).min(self.default_timeout).max(silence);
        Ok(Bounds { silence, body_time, body_bytes: self.reply_limit })
    }
}

/// Records a hop when it is dropped, so that a step that is cut short cannot hide a request.
struct Entry<'a> {
    request: Request,
    started_at: SystemTime,
    outcome: Option<Result<Reply, Failure>>,
    record: Recorder<'a>,
}

impl Drop for Entry<'_> {
    fn drop(&mut self) {
        let abandoned = || Err(transport_failure("the request", "its step ended before the reply came"));
        (self.record)(Exchange {
            method: std::mem::take(&mut self.request.method),
            url: std::mem::take(&mut self.request.url),
            headers: std::mem::take(&mut self.request.headers),
            body: self.request.body.take(),
            started_at: self.started_at,
            outcome: self.outcome.take().unwrap_or_else(abandoned),
        });
    }
}
