//! Puts records in manifest order, numbers them and hands them to the listeners.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use jiff::Timestamp;
use serde_json::Value;
use testlab_language::size_within;

use super::Draft;
use crate::{Activity, Entry, Identity, Listener, Record, RunResult, Verdict};

pub struct Outlet {
    pub identity: Option<Arc<Identity>>,
    listeners: Vec<Box<dyn Listener>>,
    failure: Arc<OnceLock<String>>,
    sequence: u64,
    /// The sequence of the latest record that can have caused a checkpoint's update.
    cause: Option<u64>,
    /// The first test that has not finished.
    pub turn: usize,
    later_tests: BTreeMap<usize, Backlog>,
    /// About what the records of `later_tests` take.
    pub held_bytes: u64,
}

#[derive(Default)]
struct Backlog {
    drafts: Vec<Draft>,
    bytes: u64,
    finished: bool,
}

impl Outlet {
    pub fn new(listeners: Vec<Box<dyn Listener>>, failure: Arc<OnceLock<String>>) -> Self {
        Self {
            identity: None,
            listeners,
            failure,
            sequence: 0,
            cause: None,
            turn: 0,
            later_tests: BTreeMap::new(),
            held_bytes: 0,
        }
    }

    pub fn wants_details(&self) -> bool {
        self.listeners.iter().any(|listener| listener.wants_details())
    }

    pub fn send(&mut self, draft: Draft) {
        let Some(test) = draft.test.filter(|test| *test > self.turn) else {
            return self.publish(draft, false);
        };
        if let Entry::Activity { activity: Activity::Waiting { .. } | Activity::Selecting { .. }, .. } = draft.entry {
            let record =
                Record { sequence: None, time: draft.time, delayed: false, entry: draft.entry.clone(), identity: None };
            self.listeners.iter_mut().for_each(|listener| listener.preview(&record));
        }
        let (backlog, bytes) = (self.later_tests.entry(test).or_default(), weight(&draft.entry));
        backlog.drafts.push(draft);
        backlog.bytes += bytes;
        self.held_bytes += bytes;
    }

    /// Gives the turn to the next test, if this one had it.
    pub fn finish_test(&mut self, test: usize) {
        if test < self.turn {
            return;
        }
        self.later_tests.entry(test).or_default().finished = true;
        while let Some(backlog) = self.later_tests.remove(&self.turn) {
            backlog.drafts.into_iter().for_each(|draft| self.publish(draft, true));
            self.held_bytes -= backlog.bytes;
            self.turn += usize::from(backlog.finished);
        }
    }

    /// Publishes all that is held, and holds nothing from now on.
    pub fn release_all(&mut self) {
        (self.turn, self.held_bytes) = (usize::MAX, 0);
        let backlogs = std::mem::take(&mut self.later_tests);
        backlogs.into_values().flat_map(|backlog| backlog.drafts).for_each(|draft| self.publish(draft, true));
    }

    /// Publishes the last record. A listener that fails on it still fails the run for those after it.
    pub fn finish_run(&mut self, time: Timestamp, result: RunResult) -> Arc<RunResult> {
        let mut result = Arc::new(result);
        for listener in &mut self.listeners {
            fail_with(&self.failure, &mut result);
            let entry = Entry::RunFinished(Arc::clone(&result));
            let record = Record { sequence: Some(self.sequence + 1), time, delayed: false, entry, identity: None };
            deliver(listener.as_mut(), &record, &self.failure);
        }
        fail_with(&self.failure, &mut result);
        self.listeners.clear();
        result
    }

    fn publish(&mut self, Draft { time, mut entry, .. }: Draft, delayed: bool) {
        let sequence = entry.is_traced().then(|| {
            self.sequence += 1;
            self.sequence
        });
        match &mut entry {
            Entry::CheckpointUpdated(update) => update.cause_sequence = update.cause.and(self.cause),
            _ => self.cause = sequence,
        }
        let identity = self.identity.as_ref().filter(|_| matches!(entry, Entry::RunStarted(_))).cloned();
        let record = Record { sequence, time, delayed, entry, identity };
        self.listeners.iter_mut().for_each(|listener| deliver(listener.as_mut(), &record, &self.failure));
    }
}

/// About the memory that an entry keeps alive.
fn weight(entry: &Entry) -> u64 {
    const ENTRY_BYTES: u64 = 512;
    let of = |value: &Value| size_within(value, u64::MAX).unwrap_or_default();
    let of_all = |values: [&Option<Arc<Value>>; 2]| values.into_iter().flatten().map(|value| of(value)).sum::<u64>();
    let content = match entry {
        Entry::StepFinished { result, .. } => {
            let checks = result.checks.iter().map(|check| ENTRY_BYTES + of(&check.expected) + of(&check.actual));
            of_all([&result.inputs, &result.output]) + checks.sum::<u64>()
        }
        Entry::Activity { activity: Activity::Call(call), .. } => {
            of_all([&call.request.body, call.response.as_ref().map_or(&None, |response| &response.body)])
        }
        Entry::Activity { activity: Activity::Log { text, .. }, .. } => text.len() as u64,
        Entry::Activity { activity: Activity::Custom { data, .. }, .. } => of(data),
        _ => 0,
    };
    ENTRY_BYTES + content
}

fn deliver(listener: &mut dyn Listener, record: &Record, failure: &OnceLock<String>) {
    if let Err(error) = listener.record(record) {
        failure.get_or_init(|| error.to_string());
    }
}

fn fail_with(failure: &OnceLock<String>, result: &mut Arc<RunResult>) {
    if let Some(failure) = failure.get() {
        let result = Arc::make_mut(result);
        result.verdict = Verdict::Failed;
        result.error = Some(failure.clone());
    }
}
