//! Ends long work on patterns and schemas once nobody waits for its result.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

thread_local! {
    static CURRENT: RefCell<Interest> = RefCell::default();
}

/// Whether the result of some work is still wanted. Clones share the answer.
#[derive(Clone, Default)]
pub struct Interest {
    lost: Arc<AtomicBool>,
}

impl Interest {
    /// The work then ends soon, with a result that means nothing.
    pub fn lose(&self) {
        self.lost.store(true, Ordering::Relaxed);
    }

    /// Does `work` on this thread, for as long as this interest lasts.
    pub fn during<T>(&self, work: impl FnOnce() -> T) -> T {
        let outer = CURRENT.replace(self.clone());
        let result = work();
        CURRENT.set(outer);
        result
    }

    pub(crate) fn current() -> Self {
        CURRENT.with_borrow(Self::clone)
    }
}

/// Whether nobody waits for this thread's work any more.
pub(crate) fn is_abandoned() -> bool {
    CURRENT.with_borrow(|interest| interest.lost.load(Ordering::Relaxed))
}
