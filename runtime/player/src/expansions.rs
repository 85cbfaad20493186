//! Bounds what the references of a run's steps expand to together, however they nest or run side by side.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use testlab_contract::{Failure, Limits, code};
use testlab_language::Allowance;

/// A step holds its parameters about this many times: resolved, for the record, as text, and in its guest.
const COPIES: u64 = 4;

pub(crate) struct Expansions {
    limit: u64,
    held: AtomicU64,
}

/// What one step holds. Dropping it gives that back.
pub(crate) struct Share {
    of: Arc<Expansions>,
    bytes: AtomicU64,
}

impl Expansions {
    pub fn new(limits: &Limits) -> Arc<Self> {
        let limit = (limits.run_store_bytes / COPIES).max(Allowance::default().bytes_left);
        Arc::new(Self { limit, held: AtomicU64::new(0) })
    }

    pub fn share(self: &Arc<Self>) -> Share {
        Share { of: Arc::clone(self), bytes: AtomicU64::new(0) }
    }
}

impl Share {
    pub fn grow(&self, bytes: u64) -> Result<(), Failure> {
        self.bytes.fetch_add(bytes, Ordering::Relaxed);
        if self.of.held.fetch_add(bytes, Ordering::Relaxed) + bytes <= self.of.limit {
            return Ok(());
        }
        let message = format!(
            "the references of the steps under way expand to more than {} MiB together; refer to smaller parts, or \
             raise the setting `limits.run_store_bytes`, of which they may take a quarter",
            self.of.limit >> 20
        );
        Err(Failure::authoring(message).with_code(code::LIMIT_EXCEEDED))
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        self.of.held.fetch_sub(*self.bytes.get_mut(), Ordering::Relaxed);
    }
}
