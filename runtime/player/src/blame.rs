//! Says whose fault a failure is, where the step cannot know: a missing return, or a wrong binding.

use std::collections::HashMap;

use serde_json::json;
use testlab_compiler::plan::{Step, Test};
use testlab_contract::{Failure, Origin, Phase, code};
use testlab_events::{StepOutcome, Verdict, WRONG_SETTING};
use testlab_language::{Outcome, ResolveError, Store, step_of};
use testlab_network::Misbinding;

#[derive(Clone, Default)]
pub(crate) struct History {
    ends: HashMap<(Phase, String), End>,
    /// The top-level step at which setup or execution stopped, and whose fault that was.
    stop: Option<((Phase, usize), Origin)>,
}

#[derive(Clone, Copy)]
pub(crate) enum End {
    Passed,
    Skipped,
    Failed(Origin),
}

impl History {
    pub fn note_end(&mut self, phase: Phase, id: &str, end: End) {
        self.ends.insert((phase, id.to_owned()), end);
    }

    pub fn note_stop(&mut self, phase: Phase, index: usize, origin: Origin) {
        self.stop = Some(((phase, index), origin));
    }

    pub fn outcome(&self, phase: Phase, id: &str) -> Option<Outcome> {
        self.ends.get(&(phase, id.to_owned())).map(|end| match end {
            End::Passed => Outcome::Success,
            End::Skipped => Outcome::Skipped,
            End::Failed(_) => Outcome::Failure,
        })
    }

    /// A return that is missing because its step failed, or was never reached, is the fault of whoever caused that.
    pub fn blame(&self, error: ResolveError, test: &Test, store: &Store) -> Failure {
        let ResolveError::Missing { name, written } = &error else { return error.into() };
        let silent_step = step_of(name).filter(|(phase, id)| !store.has_published(*phase, id));
        let Some((phase, id)) = silent_step else { return error.into() };
        let (origin, cause) = match (self.ends.get(&(phase, id.to_owned())), self.stop) {
            (Some(End::Failed(origin)), _) => (*origin, "failed"),
            (None, Some((stop, origin))) if was_cut_off(test, phase, id, stop) => (origin, "was never reached"),
            _ => return error.into(),
        };
        Failure::new(origin, format!("`{written}` has no value, because the step `{id}` {cause}"))
    }
}

/// Puts a failed step down to the binding that its last call showed to be wrong.
pub(crate) fn blame_binding(outcome: &mut StepOutcome, Misbinding { message, refused_key, .. }: Misbinding) {
    if outcome.verdict() != Verdict::Failed {
        return;
    }
    let failure = outcome.failure.get_or_insert_with(|| Failure::infrastructure(&message));
    match failure.code.as_str() {
        // TCKs written for Tractus-X TestLab expect these two origins of a refused key.
        code::STEP_FAILED | code::ENGINE_FAULT if refused_key.is_some() => {}
        code::STEP_FAILED | code::CONNECTOR_ERROR => {
            (failure.origin, failure.code) = (Origin::Infrastructure, code::INFRASTRUCTURE_ERROR.to_owned());
        }
        code::TRANSPORT_FAILED | code::INFRASTRUCTURE_ERROR => {}
        _ => return,
    }
    if let Some(setting) = refused_key {
        failure.context = Some(Box::new(json!({WRONG_SETTING: setting})));
    }
    if !failure.message.contains("`testlab doctor`") {
        failure.message = format!("{}; {message}", failure.message);
    }
}

fn was_cut_off(test: &Test, phase: Phase, id: &str, stop: (Phase, usize)) -> bool {
    let is_left_out = |(index, step): (usize, &Step)| (phase, index) >= stop && holds_id(step, id);
    phase != Phase::Teardown && test.phase(phase).iter().enumerate().any(is_left_out)
}

fn holds_id(step: &Step, id: &str) -> bool {
    step.id.as_deref() == Some(id) || step.nested.iter().flat_map(|list| &list.steps).any(|step| holds_id(step, id))
}
