//! What tests that run one after another share: a store, mocks and the components' state.
//!
//! A run has one lane, and one more for each test that runs beside others.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use testlab_contract::{Failure, code};
use testlab_events::{Changes, Control, Event};
use testlab_language::Store;
use testlab_mocks::RunMocks;
use tokio::sync::watch;

use crate::host::StepHost;
use crate::run::Context;

pub(crate) struct Lane {
    pub context: Arc<Context>,
    pub store: Arc<Mutex<Store>>,
    pub mocks: Option<RunMocks>,
    /// Each component's state. Like `offering`, it is keyed by the component's position in the catalog.
    states: Mutex<HashMap<usize, State>>,
    /// The latest invocation of each component that has something to withdraw in a pause.
    offering: Mutex<BTreeMap<usize, Arc<StepHost>>>,
    held: watch::Sender<bool>,
    requests_under_way: AtomicUsize,
}

#[derive(Clone, Default)]
struct State {
    values: HashMap<String, String>,
    bytes: usize,
}

/// Counts a request as under way until it is dropped.
pub(crate) struct RequestUnderWay<'a>(&'a AtomicUsize);

impl Drop for RequestUnderWay<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Ordering::Relaxed);
    }
}

impl Lane {
    pub fn new(context: &Arc<Context>, store: Store, mocks: Option<RunMocks>) -> Arc<Self> {
        Arc::new(Self {
            context: Arc::clone(context),
            store: Arc::new(Mutex::new(store)),
            mocks,
            states: Mutex::default(),
            offering: Mutex::default(),
            held: watch::Sender::default(),
            requests_under_way: AtomicUsize::new(0),
        })
    }

    /// A lane that starts from this one's values and has mocks of its own.
    pub fn fork(&self, number: usize) -> Arc<Self> {
        let mocks = self.mocks.as_ref().map(|mocks| mocks.lane(number));
        let fork = Self::new(&self.context, self.store.lock().clone(), mocks);
        fork.states.lock().clone_from(&self.states.lock());
        fork
    }

    /// Drops the invocations that hold an `Arc` of the lane, so that the lane can be freed.
    pub fn close(&self) {
        self.offering.lock().clear();
        if let Some(mocks) = &self.mocks {
            mocks.close();
        }
    }

    pub fn state(&self, component: usize, key: &str) -> Option<String> {
        self.states.lock().get(&component)?.values.get(key).cloned()
    }

    pub fn set_state(&self, component: usize, key: String, value: Option<String>) -> Result<(), Failure> {
        const ENTRY_BYTES: usize = 64;
        let mut states = self.states.lock();
        let state = states.entry(component).or_default();
        let size = |value: Option<&String>| value.map_or(0, |value| ENTRY_BYTES + key.len() + value.len());
        let bytes = state.bytes - size(state.values.get(&key)) + size(value.as_ref());
        let limit = self.context.settings.limits.state_bytes;
        if bytes as u64 > limit {
            let message = format!("a component's state would pass {limit} bytes, the setting `limits.state_bytes`");
            return Err(Failure::authoring(message).with_code(code::LIMIT_EXCEEDED));
        }
        state.bytes = bytes;
        match value {
            Some(value) => state.values.insert(key, value),
            None => state.values.remove(&key),
        };
        Ok(())
    }

    pub fn begin_request(&self) -> RequestUnderWay<'_> {
        self.requests_under_way.fetch_add(1, Ordering::Relaxed);
        RequestUnderWay(&self.requests_under_way)
    }

    pub fn has_request_under_way(&self) -> bool {
        self.requests_under_way.load(Ordering::Relaxed) > 0
    }

    pub fn note_offering(&self, component: usize, host: Arc<StepHost>) {
        self.offering.lock().insert(component, host);
    }

    /// Returns once the run is not paused and all that a pause withdrew is back.
    pub async fn hold_while_paused(self: &Arc<Self>) {
        while self.context.controller().is_paused() || *self.held.borrow() {
            if !self.held.send_replace(true) {
                // A task of its own, so that what it withdraws is restored even if the waiting step is dropped.
                tokio::spawn(Arc::clone(self).hold());
            }
            self.until_held_is(false).await;
        }
    }

    async fn hold(self: Arc<Self>) {
        let offering: Vec<Arc<StepHost>> = self.offering.lock().values().cloned().collect();
        let (mut withdrawn, mut restored) = (Changes::default(), Changes::default());
        self.mocks.iter().for_each(|mocks| mocks.set_held(true));
        for host in &offering {
            let changes = host.component().pause(host.invocation()).await;
            add_changes(&mut withdrawn, host, changes);
        }
        self.context.recorder.emit(Event::Control(Control::Held(withdrawn)));

        self.context.controller().until_paused_is(false).await;
        for host in &offering {
            let changes = host.component().resume(host.invocation()).await;
            add_changes(&mut restored, host, changes);
        }
        self.mocks.iter().for_each(|mocks| mocks.set_held(false));
        self.context.recorder.emit(Event::Control(Control::Restored(restored)));
        self.held.send_replace(false);
    }

    pub async fn until_held_is(&self, held: bool) {
        // The sender lives in `self`, so the wait cannot fail.
        let _ = self.held.subscribe().wait_for(|now| *now == held).await;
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
        Err(failure) => _ = all.failed.insert(host.participant.about.name.clone(), failure.message),
    }
}
