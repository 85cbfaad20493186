use std::sync::Arc;

use tokio::sync::Semaphore;

use crate::Error;

/// Runs blocking work off the async threads, a bounded number of pieces at a time.
pub(crate) struct Workers(Arc<Semaphore>);

impl Workers {
    pub fn new(count: usize) -> Self {
        Self(Arc::new(Semaphore::new(count)))
    }

    pub async fn run<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> Result<T, Error> {
        // The permit moves into the task, because the work carries on even if its caller hangs up.
        let place = Arc::clone(&self.0).acquire_owned().await;
        let done = tokio::task::spawn_blocking(move || {
            let _place = place;
            work()
        });
        Ok(done.await?)
    }
}
