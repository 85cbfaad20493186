//! The one slot in which a mock keeps a call for a wait.

use std::sync::Arc;
use std::time::SystemTime;

use parking_lot::Mutex;
use tokio::sync::Notify;

use crate::body::Room;
use crate::{InboundCall, MockReply};

/// A call, and what the mock made of it.
#[derive(Clone, Debug)]
pub struct Arrival {
    pub call: InboundCall,
    pub received_at: SystemTime,
    pub response: Arc<MockReply>,
    /// Why the call was turned away, if it was.
    pub refused: Option<String>,
    pub(crate) _room: Option<Arc<Room>>,
}

#[derive(Default)]
pub(crate) struct Listener {
    slot: Mutex<Slot>,
    filled: Notify,
}

#[derive(Default)]
struct Slot {
    kept: Option<Arrival>,
    /// The latest accepted call that came while an open wait had yet to collect `kept`.
    next: Option<Arrival>,
    open_waits: usize,
    has_waited: bool,
    /// The refused calls that ended no wait, and the reason of the last.
    unseen_refusals: Option<(u64, String)>,
}

impl Slot {
    fn count_refusal(&mut self, reason: &str) {
        let earlier = self.unseen_refusals.as_ref().map_or(0, |(count, _)| *count);
        self.unseen_refusals = Some((earlier + 1, reason.to_owned()));
    }
}

impl Listener {
    /// Counts a refusal without failing any wait, for one that is not the caller's fault.
    pub fn count_refusal(&self, reason: &str) {
        self.slot.lock().count_refusal(reason);
    }

    pub fn deliver(&self, arrival: Arrival) {
        let mut slot = self.slot.lock();
        let is_waiting = slot.open_waits > 0;
        match &arrival.refused {
            Some(reason) if !is_waiting || slot.kept.is_some() => slot.count_refusal(reason),
            _ if slot.kept.is_none() => slot.kept = Some(arrival),
            _ if is_waiting => slot.next = Some(arrival),
            _ if slot.has_waited => slot.kept = Some(arrival),
            _ => {}
        }
        self.filled.notify_waiters();
    }

    pub fn is_waiting(&self) -> bool {
        self.slot.lock().open_waits > 0
    }

    pub fn begin_wait(&self) {
        let mut slot = self.slot.lock();
        if !slot.has_waited {
            slot.unseen_refusals = None;
        }
        slot.open_waits += 1;
        slot.has_waited = true;
    }

    pub fn end_wait(&self) {
        let mut slot = self.slot.lock();
        slot.open_waits -= 1;
        // A refusal fails only the wait that was open when it came.
        let uncollected = slot.kept.take().filter(|arrival| arrival.refused.is_none());
        slot.kept = slot.next.take().or(uncollected);
    }

    /// Cancel-safe: a call leaves the slot only as this returns.
    pub async fn collect(&self) -> Arrival {
        loop {
            let filled = self.filled.notified();
            let kept = self.slot.lock().kept.take();
            match kept {
                Some(arrival) => return arrival,
                None => filled.await,
            }
        }
    }

    pub fn take_unseen_refusals(&self) -> Option<(u64, String)> {
        self.slot.lock().unseen_refusals.take()
    }

    /// A mock that is registered again starts afresh, so that a call meant for an earlier test cannot pass a later one.
    pub fn rearm(&self) {
        let mut slot = self.slot.lock();
        if slot.open_waits == 0 {
            *slot = Slot::default();
        }
    }
}
