//! Ends that come from outside: a timeout, a limit on time, a cancelled run.
//!
//! No time passes in a replay, so such an end is placed by *beats*. A strand counts one for each thing that it does
//! which leaves a mark. A replay lets a step take as many beats as it had, and then ends it with the same failure.

use std::future::{pending, poll_fn};
use std::pin::pin;
use std::sync::atomic::Ordering;
use std::task::Poll;

use testlab_contract::Failure;

use crate::recording::Topic;
use crate::strand::{Counter, Taped};
use crate::{Fact, Stop, Strand};

#[derive(Default)]
pub(crate) struct Beats {
    pub count: u64,
    /// In a replay, the count at which the first of the open executions was cut.
    last: Option<u64>,
    /// How often the strand has asked whether the run is stopping.
    looks: u64,
    stop: Option<Stop>,
    /// The count at which the latest series of clock readings began, and its length.
    pub readings: (u64, u64),
    /// The latest readings of the wall clock and of the monotonic one.
    pub latest: [Option<u64>; 2],
}

/// One execution of a step, or one invocation of a guest.
#[derive(Clone)]
pub struct Execution {
    strand: Option<Taped>,
    occurrence: u32,
    first_beat: u64,
}

impl Strand {
    /// Counts a beat. False if the run never got this far, and so what is at hand must be left undone.
    pub fn beat(&self) -> bool {
        self.0.as_ref().is_none_or(Taped::beat)
    }

    /// Counts a beat. If the run never got this far, this waits to be cut.
    pub async fn step_on(&self) {
        if let Some(own) = &self.0 {
            own.step_on().await;
        }
    }

    pub fn begin(&self) -> Execution {
        let begun = |own: &Taped| (own.count(Counter::Executions), own.thread.beats.lock().count);
        let (occurrence, first_beat) = self.0.as_ref().map(begun).unwrap_or_default();
        Execution { strand: self.0.clone(), occurrence, first_beat }
    }

    /// Completes as `timeout` does, and never in a replay, which has the outcome on record.
    pub async fn countdown<T>(&self, timeout: impl Future<Output = T>) -> T {
        if self.is_replaying() { pending().await } else { timeout.await }
    }

    /// Why the run is stopping, if it is. `now` is what its controller says.
    pub fn stop(&self, now: Option<Stop>) -> Option<Stop> {
        let Some(own) = &self.0 else { return now };
        let mut beats = own.thread.beats.lock();
        let earlier_looks = beats.looks;
        beats.looks += 1;
        if beats.stop.is_none() {
            beats.stop = match own.cursor().map(|cursor| cursor.peek(Topic::Stop)) {
                Some(Some(Fact::Stop { looks, stop })) if looks <= earlier_looks => Some(stop),
                _ => now,
            };
            beats.stop.iter().for_each(|stop| own.write(|| Fact::Stop { looks: earlier_looks, stop: stop.clone() }));
        }
        beats.stop.clone()
    }

    /// Whether the run was ever paused. `now` is what its controller says.
    pub fn was_paused(&self, now: bool) -> bool {
        self.0.iter().filter(|_| now).for_each(|own| own.write(|| Fact::Paused));
        now || self.0.as_ref().and_then(Taped::cursor).is_some_and(|cursor| cursor.peek(Topic::Paused).is_some())
    }
}

impl Taped {
    pub fn beat(&self) -> bool {
        let mut beats = self.thread.beats.lock();
        let goes_on = beats.last.is_none_or(|last| beats.count < last);
        beats.count += u64::from(goes_on);
        self.cursor().map(|cursor| cursor.replay.beats.fetch_add(1, Ordering::Relaxed));
        goes_on
    }

    pub async fn step_on(&self) {
        if !self.beat() {
            pending::<()>().await;
        }
    }

    /// Whether the step's latest beat was its last.
    pub fn is_spent(&self) -> bool {
        let beats = self.thread.beats.lock();
        beats.last.is_some_and(|last| beats.count >= last)
    }
}

impl Execution {
    /// Notes that it was ended from outside. Dropping its work must count no beat.
    pub fn was_cut(&self, failure: &Failure) {
        let Some(own) = &self.strand else { return };
        let beats = own.thread.beats.lock().count - self.first_beat;
        own.write(|| Fact::Cut { occurrence: self.occurrence, beats, failure: failure.clone() });
    }

    /// Does `work`. A replay cuts it where the run did.
    pub async fn of<T>(&self, work: impl Future<Output = Result<T, Failure>>) -> Result<T, Failure> {
        let cursor = self.strand.as_ref().and_then(|own| Some((own, own.cursor()?)));
        let cut = cursor.and_then(|(own, cursor)| cursor.take(Topic::Cut(&own.step, self.occurrence)));
        let (Some((own, cursor)), Some((position, Fact::Cut { beats, failure, .. }))) = (cursor, cut) else {
            return work.await;
        };
        let last = self.first_beat.saturating_add(beats);
        let has_had_its_beats = || own.thread.beats.lock().count >= last;
        let result = {
            let (_limit, mut work) = (Limit::set(own, last), pin!(work));
            // Work that may not go on is pending, and a guest that only computes is so at each of its yields.
            let progress = poll_fn(|task| match work.as_mut().poll(task) {
                _ if has_had_its_beats() => Poll::Ready(None),
                progress => progress.map(Some),
            });
            progress.await
        };
        match result {
            Some(result) => result,
            None => {
                cursor.answer_calls_before(position).await;
                Err(failure)
            }
        }
    }
}

/// Bounds a strand's beats while it lives.
struct Limit<'a> {
    strand: &'a Taped,
    outer: Option<u64>,
}

impl<'a> Limit<'a> {
    fn set(strand: &'a Taped, last: u64) -> Self {
        let mut beats = strand.thread.beats.lock();
        let outer = beats.last;
        beats.last = Some(outer.map_or(last, |outer| outer.min(last)));
        Self { strand, outer }
    }
}

impl Drop for Limit<'_> {
    fn drop(&mut self) {
        self.strand.thread.beats.lock().last = self.outer;
    }
}
