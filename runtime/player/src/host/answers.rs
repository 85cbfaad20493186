//! The calls to mocks whose replies guests compute.

use std::sync::Arc;

use serde_json::json;
use testlab_contract::Failure;
use testlab_mocks as mocks;
use testlab_recording::{Call, Execution, Strand};

use super::mocks::{as_recorded, served};
use super::{Purpose, StepHost};
use crate::calls::{headers_as_object, pairs_as_fields};
use crate::frame::Frame;
use crate::invoke::BoundStep;

/// The guest that registered a mock, and the tag by which it knows it.
pub(crate) struct Responder {
    frame: Arc<Frame>,
    bound: Arc<BoundStep>,
    layer: usize,
    tag: String,
}

impl StepHost {
    pub(super) fn answerer(&self, route: String, tag: String) -> mocks::Answer {
        let responder =
            Responder { frame: Arc::clone(&self.frame), bound: Arc::clone(&self.bound), layer: self.layer, tag };
        let responder = Arc::new(responder);
        if self.strand.is_replaying() {
            self.frame.lane.responders.lock().insert(route.clone(), Arc::clone(&responder));
        }
        Arc::new(move |call| {
            let (responder, call) = (Arc::clone(&responder), as_recorded(call));
            let strand = responder.frame.lane.strand().branch_to_answer(&route, &call);
            Box::pin(async move { responder.answer(strand, call).await })
        })
    }
}

impl Responder {
    pub async fn answer(&self, strand: Strand, call: Call) -> Result<mocks::MockReply, Failure> {
        let request = json!({
            "method": call.method,
            "path": call.path,
            "headers": headers_as_object(&call.headers),
            "query": pairs_as_fields(&call.query),
            "body": call.body.0,
        });
        let frame = self.frame.answering(request, strand.clone());
        let host = StepHost::build(frame, Arc::clone(&self.bound), self.layer, Purpose::Answering, &strand);
        let compute = async {
            let call = host.visible(call);
            let answered = host.invoke(|invocation| host.component().answer(invocation, &self.tag, call)).await;
            strand.step_on().await;
            count_reply(&host.frame);
            answered
        };
        let execution = strand.begin();
        let mut unfinished = Unfinished(Some(&execution));
        let answered = execution.of(compute).await;
        unfinished.0 = None;
        // The failure's message is sent to the mock's caller, so it must be masked.
        let masker = host.frame.context().masker.for_tck();
        answered.map(served).map_err(|failure| Failure::new(failure.origin, masker.text(&failure.message)))
    }
}

fn count_reply(frame: &Frame) {
    let (context, gathered) = (frame.context(), std::mem::take(&mut *frame.gathered.lock()));
    let findings = gathered.finish(frame.step(), false, frame.naming(), &frame.about.label);
    context.tally.count_reply(&context.program.plan, &frame.about, findings);
}

/// The mock server drops an answer that takes too long, or outlasts the run.
struct Unfinished<'a>(Option<&'a Execution>);

impl Drop for Unfinished<'_> {
    fn drop(&mut self) {
        self.0.iter().for_each(|execution| execution.was_cut(&Failure::sut("the reply was not computed in time")));
    }
}
