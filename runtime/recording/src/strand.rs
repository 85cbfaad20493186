//! A sequence of things that happen one after another: a test's steps, one computed answer, or one pause.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::cut::Beats;
use crate::recording::Topic;
use crate::replay::Cursor;
use crate::{Call, Entry, Fact, Spool};

pub(crate) const SHARED: &str = "shared";

/// A strand, as one of its steps uses it. The default one is live, and costs nothing.
#[derive(Clone, Default)]
pub struct Strand(pub(crate) Option<Taped>);

#[derive(Clone)]
pub(crate) struct Taped {
    pub thread: Arc<Thread>,
    pub step: Arc<str>,
}

pub(crate) struct Thread {
    pub test: Arc<str>,
    branch: u32,
    pub side: Side,
    pub beats: Mutex<Beats>,
    counts: Mutex<HashMap<(Counter, Arc<str>), u32>>,
}

pub(crate) enum Side {
    Recording(Arc<Spool>),
    Replaying(Cursor),
}

/// What is numbered within each step.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Counter {
    Executions,
    Timers,
    ChancesToHold,
    MadeUpDraws,
}

impl Strand {
    pub(crate) fn new(test: Arc<str>, branch: u32, side: Side) -> Self {
        let (beats, counts) = Default::default();
        Self(Some(Taped { thread: Arc::new(Thread { test, branch, side, beats, counts }), step: "".into() }))
    }

    /// The same strand for another step. `name` is given this step's name. Names must not depend on where a step
    /// stands in its list, so that an added step changes nothing for the others.
    pub fn at(&self, name: impl FnOnce(&str) -> String) -> Self {
        Self(self.0.as_ref().map(|own| Taped { thread: Arc::clone(&own.thread), step: name(&own.step).into() }))
    }

    /// The strand for what is fetched once for all tests. A replay may take it from any of them.
    pub fn shared(&self) -> Self {
        self.at(|_| SHARED.to_owned())
    }

    pub fn is_replaying(&self) -> bool {
        self.0.as_ref().is_some_and(|own| own.cursor().is_some())
    }

    /// A strand for computing the reply to `call`, which has just come.
    pub fn branch_to_answer(&self, route: &str, call: &Call) -> Self {
        self.branch(|branch| Fact::Answer { branch, route: route.to_owned(), call: call.clone() })
    }

    /// Numbers a point at which a pause can take effect.
    pub fn chance_to_hold(&self) -> u32 {
        self.0.as_ref().map_or(0, |own| own.count(Counter::ChancesToHold))
    }

    /// A strand for a pause that takes effect now.
    pub fn branch_to_hold(&self, chance: u32) -> Self {
        self.branch(|branch| Fact::Hold { branch, occurrence: chance })
    }

    /// In a replay, the strand of the next pause that took effect at this chance.
    pub fn recorded_hold(&self, chance: u32) -> Option<Self> {
        let own = self.0.as_ref()?;
        match own.cursor()?.take(Topic::Hold(&own.step, chance))? {
            (_, Fact::Hold { branch, .. }) => own.cursor()?.branch(branch),
            _ => None,
        }
    }

    fn branch(&self, start: impl FnOnce(u32) -> Fact) -> Self {
        let Some((own, Side::Recording(spool))) = self.0.as_ref().map(|own| (own, &own.thread.side)) else {
            return Self::default();
        };
        let branch = spool.next_branch();
        own.write(|| start(branch));
        Self::new(Arc::clone(&own.thread.test), branch, Side::Recording(Arc::clone(spool)))
    }

    /// In a replay, answers the calls that came after the strand's last fact.
    pub async fn finish(&self) {
        if let Some(cursor) = self.0.as_ref().and_then(Taped::cursor) {
            cursor.answer_calls_before(usize::MAX).await;
        }
    }
}

impl Taped {
    pub fn cursor(&self) -> Option<&Cursor> {
        match &self.thread.side {
            Side::Replaying(cursor) => Some(cursor),
            Side::Recording(_) => None,
        }
    }

    pub fn write(&self, fact: impl FnOnce() -> Fact) {
        let Thread { test, branch, side, .. } = &*self.thread;
        if let Side::Recording(spool) = side {
            spool.append(&Entry {
                test: Arc::clone(test),
                branch: *branch,
                step: Arc::clone(&self.step),
                fact: fact(),
            });
        }
    }

    /// How often this was counted before.
    pub fn count(&self, counter: Counter) -> u32 {
        let mut counts = self.thread.counts.lock();
        let count = counts.entry((counter, Arc::clone(&self.step))).or_default();
        std::mem::replace(count, count.saturating_add(1))
    }
}
