//! The state of each checkpoint, as it follows from the events.

use std::collections::HashMap;
use std::ops::Range;

use jiff::Timestamp;

use crate::CheckpointState::{self, Ahead, Cleared, Failed, NotReached, Now, Skipped, TimedOut};
use crate::{Activity, CheckpointStatus, CheckpointTag, CheckpointUpdate, RunInfo, Span, StepRef, Verdict};

#[derive(Default)]
pub struct Checkpoints {
    plan: Vec<Slot>,
    /// Each test's part of the plan.
    tests: HashMap<usize, Range<usize>>,
    /// The run was asked to stop, so a wait that ends unanswered has not timed out.
    pub cancelling: bool,
    updates: Vec<CheckpointUpdate>,
}

struct Slot {
    status: CheckpointStatus,
    revision: u32,
    /// The checkpoint has entered `Now` since its step last started.
    asked: bool,
}

impl Checkpoints {
    pub fn plan(run: &RunInfo) -> Self {
        let mut this = Self::default();
        let (skipped, running): (Vec<_>, Vec<_>) = run.tests.iter().partition(|test| test.skipped);
        for test in running.into_iter().chain(skipped).filter(|test| !test.checkpoints.is_empty()) {
            let first = this.plan.len();
            this.plan.extend(test.checkpoints.iter().map(|entry| Slot {
                status: CheckpointStatus {
                    entry: entry.clone(),
                    state: if test.skipped { Skipped } else { Ahead },
                    attempts: 0,
                    asked_at: None,
                    answered_at: None,
                    response_s: None,
                },
                revision: 0,
                asked: false,
            }));
            this.tests.insert(test.index, first..this.plan.len());
        }
        this
    }

    pub fn statuses(&self) -> Vec<CheckpointStatus> {
        self.plan.iter().map(|slot| slot.status.clone()).collect()
    }

    /// The changes since the last call.
    pub fn take_updates(&mut self) -> Vec<CheckpointUpdate> {
        std::mem::take(&mut self.updates)
    }

    pub fn tag(&self, step: &StepRef) -> Option<CheckpointTag> {
        let index = self.find(step)?;
        let Slot { status, asked, .. } = &self.plan[index];
        let attempt = status.attempts.saturating_add(u32::from(!asked));
        Some(CheckpointTag { index, attempt, direction: status.entry.direction })
    }

    pub fn step_started(&mut self, step: &StepRef, time: Timestamp) {
        self.skip_other_branches(step, time);
        let Some(index) = self.find(step) else { return };
        self.plan[index].asked = false;
        if !self.plan[index].status.entry.by_contract {
            self.change(index, Now, step.parent.is_none().then_some("step_started"), time);
        }
    }

    pub fn activity(&mut self, step: &StepRef, activity: &Activity, time: Timestamp) {
        let (state, cause) = match activity {
            Activity::Waiting { .. } => (Now, "step_waiting"),
            Activity::Selecting { .. } => (Now, "step_selecting"),
            Activity::Received { call, .. } if call.refused.is_some() => (Failed, "step_received"),
            Activity::Received { .. } => (Cleared, "step_received"),
            Activity::Selected { .. } => (Cleared, "step_selected"),
            _ => return,
        };
        if let Some(index) = self.find(step).filter(|index| self.plan[*index].status.entry.by_contract) {
            self.change(index, state, Some(cause), time);
        }
    }

    pub fn step_finished(&mut self, step: &StepRef, verdict: Verdict, time: Timestamp) {
        let cause = step.parent.is_none().then_some(match verdict {
            Verdict::Passed => "step_completed",
            Verdict::Skipped => "step_skipped",
            Verdict::Failed | Verdict::Cancelled => "step_failed",
        });
        if let Some(index) = self.find(step) {
            let state = self.state_after(&self.plan[index], verdict);
            self.change(index, state, cause, time);
        }
        if verdict != Verdict::Failed {
            for index in self.ahead_under(step, |_| true) {
                self.change(index, Skipped, cause, time);
            }
        }
    }

    pub fn test_finished(&mut self, test: usize, verdict: Verdict, time: Timestamp) {
        let state = if verdict == Verdict::Passed { Skipped } else { NotReached };
        self.close(self.of_test(test), state, Some("test_completed"), time);
    }

    pub fn run_finished(&mut self, time: Timestamp) {
        self.close(0..self.plan.len(), NotReached, None, time);
    }

    fn state_after(&self, slot: &Slot, verdict: Verdict) -> CheckpointState {
        let (failed, state) = (verdict == Verdict::Failed, slot.status.state);
        match (slot.asked, state) {
            // Keep the state that an earlier round of a loop reached.
            (false, _) if state != Ahead => state,
            (false, _) if failed => NotReached,
            (false, _) => Skipped,
            (true, Now) if failed && self.cancelling => NotReached,
            (true, Now) if slot.status.entry.by_contract => TimedOut,
            (true, Now | Cleared) if failed => Failed,
            (true, Now) => Cleared,
            (true, _) => state,
        }
    }

    /// The start of a nested step shows which of its parent's branches was taken.
    fn skip_other_branches(&mut self, step: &StepRef, time: Timestamp) {
        let (Some(parent), Some((list, _))) = (&step.parent, step.position.rsplit_once('/')) else { return };
        let elsewhere = |status: &CheckpointStatus| status.entry.conditional && !is_under(&status.entry.position, list);
        for index in self.ahead_under(parent, elsewhere) {
            self.change(index, Skipped, None, time);
        }
    }

    fn ahead_under(&self, step: &StepRef, wanted: impl Fn(&CheckpointStatus) -> bool) -> Vec<usize> {
        let matches = |status: &CheckpointStatus| {
            status.state == Ahead && is_under(&status.entry.position, &step.position) && wanted(status)
        };
        self.of_test(step.test.index).filter(|index| matches(&self.plan[*index].status)).collect()
    }

    fn close(&mut self, part: Range<usize>, unused: CheckpointState, cause: Option<&'static str>, time: Timestamp) {
        for index in part {
            match self.plan[index].status.state {
                Ahead => self.change(index, unused, cause, time),
                Now => self.change(index, NotReached, cause, time),
                _ => {}
            }
        }
    }

    fn change(&mut self, index: usize, state: CheckpointState, cause: Option<&'static str>, time: Timestamp) {
        let Slot { status, revision, asked } = &mut self.plan[index];
        if status.state == state {
            return;
        }
        if state == Now {
            *asked = true;
            status.attempts = status.attempts.saturating_add(1);
            (status.asked_at, status.answered_at, status.response_s) = (Some(time), None, None);
        } else if status.state == Now && matches!(state, Cleared | Failed) {
            status.answered_at = Some(time);
            let waited = status.asked_at.map(|started_at| Span { started_at, finished_at: time });
            status.response_s = waited.map(|span| span.milliseconds().round() / 1e3);
        }
        status.state = state;
        *revision = revision.saturating_add(1);
        let checkpoint = status.clone();
        self.updates.push(CheckpointUpdate { index, revision: *revision, cause, cause_sequence: None, checkpoint });
    }

    fn of_test(&self, test: usize) -> Range<usize> {
        self.tests.get(&test).cloned().unwrap_or_default()
    }

    fn find(&self, step: &StepRef) -> Option<usize> {
        self.of_test(step.test.index).find(|index| self.plan[*index].status.entry.position == step.position)
    }
}

pub fn is_under(position: &str, ancestor: &str) -> bool {
    position.strip_prefix(ancestor).is_some_and(|rest| rest.starts_with('/'))
}
