//! The events of a trace, as far as a comparison reads them.

use std::io::{self, BufRead};

use indexmap::IndexMap;
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::value::RawValue;
use testlab_mask::{could_mask, truncate};

use crate::trace::SPEC_VERSION;

/// These tell when something happened, and which release saw it.
const VOLATILE: [&str; 5] = ["duration_ms", "occurrence", "pauses", "player", "started_at"];
/// These repeat a failed step's calls.
const REPEATED: [&str; 3] = ["exchanges", "request", "response"];

const MOST_FETCHED_FOR_ALL: usize = 10_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    RunStart,
    TestStart,
    /// The start or end of a step, or the end of a test.
    InTest,
    RunEnd,
    Activity,
    /// Events are missing before it.
    AfterGap,
}

pub struct Event {
    pub role: Role,
    pub test: Option<usize>,
    pub kind: String,
    /// Its id, without the hash.
    scope: String,
    pub source: String,
    /// What an activity has in common with its counterpart.
    pub key: String,
    pub members: IndexMap<String, Box<RawValue>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Line {
    specversion: String,
    id: String,
    source: String,
    #[serde(rename = "type")]
    kind: String,
    #[serde(rename = "time")]
    _time: Timestamp,
    sequence: u64,
    data: IndexMap<String, Box<RawValue>>,
}

pub struct Events<R> {
    reader: R,
    text: Vec<u8>,
    next: Option<Event>,
    line: u64,
    sequence: u64,
    started_tests: usize,
    /// Which test fetches a schema for all is then a matter of chance.
    side_by_side: bool,
    /// What was fetched so, as a digest, each with its first event.
    pub fetched_for_all: IndexMap<[u8; 64], Event>,
}

impl<R: BufRead> Events<R> {
    pub fn new(reader: R, side_by_side: bool) -> io::Result<Self> {
        let (text, next, line, sequence, started_tests, fetched_for_all) = Default::default();
        let mut events = Self { reader, text, next, line, sequence, started_tests, side_by_side, fetched_for_all };
        events.take()?;
        Ok(events)
    }

    pub fn peek(&self) -> Option<&Event> {
        self.next.as_ref()
    }

    pub fn role(&self) -> Option<Role> {
        self.peek().map(|event| event.role)
    }

    /// The line of the next event.
    pub fn line(&self) -> u64 {
        self.line
    }

    /// Orders the places in a run.
    pub fn progress(&self) -> (usize, bool) {
        match self.role() {
            None => (usize::MAX, true),
            Some(Role::RunEnd) => (usize::MAX, false),
            role => (self.started_tests, role != Some(Role::TestStart)),
        }
    }

    pub fn take_activity(&mut self) -> io::Result<Option<Event>> {
        if self.role() == Some(Role::Activity) { self.take() } else { Ok(None) }
    }

    pub fn take(&mut self) -> io::Result<Option<Event>> {
        let taken = self.next.take();
        while self.next.is_none() {
            self.text.clear();
            if self.reader.read_until(b'\n', &mut self.text)? == 0 {
                break;
            }
            self.line += 1;
            let foreign = |why: String| io::Error::other(format!("line {} of the trace is no event: {why}", self.line));
            if super::alike::is_too_large(&self.text) {
                return Err(foreign("it is too large".to_owned()));
            }
            let line: Line = serde_json::from_slice(&self.text).map_err(|cause| foreign(cause.to_string()))?;
            if line.specversion != SPEC_VERSION {
                return Err(foreign(format!("its specversion is not {SPEC_VERSION}")));
            }
            self.next = self.event(line);
        }
        Ok(taken)
    }

