//! Runs a step's wrappers, from the outside in, and then the step itself.

use std::sync::Arc;

use futures::future::BoxFuture;
use serde_json::Value;
use testlab_compiler::plan::Action;
use testlab_contract::{Failure, Origin, code};
use testlab_language::{conforms, join_faults};
use testlab_sandbox::{Outcome, Output};

use crate::calls::{Call, body_of};
use crate::frame::Frame;
use crate::host::StepHost;
use crate::off_runtime::off_runtime_if;
use crate::parameters::Parameters;

/// A step whose parameters are bound.
pub(crate) struct BoundStep {
    pub action: Arc<Action>,
    pub parameters: Parameters,
}

/// What a step gave back, before its checks.
#[derive(Clone)]
pub(crate) struct ActionResult {
    pub output: Arc<Value>,
    /// The call that its checks see.
    pub call: Option<Arc<Call>>,
    pub status: Option<u16>,
}

/// Runs the wrapper at `layer` or, past the last one, the step.
pub(crate) fn run_layer(
    frame: Arc<Frame>,
    bound: Arc<BoundStep>,
    layer: usize,
) -> BoxFuture<'static, Result<ActionResult, Failure>> {
    Box::pin(async move {
        let limit = frame.context().settings.limits.nesting;
        if frame.depth + layer as u64 >= limit {
            let message = format!("steps and wrappers are nested more than {limit} deep, the setting `limits.nesting`");
            return Err(Failure::authoring(message).with_code(code::LIMIT_EXCEEDED));
        }
        let host = StepHost::new(frame, bound, layer);
        let result = match host.bound.parameters.wrappers.get(layer) {
            Some(parameters) => run_wrapper(&host, parameters).await,
            None => run_step(&host).await,
        };
        result.map_err(|failure| match failure.code.as_str() {
            code::TRANSPORT_FAILED => failure.with_code(code::STEP_FAILED),
            _ => failure,
        })
    })
}

async fn run_wrapper(host: &Arc<StepHost>, parameters: &Value) -> Result<ActionResult, Failure> {
    let step = &host.bound.action.contract().id;
    let parameters = host.scrubbed(parameters);
    host.invoke(|invocation| host.component().around(invocation, step, &parameters)).await?;
    host.take_last_proceed().unwrap_or_else(|| Err(fault(host, "returned without running the step that it wraps")))
}

async fn run_step(host: &Arc<StepHost>) -> Result<ActionResult, Failure> {
    let (frame, contract) = (&host.frame, host.bound.action.contract());
    if contract.pausable {
        frame.lane.hold.offering.lock().insert(host.guest.extension.entry.index, Arc::clone(host));
    }
    let earlier_calls = frame.calls.lock().count();
    let parameters = host.scrubbed(&host.bound.parameters.step);
    let Outcome { output, call, status } =
        host.invoke(|invocation| host.component().run(invocation, &contract.id, &parameters)).await?;

    let call = {
        // A step may name only a call of this invocation, not one made by a wrapper or an earlier attempt.
        let calls = frame.calls.lock();
        let own = |number: u32| calls.get(number).filter(|_| number > earlier_calls);
        match call {
            Some(number) => Some(own(number).ok_or_else(|| fault(host, "named a call whose reply the host lacks"))?),
            None => own(calls.count()),
        }
    };
    let output = match (output, &call) {
        (Output::Value(value), _) => Arc::new(value),
        (Output::ReplyBody, Some(call)) => body_of(&call.reply, frame.check_mode()),
        (Output::ReplyBody, None) => return Err(fault(host, "gave the reply's body as its output, but got no reply")),
    };
    let (judged, value) = (Arc::clone(host), Arc::clone(&output));
    let fit = move || {
        let broken = |faults| fault(&judged, &format!("gave an output that breaks its contract: {faults}"));
        conforms(&judged.bound.action.contract().output, &value).map_err(|faults| broken(join_faults(&faults)))
    };
    // A stranger's contract may hold any pattern.
    off_runtime_if(!host.guest.is_built_in(), fit).await?;
    Ok(ActionResult { output, call, status })
}

fn fault(host: &StepHost, what: &str) -> Failure {
    let origin = if host.guest.is_built_in() { Origin::Engine } else { Origin::Authoring };
    let message = format!("the component {} {what}", host.component().file());
    Failure::new(origin, message).with_code(code::COMPONENT_FAULT)
}
