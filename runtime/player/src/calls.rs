//! A step's HTTP calls: sent through the one way out, recorded, and kept for its checks.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use futures::future;
use jiff::Timestamp;
use parking_lot::Mutex;
use serde_json::Value;
use testlab_contract::{CheckMode, Failure, code};
use testlab_events::{self as events, Activity, fields};
use testlab_language as language;
use testlab_network::{Caller, Cookies, Exchange, Headers, Misbinding, Reply, Request, Sender, decode_sent_body};
use testlab_recording::Strand;

use crate::frame::Frame;

/// The bytes that a kept call counts for, besides its bodies.
const CALL_BYTES: u64 = 1024;

#[derive(Default)]
pub(crate) struct Calls {
    count: u32,
    /// The latest calls that got a reply.
    kept: VecDeque<Arc<Call>>,
    kept_bytes: u64,
    /// What the latest call showed to be wrong with a binding.
    pub misbinding: Option<Misbinding>,
}

pub(crate) struct Call {
    pub number: u32,
    pub reply: Reply,
    /// The request as the step wrote it, before a redirect, cookie or service changed it. Set only on the last hop.
    written: Option<Request>,
    /// The body of this hop, decoded.
    body: Option<Arc<Value>>,
    bytes: u64,
}

impl Calls {
    pub fn count(&self) -> u32 {
        self.count
    }

    pub fn get(&self, number: u32) -> Option<Arc<Call>> {
        self.kept.iter().rfind(|call| call.number == number).cloned()
    }

    pub fn kept(&self) -> Vec<Arc<Call>> {
        self.kept.iter().cloned().collect()
    }

    fn keep(&mut self, call: Call, budget: u64) {
        self.kept_bytes += call.bytes;
        self.kept.push_back(Arc::new(call));
        while self.kept_bytes > budget && self.kept.len() > 1 {
            self.kept_bytes -= self.kept.pop_front().map_or(0, |oldest| oldest.bytes);
        }
    }
}

impl Call {
    /// The request as the step wrote it, with the URL at which it ended. A body that is one of the step's text
    /// `parameters` stays text, even if it was sent as JSON.
    pub fn request(&self, parameters: &Value) -> language::Request {
        let url = self.reply.url.clone();
        let Some(written) = &self.written else { return language::Request { url, ..Default::default() } };
        let body = written.body.as_deref().map(|sent| {
            let mut parameters = parameters.as_object().into_iter().flat_map(|members| members.values());
            let as_text = parameters.find(|value| value.as_str().is_some_and(|text| text.as_bytes() == sent));
            let decoded = || self.body.clone().unwrap_or_else(|| Arc::new(decode_sent_body(&written.headers, sent)));
            as_text.map_or_else(decoded, |text| Arc::new(text.clone()))
        });
        language::Request {
            method: written.method.to_ascii_uppercase(),
            url,
            headers: Arc::new(headers_as_object(&written.headers)),
            body: body.unwrap_or_default(),
        }
    }

    pub fn response(&self, mode: CheckMode) -> language::Response {
        language::Response {
            status_code: self.reply.status,
            headers: Arc::new(headers_as_object(&self.reply.headers)),
            body: body_of(&self.reply, mode),
            duration_ms: milliseconds(&self.reply),
        }
    }
}

/// Only a TCK with exact checks gets a reply of type `application/…+json` parsed.
pub(crate) fn body_of(reply: &Reply, mode: CheckMode) -> Arc<Value> {
    (mode == CheckMode::Exact).then(|| reply.parsed()).flatten().unwrap_or_else(|| reply.decoded())
}

/// The values of a repeated name are joined, and a name in several spellings keeps its first.
pub(crate) fn headers_as_object(headers: &Headers) -> Value {
    let mut spellings = HashMap::new();
    let pairs =
        headers.iter().map(|(name, value)| (*spellings.entry(name.to_ascii_lowercase()).or_insert(name), value));
    fields(pairs).into_iter().collect()
}

impl Frame {
    /// Sends a request for `component`, or on its behalf if `caller` is the host. Gives the reply and its number.
    /// `count` may refuse each hop.
    pub async fn send(
        &self,
        component: &Arc<events::Component>,
        caller: Caller<'_>,
        request: Request,
        strand: &Strand,
        count: &(dyn Fn() -> Result<(), Failure> + Sync),
    ) -> Result<(u32, Reply), Failure> {
        let by_host = matches!(caller, Caller::Host);
        let record = |exchange| self.record_exchange(component, by_host, exchange);
        let _under_way = self.lane.begin_request();
        let sender = Sender { cookies: &self.cookies, record: &record, count, strand };
        let reply = self.context().network.send_for(caller, request.clone(), sender).await;
        strand.step_on().await;
        self.note_outcome(caller, request, reply)
    }

