//! What a pause does to a lane: it withdraws what the steps offered, and stops the clocks.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use testlab_contract::Failure;
use testlab_events::{Changes, Control, Event};
use testlab_recording::Strand;
use tokio::sync::watch;

use crate::host::StepHost;
use crate::lane::Lane;

#[derive(Default)]
pub(crate) struct Hold {
    /// The latest invocation of each component that has something to withdraw, by its position in the catalog.
    pub offering: Mutex<BTreeMap<usize, Arc<StepHost>>>,
    is_held: watch::Sender<bool>,
}

impl Lane {
    /// Returns once the run is not paused and all that a pause withdrew is back.
    pub async fn hold_while_paused(self: &Arc<Self>, strand: &Strand) {
        strand.step_on().await;
        let chance = strand.chance_to_hold();
        while let Some(own) = strand.recorded_hold(chance) {
            self.context.controller().unless_stopped(Arc::clone(self).hold(own)).await;
        }
        strand.step_on().await;
        while !strand.is_replaying() && (self.context.controller().is_paused() || *self.hold.is_held.borrow()) {
            if !self.hold.is_held.send_replace(true) {
                // A task of its own, so that what it withdraws is restored even if the waiting step is dropped.
                tokio::spawn(Arc::clone(self).hold(strand.branch_to_hold(chance)));
            }
            self.until_held_is(false).await;
        }
        strand.step_on().await;
    }

    async fn hold(self: Arc<Self>, strand: Strand) {
        let offering: Vec<_> = self.hold.offering.lock().values().map(|host| host.for_pausing(&strand)).collect();
        let (mut withdrawn, mut restored) = (Changes::default(), Changes::default());
        self.mocks.iter().for_each(|mocks| mocks.set_held(true));
        for host in &offering {
            let changes = host.invoke(|invocation| host.component().pause(invocation)).await;
            add_changes(&mut withdrawn, host, changes);
        }
        self.context.recorder.emit(Event::Control(Control::Held(withdrawn)));

        self.context.controller().until_paused_is(false).await;
        for host in &offering {
            let changes = host.invoke(|invocation| host.component().resume(invocation)).await;
            add_changes(&mut restored, host, changes);
        }
        self.mocks.iter().for_each(|mocks| mocks.set_held(false));
        self.context.recorder.emit(Event::Control(Control::Restored(restored)));
        self.hold.is_held.send_replace(false);
    }

    pub async fn until_held_is(&self, held: bool) {
        // The sender lives in `self`, so the wait cannot fail.
        let _ = self.hold.is_held.subscribe().wait_for(|now| *now == held).await;
    }

    /// Sleeps on a clock that stops while the lane is held.
    pub async fn sleep(&self, mut left: Duration) {
        loop {
            self.until_held_is(false).await;
            let started = Instant::now();
            tokio::select! {
                () = tokio::time::sleep(left) => return,
                () = self.until_held_is(true) => left = left.saturating_sub(started.elapsed()),
            }
        }
    }
}

fn add_changes(all: &mut Changes, host: &StepHost, changes: Result<testlab_sandbox::Changes, Failure>) {
    match changes {
        Ok(changes) => {
            all.done.extend(changes.done);
            all.failed.extend(changes.failed);
        }
        Err(failure) => _ = all.failed.insert(host.guest.about.name.clone(), failure.message),
    }
}
