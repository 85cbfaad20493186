//! Who may have one more job, and whose turn it is.

use std::collections::HashMap;
use std::sync::Arc;

use axum::http::StatusCode;
use parking_lot::Mutex;
use testlab::settings::Settings;
use tokio::sync::Semaphore;

use crate::error::{Answer, Refusal};

/// One participant gets at most this part of the turns, and of the queue.
const SHARES: usize = 4;

pub(super) struct Queue {
    running: usize,
    waiting: usize,
    /// One for each job that may run. They are handed out in the order in which they were asked for.
    turns: Semaphore,
    shares: Mutex<HashMap<String, Arc<Semaphore>>>,
}

impl Queue {
    pub fn new(settings: &Settings) -> Self {
        let running = settings.max_concurrent_jobs.min(Semaphore::MAX_PERMITS);
        Self { running, waiting: settings.max_queued_jobs, turns: Semaphore::new(running), shares: Mutex::default() }
    }

    /// `owners` has the participant of each job that has not finished.
    pub fn admit<'a>(
        &self,
        participant: Option<&str>,
        owners: impl ExactSizeIterator<Item = Option<&'a str>>,
    ) -> Answer<()> {
        let full = |detail: String| Err(Refusal::new(StatusCode::TOO_MANY_REQUESTS, detail));
        if owners.len() >= self.running.saturating_add(self.waiting) {
            return full("the queue is full; try again later, or raise the setting `max_queued_jobs`".to_owned());
        }
        let share = self.running.div_ceil(SHARES) + self.waiting.div_ceil(SHARES);
        if participant.is_some() && owners.filter(|owner| *owner == participant).count() >= share {
            return full(format!("your share of the queue is full, with {share} jobs; wait for one, or cancel one"));
        }
        Ok(())
    }

    /// The turn lasts until the result is dropped.
    pub async fn turn(&self, participant: Option<&str>) -> impl Send + use<'_> {
        let share = participant.map(|name| {
            let whole_share = || Arc::new(Semaphore::new(self.running.div_ceil(SHARES)));
            Arc::clone(self.shares.lock().entry(name.to_owned()).or_insert_with(whole_share))
        });
        let of_share = match share {
            Some(share) => Some(share.acquire_owned().await),
            None => None,
        };
        (of_share, self.turns.acquire().await)
    }
}
