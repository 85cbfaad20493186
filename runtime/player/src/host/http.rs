//! The `http`, `http-batch` and `credentials` imports.

use std::sync::atomic::Ordering;
use std::time::Duration;

use testlab_contract::{Failure, Need};
use testlab_network::{self as network, Caller};
use testlab_sandbox::{Reply, Request};

use super::StepHost;

impl StepHost {
    fn caller(&self) -> Caller<'_> {
        let built_in = Caller::BuiltIn { management: self.needs(Need::Management) };
        self.guest.grant.as_ref().map_or(built_in, Caller::Component)
    }

    pub(super) async fn send_request(&self, request: Request) -> Result<Reply, Failure> {
        self.refuse_if_stopping()?;
        self.guard_engine(&request)?;
        let discard_body = request.discard_body;
        let (about, count) = (&self.guest.about, || self.count_request());
        let sent = self.frame.send(about, self.caller(), network_request(request), &self.strand, &count).await;
        let (call, reply) = sent.map_err(|failure| self.scrubbed_failure(failure))?;
        Ok(guest_reply(call, &reply, discard_body))
    }

    pub(super) async fn send_side_by_side(
        &self,
        requests: Vec<Request>,
    ) -> Result<Vec<Result<(Reply, Duration), Failure>>, Failure> {
        self.refuse_if_stopping()?;
        requests.iter().try_for_each(|request| self.guard_engine(request))?;
        let discarded: Vec<bool> = requests.iter().map(|request| request.discard_body).collect();
        let (about, count) = (&self.guest.about, || self.count_request());
        let requests = requests.into_iter().map(network_request).collect();
        let outcomes = self.frame.send_all(about, self.caller(), requests, &self.strand, &count).await;
        let for_guest = |(outcome, discard_body): (Result<(u32, network::Reply), Failure>, bool)| {
            let (call, reply) = outcome.map_err(|failure| self.scrubbed_failure(failure))?;
            Ok((guest_reply(call, &reply, discard_body), reply.duration))
        };
        Ok(outcomes.into_iter().zip(discarded).map(for_guest).collect())
    }

    fn count_request(&self) -> Result<(), Failure> {
        let limit = self.frame.context().settings.limits.requests_per_invocation;
        if self.requests.fetch_add(1, Ordering::Relaxed) < limit {
            return Ok(());
        }
        let complaint = format_args!("made more than {limit} requests, redirects included");
        Err(self.component().exceeded(complaint, "limits.requests_per_invocation"))
    }

    pub(super) fn judge_relay(&self, url: &str) -> Result<(), Failure> {
        self.frame
            .context()
            .network
            .permit_relay(self.caller(), url)
            .map_err(|failure| if failure.is_denial() { self.deny(format!("RELAY {url}"), failure) } else { failure })
    }

    pub(super) fn declare_dataplane(&self, url: &str, call: u32) {
        if let Some(call) = self.frame.calls.lock().get(call) {
            self.frame.context().network.declare_dataplane(url, &call.reply.url);
        }
    }
}

pub(crate) fn network_request(request: Request) -> network::Request {
    network::Request {
        method: request.method,
        url: request.url,
        headers: request.headers,
        body: request.body.map(Into::into),
        service: request.service,
        follow_redirects: request.follow_redirects,
        timeout_s: request.timeout.map(|timeout| timeout.as_secs_f64()),
    }
}

pub(crate) fn guest_reply(call: u32, reply: &network::Reply, discard_body: bool) -> Reply {
    let body = if discard_body { Vec::new() } else { reply.body.to_vec() };
    Reply { call, status: reply.status, headers: reply.headers.to_vec(), body, url: reply.url.clone() }
}
