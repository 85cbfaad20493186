//! Pausing and stopping a run from outside.

use std::sync::Arc;

use parking_lot::Mutex;
use testlab_contract::Failure;
use testlab_events::{Control, Event, Recorder, RunEnd};
pub(crate) use testlab_recording::Stop;
use tokio::sync::watch;

/// Steers a run from any thread, also before it starts. Clones steer the same run.
#[derive(Clone, Default)]
pub struct Controller {
    state: watch::Sender<State>,
    /// Locked across each change, so that its event is recorded before anything that it causes.
    recorder: Arc<Mutex<Option<Recorder>>>,
}

#[derive(Clone, Default)]
struct State {
    paused: bool,
    /// A pause is in the run's record.
    has_reported_a_pause: bool,
    stop: Option<Stop>,
}

impl Controller {
    /// Holds the run before its next setup or execution step, or at once in a wait or a choice.
    /// False if it is already paused or stopping.
    pub fn pause(&self) -> bool {
        self.change(Control::Paused, |state| (!state.paused).then(|| state.paused = true))
    }

    /// False unless the run is paused.
    pub fn resume(&self) -> bool {
        self.change(Control::Resumed, |state| state.paused.then(|| state.paused = false))
    }

    /// Ends the step under way, runs its test's teardown and skips the later tests. False if it is already stopping.
    pub fn cancel(&self) -> bool {
        self.stop(Stop::Cancelled)
    }

    /// Whether the run was stopped by `limits.run_s`.
    pub fn ran_out_of_time(&self) -> bool {
        matches!(self.reason_to_stop(), Some(Stop::OutOfTime(_)))
    }

    pub(crate) fn stop(&self, stop: Stop) -> bool {
        self.change(Control::Cancelling, |state| {
            (state.paused, state.stop) = (false, Some(stop));
            Some(())
        })
    }

    fn change(&self, control: Control, apply: impl FnOnce(&mut State) -> Option<()>) -> bool {
        let recorder = self.recorder.lock();
        let mut state = self.state.borrow().clone();
        if state.stop.is_some() || apply(&mut state).is_none() {
            return false;
        }
        let is_fault = matches!(state.stop, Some(Stop::OutOfTime(_) | Stop::Unrecorded(_)));
        if let Some(recorder) = recorder.as_ref().filter(|_| !is_fault) {
            state.has_reported_a_pause |= control == Control::Paused;
            recorder.emit(Event::Control(control));
        }
        self.state.send_replace(state);
        true
    }

    /// Attaches the recorder and emits `first` under one lock, so that a pause or cancel made in response to `first` is
    /// recorded too.
    pub(crate) fn start_reporting(&self, recorder: &Recorder, first: Event) {
        self.recorder.lock().insert(recorder.clone()).emit(first);
    }

    pub(crate) fn stop_reporting(&self) {
        *self.recorder.lock() = None;
    }

    pub(crate) fn is_paused(&self) -> bool {
        self.state.borrow().paused
    }

    pub(crate) fn has_reported_a_pause(&self) -> bool {
        self.state.borrow().has_reported_a_pause
    }

    pub(crate) fn reason_to_stop(&self) -> Option<Stop> {
        self.state.borrow().stop.clone()
    }

    pub(crate) async fn until_paused_is(&self, paused: bool) {
        // The sender lives in `self`, so the wait cannot fail.
        let _ = self.state.subscribe().wait_for(|state| state.paused == paused).await;
    }

    /// Does `work` until the run is stopped.
    pub(crate) async fn unless_stopped(&self, work: impl Future) {
        tokio::select! {
            biased;
            _ = self.stopped() => {}
            _ = work => {}
        }
    }

    pub(crate) async fn stopped(&self) -> Stop {
        let _ = self.state.subscribe().wait_for(|state| state.stop.is_some()).await;
        self.reason_to_stop().unwrap_or(Stop::Cancelled)
    }
}

/// The failure of a step that `stop` interrupts.
pub(crate) fn interruption(stop: Stop) -> Failure {
    match stop {
        Stop::Cancelled => cancelled("the run was cancelled during this step"),
        Stop::OutOfTime(failure) => failure,
        Stop::Unrecorded(reason) => Failure::infrastructure(reason),
    }
}

pub(crate) fn run_end(stop: Stop) -> RunEnd {
    match stop {
        Stop::Cancelled => RunEnd::Cancelled,
        fault => RunEnd::Aborted(interruption(fault).message),
    }
}

pub(crate) fn cancelled(reason: impl Into<String>) -> Failure {
    Failure::infrastructure(reason).with_code("STEP_CANCELLED")
}
