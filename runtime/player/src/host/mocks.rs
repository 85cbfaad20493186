//! The `mocks` import.

use std::sync::Arc;
use std::time::UNIX_EPOCH;

use jiff::Timestamp;
use serde_json::json;
use testlab_contract::{Failure, Via};
use testlab_events::{self as events, Activity, Endpoint};
use testlab_mocks::{self as mocks, RunMocks};
use testlab_recording::{self as recording, Call, Json, Waited};
use testlab_sandbox::{Arrival, ExpectedCall, InboundCall, LoggedCall, MockAddress, MockReply, Responder, Route};

use super::StepHost;
use crate::calls::pairs_as_fields;
use crate::{AwaitedCall, checks};

impl StepHost {
    fn mocks(&self) -> Result<&RunMocks, Failure> {
        self.frame.lane.mocks.as_ref().ok_or_else(|| Failure::engine("the run started without its mock server"))
    }

    pub(super) fn register_route(
        &self,
        route: Route,
        register: fn(&RunMocks, mocks::Route) -> Result<mocks::Address, Failure>,
    ) -> Result<MockAddress, Failure> {
        let Route { method, path, key_header, listen, responder } = route;
        let responder = match responder {
            Responder::Fixed(reply) => mocks::Responder::Fixed(served(reply)),
            Responder::Computed { tag, timeout } => {
                let answer = self.answerer(format!("{method} {path}"), tag);
                mocks::Responder::Computed { answer, timeout_s: timeout.as_secs_f64() }
            }
        };
        let route = mocks::Route { method: method.clone(), path: path.clone(), key_header, listen, responder };
        let address = register(self.mocks()?, route)?;
        if listen {
            let url = address.url.clone();
            self.frame.record(Activity::Listening(Endpoint {
                method,
                url,
                path,
                via: Via::Direct,
                offer: None,
                action: None,
            }));
        }
        Ok(guest_address(address))
    }

    pub(super) fn find_route(&self, method: &str, path: &str) -> Result<Option<MockAddress>, Failure> {
        Ok(self.mocks()?.find(method, path).map(guest_address))
    }

    pub(super) async fn await_call(&self, expected: ExpectedCall) -> Result<Arrival, Failure> {
        self.refuse_if_stopping()?;
        let ExpectedCall { method, path, timeout, offer, action } = expected;
        let (frame, mocks) = (&self.frame, self.mocks()?);
        let mut wait = mocks.wait(&method, &path, timeout.as_secs_f64())?;
        let address = mocks.find(&method, &path);
        let listener = Endpoint {
            url: address.as_ref().map(|address| address.url.clone()).unwrap_or_default(),
            method,
            path,
            via: if offer.is_some() { Via::Dataplane } else { Via::Direct },
            offer: offer.map(Arc::new),
            action: action.map(Arc::new),
        };
        let _expected = frame.context().options.operator.expect(&frame.about, &|| AwaitedCall {
            endpoint: listener.clone(),
            key: address.clone().filter(|_| listener.offer.is_none()).and_then(|it| Some((it.key_header?, it.key))),
            checks: checks::as_written(frame),
        });
        let (route, mut left) = (format!("{} {}", listener.method, listener.path), timeout);
        let (arrival, waited_ms) = loop {
            frame.record(Activity::Waiting { listener: listener.clone(), timeout_s: left.as_secs_f64() });
            let Waited { time, end } = self.strand.arrival(&route, self.until_call_or_pause(&mut wait)).await?;
            let waited_ms = time.as_millis() as u64;
            if let Some(arrival) = end {
                break (arrival?, waited_ms);
            }
            left = timeout.saturating_sub(time);
            frame.record(Activity::Suspended {
                listener: listener.clone(),
                remaining_s: left.as_secs_f64(),
                waited_ms,
            });
            frame.lane.hold_while_paused(&self.strand).await;
        };
        let received = Box::new(as_event(&arrival));
        // This comes first, so that the record masks the secrets that the call brings.
        let call = self.visible(arrival.call);
        frame.record(Activity::Received { listener, call: received, waited_ms });
        arrival.refused.map_or(Ok(Arrival { call, waited_ms }), |(_, refusal)| Err(self.scrubbed_failure(refusal)))
    }

    async fn until_call_or_pause(&self, wait: &mut mocks::Wait) -> Waited<Result<recording::Arrival, Failure>> {
        let end = tokio::select! {
            biased;
            arrival = wait.arrival() => Some(arrival),
            () = self.paused() => None,
        };
        let recorded = |arrival: mocks::Arrival| recording::Arrival {
            refused: arrival.refused.clone().zip(wait.refusal(&arrival)),
            received_at: arrival.received_at.duration_since(UNIX_EPOCH).unwrap_or_default(),
            response: (arrival.response.status, Json(Arc::new(arrival.response.body.clone()))),
            call: as_recorded(arrival.call),
        };
        Waited { time: wait.waited(), end: end.map(|arrival| arrival.map(recorded)) }
    }

    pub(super) fn logged_calls(&self, method: &str, path: &str) -> Result<Vec<LoggedCall>, Failure> {
        let recorded = |mocks::LoggedCall { call, refused }| recording::LoggedCall { call: as_recorded(call), refused };
        let list = || Ok(self.mocks()?.calls(method, path)?.into_iter().map(recorded).collect());
        let visible = |recording::LoggedCall { call, refused }| LoggedCall { call: self.visible(call), refused };
        Ok(self.strand.calls(&format!("{method} {path}"), list)?.into_iter().map(visible).collect())
    }

    /// A call as this guest may see it. The masker learns its secrets, which the guest may pass on anywhere.
    pub(super) fn visible(&self, call: Call) -> InboundCall {
        let masker = &self.frame.context().masker;
        call.headers.iter().for_each(|(name, value)| masker.learn_header(name, value));
        call.query.iter().for_each(|(name, value)| masker.learn(&json!({name: value})));
        masker.learn(&call.body.0);
        let header = |(name, value)| (name, self.scrubbed_text(value));
        let parameter = |(name, value)| (self.scrubbed_text(name), self.scrubbed_text(value));
        InboundCall {
            method: call.method,
            path: call.path,
            headers: call.headers.into_iter().map(header).collect(),
            query: call.query.into_iter().map(parameter).collect(),
            body: self.scrubbed(&call.body.0).into_owned(),
        }
    }
}

pub(super) fn served(reply: MockReply) -> mocks::MockReply {
    mocks::MockReply { status: reply.status, headers: reply.headers, body: reply.body }
}

fn guest_address(address: mocks::Address) -> MockAddress {
    MockAddress { base_url: address.base_url, url: address.url, key_header: address.key_header, key: address.key }
}

pub(super) fn as_recorded(mocks::InboundCall { method, path, headers, query, body }: mocks::InboundCall) -> Call {
    Call { method, path, headers, query, body: Json(body) }
}

fn as_event(recording::Arrival { call, received_at, response, refused }: &recording::Arrival) -> events::InboundCall {
    let received_at = UNIX_EPOCH.checked_add(*received_at).and_then(|time| Timestamp::try_from(time).ok());
    events::InboundCall {
        method: call.method.clone(),
        path: call.path.clone(),
        headers: pairs_as_fields(&call.headers),
        query_params: pairs_as_fields(&call.query),
        body: (!call.body.0.is_null()).then(|| Arc::clone(&call.body.0)),
        received_at: received_at.unwrap_or_default(),
        response: Some((response.0, Arc::clone(&response.1.0))),
        refused: refused.as_ref().map(|(reason, _)| reason.clone()),
    }
}
