//! The `mocks` import, and the calls that guests answer.

use std::sync::Arc;

use jiff::Timestamp;
use serde_json::json;
use testlab_contract::{Failure, Via};
use testlab_events::{self as events, Activity, Endpoint};
use testlab_mocks::{self as mocks, RunMocks};
use testlab_sandbox::{Arrival, ExpectedCall, InboundCall, LoggedCall, MockAddress, MockReply, Responder, Route};

use super::{Purpose, StepHost};
use crate::calls::{headers_as_object, pairs_as_fields};

impl StepHost {
    fn mocks(&self) -> Result<&RunMocks, Failure> {
        self.frame.lane.mocks.as_ref().ok_or_else(|| Failure::engine("the run started without its mock server"))
    }

    pub(super) fn register_route(&self, route: Route) -> Result<MockAddress, Failure> {
        let Route { method, path, key_header, listen, responder } = route;
        let responder = match responder {
            Responder::Fixed(reply) => mocks::Responder::Fixed(served(reply)),
            Responder::Computed { tag, timeout } => {
                mocks::Responder::Computed { answer: self.answerer(tag), timeout_s: timeout.as_secs_f64() }
            }
        };
        let route = mocks::Route { method: method.clone(), path: path.clone(), key_header, listen, responder };
        let address = self.mocks()?.register(route)?;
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

    fn answerer(&self, tag: String) -> mocks::Answer {
        let (frame, bound, layer) = (Arc::clone(&self.frame), Arc::clone(&self.bound), self.layer);
        Arc::new(move |call: mocks::InboundCall| {
            let request = json!({
                "method": call.method,
                "path": call.path,
                "headers": headers_as_object(&call.headers),
                "query": pairs_as_fields(&call.query),
                "body": call.body,
            });
            let host = StepHost::build(frame.answering(request), Arc::clone(&bound), layer, Purpose::Answering);
            let tag = tag.clone();
            Box::pin(async move {
                let answered = host.component().answer(host.invocation(), &tag, host.visible(call)).await;
                host.count_reply();
                // The failure's message is sent to the mock's caller, so it must be masked.
                let masker = host.frame.context().masker.for_tck();
                answered.map(served).map_err(|failure| Failure::new(failure.origin, masker.text(&failure.message)))
            })
        })
    }

    fn count_reply(&self) {
        let (frame, context) = (&self.frame, self.frame.context());
        let gathered = std::mem::take(&mut *frame.gathered.lock());
        let findings = gathered.finish(frame.step(), false, frame.naming(), &frame.about.label);
        context.tally.count_reply(&context.program.plan, &frame.about, findings);
    }

    pub(super) async fn await_call(&self, expected: ExpectedCall) -> Result<Arrival, Failure> {
        self.refuse_if_stopping()?;
        let ExpectedCall { method, path, timeout, offer, action } = expected;
        let (frame, mocks) = (&self.frame, self.mocks()?);
        let mut wait = mocks.wait(&method, &path, timeout.as_secs_f64())?;
        let listener = Endpoint {
            url: mocks.find(&method, &path).map(|address| address.url).unwrap_or_default(),
            method,
            path,
            via: if offer.is_some() { Via::Dataplane } else { Via::Direct },
            offer: offer.map(Arc::new),
            action: action.map(Arc::new),
        };
        let mut left = timeout;
        let arrival = loop {
            frame.record(Activity::Waiting { listener: listener.clone(), timeout_s: left.as_secs_f64() });
            tokio::select! {
                biased;
                arrival = wait.arrival() => break arrival?,
                () = self.paused() => {}
            }
            left = wait.remaining();
            let (remaining_s, waited_ms) = (left.as_secs_f64(), wait.waited().as_millis() as u64);
            frame.record(Activity::Suspended { listener: listener.clone(), remaining_s, waited_ms });
            frame.lane.hold_while_paused().await;
        };
        let waited_ms = wait.waited().as_millis() as u64;
        let (received, refusal) = (Box::new(recorded(&arrival)), wait.refusal(&arrival));
        // This comes first, so that the record masks the secrets that the call brings.
        let call = self.visible(arrival.call);
        frame.record(Activity::Received { listener, call: received, waited_ms });
        refusal.map_or(Ok(Arrival { call, waited_ms }), |refusal| Err(self.scrubbed_failure(refusal)))
    }

    pub(super) fn logged_calls(&self, method: &str, path: &str) -> Result<Vec<LoggedCall>, Failure> {
        let visible =
            |logged: mocks::LoggedCall| LoggedCall { call: self.visible(logged.call), refused: logged.refused };
        Ok(self.mocks()?.calls(method, path)?.into_iter().map(visible).collect())
    }

    /// A call as this guest may see it. The masker learns its secrets, which the guest may pass on anywhere.
    fn visible(&self, call: mocks::InboundCall) -> InboundCall {
        let masker = &self.frame.context().masker;
        call.headers.iter().for_each(|(name, value)| masker.learn_header(name, value));
        call.query.iter().for_each(|(name, value)| masker.learn(&json!({name: value})));
        masker.learn(&call.body);
        let header = |(name, value)| (name, self.scrubbed_text(value));
        let parameter = |(name, value)| (self.scrubbed_text(name), self.scrubbed_text(value));
        InboundCall {
            method: call.method,
            path: call.path,
            headers: call.headers.into_iter().map(header).collect(),
            query: call.query.into_iter().map(parameter).collect(),
            body: self.scrubbed(&call.body).into_owned(),
        }
    }
}

fn served(reply: MockReply) -> mocks::MockReply {
    mocks::MockReply { status: reply.status, headers: reply.headers, body: reply.body }
}

fn guest_address(address: mocks::Address) -> MockAddress {
    MockAddress { base_url: address.base_url, url: address.url, key_header: address.key_header, key: address.key }
}

fn recorded(arrival: &mocks::Arrival) -> events::InboundCall {
    let call = &arrival.call;
    events::InboundCall {
        method: call.method.clone(),
        path: call.path.clone(),
        headers: pairs_as_fields(&call.headers),
        query_params: pairs_as_fields(&call.query),
        body: (!call.body.is_null()).then(|| Arc::clone(&call.body)),
        received_at: Timestamp::try_from(arrival.received_at).unwrap_or_default(),
        response: Some((arrival.response.status, Arc::new(arrival.response.body.clone()))),
        refused: arrival.refused.clone(),
    }
}
