//! Turns the player's events into masked records.
//!
//! An event passes through `journal` (what it means for open steps, tests and `checkpoints`), `masking` and `outlet`
//! (order, sequence and listeners).

mod caveats;
mod checkpoints;
mod cut;
mod journal;
mod masking;
mod outlet;
mod steps;

use std::sync::{Arc, OnceLock};

use jiff::Timestamp;
use parking_lot::Mutex;
use testlab_mask::Masker;

pub use cut::{BODY_CHARS, cut};

use self::journal::Journal;
use self::outlet::Outlet;
use crate::{Entry, Event, Listener, Remark, RunResult, StepRef, TestResult};

/// The one way from the player to the listeners. Clones share one run, and any thread may emit.
///
/// The records of a test are held back until the tests before it have finished, so tests that run side by side are
/// recorded in manifest order.
#[derive(Clone)]
pub struct Recorder {
    journal: Arc<Mutex<Journal>>,
    failure: Arc<OnceLock<String>>,
}

impl Recorder {
    /// Listeners get each record in this order. Put first those that may fail, so that the others learn of it.
    pub fn new(masker: Arc<Masker>, listeners: Vec<Box<dyn Listener>>) -> Self {
        let failure = Arc::default();
        let outlet = Outlet::new(listeners, Arc::clone(&failure));
        Self { journal: Arc::new(Mutex::new(Journal::new(masker, outlet))), failure }
    }

    pub fn emit(&self, event: Event) {
        self.journal.lock().take(event);
    }

    pub fn remark(&self, remark: Remark) {
        self.journal.lock().note(remark);
    }

    /// How often a step that is under way has started, as its records say.
    pub fn attempt(&self, step: &StepRef) -> u32 {
        self.journal.lock().attempt(step)
    }

    /// About the memory that all held records take; 0 if the records of the test at this index are not held.
    pub fn held_bytes(&self, test: usize) -> u64 {
        self.journal.lock().held_bytes(test)
    }

    /// The first error of any listener. The run has then failed, and should stop.
    pub fn failure(&self) -> Option<String> {
        self.failure.get().cloned()
    }

    /// The masked result of the latest attempt of the test at this index, until the run has finished.
    pub fn test_result(&self, test: usize) -> Option<Arc<TestResult>> {
        self.journal.lock().test_result(test)
    }

    /// The masked result, once the run has finished.
    pub fn result(&self) -> Option<Arc<RunResult>> {
        self.journal.lock().result()
    }
}

/// A record that has no sequence yet.
struct Draft {
    time: Timestamp,
    /// The test that the record belongs to. The record is held back until all earlier tests have finished.
    test: Option<usize>,
    entry: Entry,
}
