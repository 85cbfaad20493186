//! The steps that have started and not finished.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use jiff::Timestamp;
use serde_json::Value;

use super::Draft;
use super::checkpoints::is_under;
use crate::{Activity, Doubt, Exchange, KEPT_EXCHANGES, Location, StepRef};

pub struct OpenStep {
    pub step: Arc<StepRef>,
    pub started_at: Timestamp,
    /// Not masked.
    pub inputs: Option<Arc<Value>>,
    pub attempt: u32,
    pub pauses: u32,
    /// Not masked.
    pub doubts: Vec<Doubt>,
    pub failed_at: Option<Location>,
    pub left_incomplete: Vec<String>,
    /// A wait or a choice is open.
    asking: bool,
    /// Drafts that are not masked yet, because the step's secrets are not known.
    pub held: Vec<Draft>,
    /// Masked calls, each with whether the step made it itself.
    calls: VecDeque<(bool, Arc<Exchange>)>,
}

impl OpenStep {
    pub fn follow(&mut self, activity: &Activity) {
        match activity {
            Activity::Waiting { .. } | Activity::Selecting { .. } => self.asking = true,
            Activity::Received { .. } | Activity::Selected { .. } => self.asking = false,
            _ => {}
        }
    }

    /// The call with this `index`, or the last if there is no `index`. Calls of nested steps are ignored.
    pub fn call(&self, index: Option<u32>) -> Option<Arc<Exchange>> {
        let wanted = |(own, call): &&(bool, Arc<Exchange>)| *own && index.is_none_or(|index| call.index == index);
        self.calls.iter().rfind(wanted).map(|(_, call)| Arc::clone(call))
    }

    pub fn exchanges(&self) -> Vec<Arc<Exchange>> {
        self.calls.iter().map(|(_, call)| Arc::clone(call)).collect()
    }

    fn is(&self, step: &StepRef) -> bool {
        self.step.test.index == step.test.index && self.step.position == step.position
    }
}

#[derive(Default)]
pub struct OpenSteps {
    /// A parent comes before its nested steps.
    open: Vec<OpenStep>,
    /// How often each nested step has started, by test and position.
    attempts: HashMap<(usize, String), u32>,
}

impl OpenSteps {
    pub fn start(&mut self, step: &Arc<StepRef>, inputs: Option<Arc<Value>>, started_at: Timestamp) {
        let attempt = step.parent.as_ref().map_or(1, |_| {
            let count = self.attempts.entry((step.test.index, step.position.clone())).or_default();
            *count = count.saturating_add(1);
            *count
        });
        let (step, (pauses, doubts, failed_at, left_incomplete, asking, held, calls)) =
            (Arc::clone(step), Default::default());
        self.open.push(OpenStep {
            step,
            started_at,
            inputs,
            attempt,
            pauses,
            doubts,
            failed_at,
            left_incomplete,
            asking,
            held,
            calls,
        });
    }

    pub fn get(&mut self, step: &StepRef) -> Option<&mut OpenStep> {
        self.open.iter_mut().rfind(|open| open.is(step))
    }

    pub fn remove(&mut self, step: &StepRef) -> Option<OpenStep> {
        self.open.iter().rposition(|open| open.is(step)).map(|index| self.open.remove(index))
    }

    /// The outermost open step, `step` included, whose secrets must be known before `step`'s activity is recorded.
    pub fn holder(&mut self, step: &StepRef) -> Option<&mut OpenStep> {
        let holds = |open: &&mut OpenStep| open.step.reveals_secrets_late && step.lineage().any(|outer| open.is(outer));
        self.open.iter_mut().find(holds)
    }

    /// Adds a masked call to the top-level step in which `step` made it.
    pub fn note_call(&mut self, step: &StepRef, call: &Arc<Exchange>) {
        let Some(open) = step.lineage().last().and_then(|root| self.get(root)) else { return };
        if open.calls.len() == KEPT_EXCHANGES {
            open.calls.pop_front();
        }
        open.calls.push_back((step.parent.is_none(), Arc::clone(call)));
    }

    pub fn count_pause(&mut self) {
        self.open.iter_mut().filter(|open| open.asking).for_each(|open| open.pauses = open.pauses.saturating_add(1));
    }

    /// The innermost open step inside `step`.
    pub fn last_under(&self, step: &StepRef) -> Option<Arc<StepRef>> {
        self.last(|open| open.test.index == step.test.index && is_under(&open.position, &step.position))
    }

    pub fn last(&self, wanted: impl Fn(&StepRef) -> bool) -> Option<Arc<StepRef>> {
        self.open.iter().rfind(|open| wanted(&open.step)).map(|open| Arc::clone(&open.step))
    }
}
