//! Runs a step's wrappers, from the outside in, and then the step itself.

use std::sync::Arc;

use futures::future::BoxFuture;
use serde_json::Value;
use testlab_compiler::plan::Action;
use testlab_contract::{Failure, Origin, code};
use testlab_language::{conforms, join_faults};
use testlab_sandbox::{Outcome, Output};

use crate::calls::Call;
use crate::frame::Frame;
use crate::host::Guest;
use crate::parameters::Parameters;

/// A step whose parameters are bound.
pub(crate) struct Bound {
    pub action: Arc<Action>,
    pub parameters: Parameters,
}

/// What a step did.
#[derive(Clone)]
pub(crate) struct Acted {
    pub output: Arc<Value>,
    /// The call that its checks see.
    pub call: Option<Arc<Call>>,
    pub status: Option<u16>,
}

/// Runs the wrapper at `layer` or, past the last one, the step.
pub(crate) fn act(frame: Arc<Frame>, bound: Arc<Bound>, layer: usize) -> BoxFuture<'static, Result<Acted, Failure>> {
    Box::pin(async move {
        let limit = frame.context().settings.limits.nesting;
        if frame.depth + layer as u64 >= limit {
            let message = format!("steps and wrappers are nested more than {limit} deep, the setting `limits.nesting`");
            return Err(Failure::authoring(message).with_code(code::LIMIT_EXCEEDED));
        }
        let guest = Guest::new(frame, bound, layer);
        let acted = match guest.bound.parameters.wrappers.get(layer) {
            Some(parameters) => run_wrapper(&guest, parameters).await,
            None => run_step(&guest).await,
        };
        acted.map_err(|failure| match failure.code.as_str() {
            code::TRANSPORT_FAILED => failure.with_code(code::STEP_FAILED),
            _ => failure,
        })
    })
}

async fn run_wrapper(guest: &Arc<Guest>, parameters: &Value) -> Result<Acted, Failure> {
    let step = &guest.bound.action.contract().id;
    guest.component().around(guest.invocation(), step, &guest.scrubbed(parameters)).await?;
    guest.take_last_proceed().unwrap_or_else(|| Err(fault(guest, "returned without running the step that it wraps")))
}

async fn run_step(guest: &Arc<Guest>) -> Result<Acted, Failure> {
    let (frame, contract) = (&guest.frame, guest.bound.action.contract());
    if contract.pausable {
        frame.lane.note_offering(guest.participant.extension.entry.index, guest.for_pausing());
    }
    let earlier_calls = frame.calls.lock().count();
    let parameters = guest.scrubbed(&guest.bound.parameters.step);
    let Outcome { output, call, status } = guest.component().run(guest.invocation(), &contract.id, &parameters).await?;

    let call = {
        // Calls of a wrapper, or of an earlier attempt, are not this invocation's to present.
        let calls = frame.calls.lock();
        let own = |number: u32| calls.get(number).filter(|_| number > earlier_calls);
        match call {
            Some(number) => Some(own(number).ok_or_else(|| fault(guest, "named a call whose reply the host lacks"))?),
            None => own(calls.count()),
        }
    };
    let output = match (output, &call) {
        (Output::Value(value), _) => Arc::new(value),
        (Output::ReplyBody, Some(call)) => call.reply.decoded(),
        (Output::ReplyBody, None) => return Err(fault(guest, "gave the reply's body as its output, but got no reply")),
    };
    conforms(&contract.output, &output).map_err(|faults| {
        fault(guest, &format!("gave an output that breaks its contract: {}", join_faults(&faults)))
    })?;
    Ok(Acted { output, call, status })
}

fn fault(guest: &Guest, what: &str) -> Failure {
    let origin = if guest.participant.is_built_in() { Origin::Engine } else { Origin::Authoring };
    let message = format!("the component {} {what}", guest.component().file());
    Failure::new(origin, message).with_code(code::COMPONENT_FAULT)
}