    /// `None` for an event that is not compared. Checkpoints only show a run's progress.
    fn event(&mut self, Line { id, source, kind, sequence, data: mut members, .. }: Line) -> Option<Event> {
        let follows = std::mem::replace(&mut self.sequence, sequence).checked_add(1) == Some(sequence);
        let role = match kind.as_str() {
            _ if !follows => Role::AfterGap,
            "checkpoints.planned" | "checkpoint.updated" => return None,
            "tck.start" => Role::RunStart,
            "tck.test.start" => Role::TestStart,
            "tck.end" => Role::RunEnd,
            kind if matches!(kind.rsplit('.').next(), Some("start" | "passed" | "failed" | "skipped")) => Role::InTest,
            _ => Role::Activity,
        };
        self.started_tests += usize::from(role == Role::TestStart);
        let may_repeat_a_fetch = self.side_by_side && kind == "tck.test.step.failed";
        let is_repeated = |name: &str| may_repeat_a_fetch && REPEATED.contains(&name);
        members.retain(|name, _| !VOLATILE.contains(&name.as_str()) && !is_repeated(name));
        let member = |name: &str| members.get(name).map_or("", |raw| raw.get());
        let (test, key) = match role {
            Role::RunStart | Role::RunEnd => (None, String::new()),
            Role::Activity => (
                member("test_index").parse().ok().filter(|test| *test < self.started_tests),
                [&kind, member("test_index"), member("position"), member("attempt"), member("index")].join(" "),
            ),
            _ => (self.started_tests.checked_sub(1), String::new()),
        };
        let scope = id.rsplit_once('/').map_or(&*id, |(scope, _)| scope).to_owned();
        let is_fetched_for_all =
            self.side_by_side && kind == "tck.test.step.call" && !members.contains_key("component");
        let event = Event { role, test, kind, scope, source, key, members };
        if is_fetched_for_all && role == Role::Activity && self.fetched_for_all.len() < MOST_FETCHED_FOR_ALL {
            self.fetched_for_all.entry(event.digest_of_call()).or_insert(Event { members: IndexMap::new(), ..event });
            return None;
        }
        Some(event)
    }
}

impl Event {
    pub fn is_at_the_place_of(&self, other: &Self) -> bool {
        self.kind == other.kind && self.test == other.test && self.has_the_scope_of(other)
    }

    pub fn has_the_scope_of(&self, other: &Self) -> bool {
        could_mask(&self.scope, &other.scope) || could_mask(&other.scope, &self.scope)
    }

    /// Of a call's request, and of the body of its reply or its error.
    fn digest_of_call(&self) -> [u8; 64] {
        let member = |name: &str| self.members.get(name).map_or("{}", |raw| raw.get());
        let response: IndexMap<&str, &RawValue> = serde_json::from_str(member("response")).unwrap_or_default();
        let [status, body] = ["status_code", "body"].map(|name| response.get(name).map_or("", |raw| raw.get()));
        *blake2b_simd::blake2b([member("request"), status, body, member("errors")].join("\n").as_bytes()).as_array()
    }

    pub fn ends_a_failed_run(&self) -> bool {
        self.kind == "tck.end" && self.members.get("status").is_some_and(|status| status.get() == "\"FAILED\"")
    }

    /// Such as `read/execution/get/tck.test.step.failed`.
    pub fn place(&self) -> String {
        truncate(self.scope.split_once('/').map_or(&*self.scope, |(_, rest)| rest), 300).into_owned()
    }

    /// Its first error's message in brackets, or nothing.
    pub fn error(&self) -> String {
        #[derive(Deserialize)]
        struct Error {
            message: String,
        }
        #[derive(Deserialize)]
        struct Check {
            #[serde(default)]
            errors: Vec<Error>,
        }
        let member = |name: &str| self.members.get(name).map_or("[]", |raw| raw.get());
        let checks: Vec<Check> = serde_json::from_str(member("validations")).unwrap_or_default();
        let own: Vec<Error> = serde_json::from_str(member("errors")).unwrap_or_default();
        let first = own.into_iter().chain(checks.into_iter().flat_map(|check| check.errors)).next();
        first.map(|error| format!(" ({})", truncate(&error.message, 700))).unwrap_or_default()
    }

    pub fn bytes(&self) -> usize {
        let texts = [&self.kind, &self.scope, &self.source, &self.key].map(String::len).into_iter();
        texts.chain(self.members.iter().map(|(name, raw)| name.len() + raw.get().len())).map(|bytes| bytes + 64).sum()
    }
}