    /// As [`send`](Self::send), for requests that go out together. They are recorded in the order given, and share no
    /// cookies, so that a replay records the same.
    pub async fn send_all(
        &self,
        component: &Arc<events::Component>,
        caller: Caller<'_>,
        requests: Vec<Request>,
        strand: &Strand,
        count: &(dyn Fn() -> Result<(), Failure> + Sync),
    ) -> Vec<Result<(u32, Reply), Failure>> {
        let _under_way = self.lane.begin_request();
        let unrecorded =
            Unrecorded { frame: self, component, hops: requests.iter().map(|_| Mutex::default()).collect() };
        let mut sending = Vec::new();
        for (request, hops) in requests.iter().zip(&unrecorded.hops) {
            sending.push(async move {
                let (cookies, record) = (&Cookies::default(), &|exchange| hops.lock().push(exchange));
                self.context()
                    .network
                    .send_for(caller, request.clone(), Sender { cookies, record, count, strand })
                    .await
            });
        }
        let replies = future::join_all(sending).await;
        strand.step_on().await;
        let outcome = |(position, (request, reply))| {
            unrecorded.record(position);
            self.note_outcome(caller, request, reply)
        };
        requests.into_iter().zip(replies).enumerate().map(outcome).collect()
    }

    fn note_outcome(
        &self,
        caller: Caller<'_>,
        request: Request,
        reply: Result<Reply, Failure>,
    ) -> Result<(u32, Reply), Failure> {
        let mut calls = self.calls.lock();
        calls.misbinding = self.context().network.misbinding(caller, &request, reply.as_ref());
        let reply = reply?;
        if let Some(last) = calls.kept.back_mut().and_then(Arc::get_mut) {
            last.written = Some(request);
        }
        Ok((calls.count, reply))
    }

    fn record_exchange(&self, component: &Arc<events::Component>, by_host: bool, exchange: Exchange) {
        let Exchange { method, url, headers, body, started_at, outcome } = exchange;
        match &outcome {
            Err(failure) if failure.is_denial() => {
                let (component, target) = (Arc::clone(component), format!("{method} {url}"));
                return self.record(Activity::Denied { component, target, failure: failure.clone() });
            }
            Err(failure) if failure.code == code::AUTHORING_ERROR => return,
            _ => {}
        }
        let sent_bytes = body.as_ref().map_or(0, |body| body.len());
        let body = body.map(|body| Arc::new(decode_sent_body(&headers, &body)));
        let request = events::Request { method, url, headers: pairs_as_fields(&headers), body: body.clone() };
        let response = outcome
            .as_ref()
            .map(|reply| recorded_response(reply, self.check_mode()))
            .map_err(|failure| failure.message.clone());

        let mut calls = self.calls.lock();
        calls.count += 1;
        let number = calls.count;
        if let Ok(reply) = outcome {
            let bytes = CALL_BYTES + (sent_bytes + reply.body.len()) as u64;
            let budget = self.context().settings.limits.reply_bytes.saturating_mul(2);
            calls.keep(Call { number, reply, written: None, body, bytes }, budget);
        }
        drop(calls);
        if self.context().plays_a_mutant() {
            return;
        }
        self.record(Activity::Call(Arc::new(events::Exchange {
            index: number,
            component: (!by_host).then(|| Arc::clone(component)),
            started_at: Timestamp::try_from(started_at).unwrap_or_default(),
            request,
            response,
        })));
    }
}

/// The hops of requests that went out together. A step that is cut short cannot hide them.
struct Unrecorded<'a> {
    frame: &'a Frame,
    component: &'a Arc<events::Component>,
    hops: Vec<Mutex<Vec<Exchange>>>,
}

impl Unrecorded<'_> {
    fn record(&self, position: usize) {
        let hops = std::mem::take(&mut *self.hops[position].lock());
        hops.into_iter().for_each(|hop| self.frame.record_exchange(self.component, false, hop));
    }
}

impl Drop for Unrecorded<'_> {
    fn drop(&mut self) {
        (0..self.hops.len()).for_each(|position| self.record(position));
    }
}

fn recorded_response(reply: &Reply, mode: CheckMode) -> events::Response {
    events::Response {
        status_code: reply.status,
        headers: pairs_as_fields(&reply.headers),
        body: Some(body_of(reply, mode)),
        duration_ms: milliseconds(reply),
    }
}

pub(crate) fn pairs_as_fields(pairs: &[(String, String)]) -> events::Fields {
    fields(pairs.iter().map(|(name, value)| (name.as_str(), value)))
}

fn milliseconds(reply: &Reply) -> f64 {
    reply.duration.as_micros() as f64 / 1e3
}
