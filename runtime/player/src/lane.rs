//! What tests that run one after another share: a store, mocks and the components' state.
//!
//! A run has one lane, and one more for each test that runs beside others.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::Mutex;
use testlab_contract::{Failure, code};
use testlab_language::Store;
use testlab_mocks::RunMocks;
use testlab_recording::{Answerer, Strand};

use crate::hold::Hold;
use crate::host::Responder;
use crate::run::Context;

pub(crate) struct Lane {
    pub context: Arc<Context>,
    pub store: Arc<Mutex<Store>>,
    pub mocks: Option<RunMocks>,
    /// Each component's state, by its position in the catalog.
    states: Mutex<HashMap<usize, State>>,
    pub hold: Hold,
    /// In a replay, what computes the replies of each mock, by its route.
    pub responders: Mutex<HashMap<String, Arc<Responder>>>,
    strand: Mutex<Strand>,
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
            hold: Hold::default(),
            responders: Mutex::default(),
            strand: Mutex::default(),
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
        self.hold.offering.lock().clear();
        self.responders.lock().clear();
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

    /// Starts the strand of a test. Calls to the lane's mocks belong to it from now on, whichever test registered them.
    pub fn begin_strand(self: &Arc<Self>, name: &str) -> Strand {
        let lane = Arc::downgrade(self);
        let answerer: Answerer = Arc::new(move |strand, route, call| {
            let lane = lane.upgrade();
            Box::pin(async move {
                let responder = lane.as_ref().and_then(|lane| lane.responders.lock().get(&route).cloned());
                if let Some((lane, responder)) = lane.zip(responder) {
                    // The recording has what the caller made of the reply.
                    lane.context.controller().unless_stopped(responder.answer(strand, call)).await;
                }
            })
        });
        let strand = self.context.options.world.strand(name, Some(answerer));
        self.strand.lock().clone_from(&strand);
        strand
    }

    pub fn strand(&self) -> Strand {
        self.strand.lock().clone()
    }
}
