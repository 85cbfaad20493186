use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;

const CAPACITY: usize = 64;

/// Keeps what was costly to compile. It starts afresh when it is full.
pub(crate) struct Cache<K, V> {
    entries: Mutex<BTreeMap<K, Arc<V>>>,
}

impl<K: Ord, V> Cache<K, V> {
    pub const fn new() -> Self {
        Self { entries: Mutex::new(BTreeMap::new()) }
    }

    /// The lock is not held while `compile` runs.
    pub fn get_or_compile<E>(&self, key: K, compile: impl FnOnce() -> Result<V, E>) -> Result<Arc<V>, E> {
        if let Some(cached) = self.entries.lock().get(&key) {
            return Ok(Arc::clone(cached));
        }
        let compiled = Arc::new(compile()?);
        let mut entries = self.entries.lock();
        if entries.len() >= CAPACITY {
            entries.clear();
        }
        entries.insert(key, Arc::clone(&compiled));
        Ok(compiled)
    }
}
