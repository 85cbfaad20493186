//! Compares a trace with its replay.
//!
//! The starts and ends of the run, its tests and its steps must come in the same order. What happens in between is
//! matched by the step that it belongs to, since a mock answers while other steps go on.

mod alike;
mod event;

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::io::{self, BufRead, BufWriter, Write};

use testlab_events::form::{Form, object};
use testlab_events::{CaveatKind, Entry, Listener, Record};

use self::event::{Event, Events, Role};
use super::events::CloudEvent;
use super::spelling::{self, Order};
use super::{BUFFER_BYTES, SPEC_VERSION, unhashed_id};

/// The most that may wait for its counterpart.
const MOST_WAITING_BYTES: usize = 64 << 20;

/// Where a replay first departs from the trace.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    /// The position of the test among those of the run. `None` for the run's own start and end.
    pub test: Option<usize>,
    pub text: String,
    /// The line of the trace.
    pub line: u64,
}

/// Writes a replay's events as the run that it repeats would have, for [`compare`].
pub struct Rehearsal<W: Write> {
    writer: BufWriter<W>,
    tck_id: String,
}

impl<W: Write> Rehearsal<W> {
    pub fn new(writer: W) -> Self {
        Self { writer: BufWriter::with_capacity(BUFFER_BYTES / 4, writer), tck_id: String::new() }
    }
}

impl<W: Write + Send> Listener for Rehearsal<W> {
    fn record(&mut self, record: &Record) -> io::Result<()> {
        let Some(sequence) = record.sequence else { return Ok(()) };
        let ended;
        let form = match &record.entry {
            Entry::RunFinished(result) => {
                let mut result = testlab_events::RunResult::clone(result);
                result.caveats.retain(|caveat| caveat.kind != CaveatKind::Replay);
                ended = Entry::RunFinished(result.into());
                Form::of(&ended)
            }
            Entry::RunStarted(run) => {
                self.tck_id.clone_from(&run.tck_id);
                let form = Form::of_record(record);
                Form { data: form.data.without(&["replay"]), ..form }
            }
            entry => Form::of(entry),
        };
        let Some(event) = CloudEvent::of(form) else { return Ok(()) };
        let line = object![
            "specversion": SPEC_VERSION,
            "id": unhashed_id(&self.tck_id, &event),
            "source": event.source,
            "type": event.kind,
            "time": record.time,
            "sequence": sequence,
            "data": event.data,
        ];
        spelling::write(&line, Order::AsGiven, &mut self.writer)?;
        self.writer.write_all(b"\n")
    }
}

/// The first difference of each test and of the run itself, in the order of the trace. `side_by_side` says that the
/// run's tests were.
pub fn compare(trace: impl BufRead, replay: impl BufRead, side_by_side: bool) -> io::Result<Vec<Difference>> {
    let (mut trace, mut replay) = (Events::new(trace, side_by_side)?, Events::new(replay, side_by_side)?);
    let mut found = Findings::default();
    loop {
        found.line = trace.line();
        let roles = (trace.role(), replay.role());
        match roles {
            (None, None) => break,
            (Some(Role::AfterGap), _) => found.after_gap(&mut trace, &mut replay)?,
            (Some(Role::Activity), _) | (_, Some(Role::Activity)) => {
                found.offer(trace.take_activity()?, Side::Trace);
                found.offer(replay.take_activity()?, Side::Replay);
            }
            _ if trace.peek().zip(replay.peek()).is_some_and(|(ours, its)| ours.is_at_the_place_of(its)) => {
                found.compare(trace.take()?, replay.take()?);
            }
            _ => {
                found.note_parting(trace.peek(), replay.peek());
                // The one that is further behind goes on, until both stand at the same start of a test.
                let (ours, its) = (trace.progress(), replay.progress());
                drop(if ours <= its { trace.take()? } else { None });
                drop(if its <= ours { replay.take()? } else { None });
            }
        }
    }
    found.give_up_waiting();
    let (ours, its) = (&trace.fetched_for_all, &replay.fetched_for_all);
    for (having, one, other) in [("trace", ours, its), ("replay", its, ours)] {
        for (_, event) in one.iter().filter(|(digest, _)| !other.contains_key(*digest)) {
            found.note(event, found.line, || format!("only the {having} has this call"));
        }
    }
    let mut differences: Vec<_> = found.first.into_values().collect();
    differences.sort_by_key(|difference| difference.line);
    Ok(differences)
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Trace,
    Replay,
}

#[derive(Default)]
struct Findings {
    first: BTreeMap<Option<usize>, Difference>,
    /// The activities that only one side has had so far, by their keys.
    waiting: HashMap<String, VecDeque<(Side, Event, u64)>>,
    waiting_bytes: usize,
    line: u64,
}

impl Findings {
    fn note(&mut self, event: &Event, line: u64, what: impl FnOnce() -> String) {
        if self.first.get(&event.test).is_none_or(|known| line < known.line) {
            let text = format!("{}: {}", event.place(), what());
            self.first.insert(event.test, Difference { test: event.test, text, line });
        }
    }

    fn compare(&mut self, ours: Option<Event>, its: Option<Event>) {
        if let Some((ours, its)) = ours.zip(its)
            && let Some(what) = alike::difference(&ours, &its)
        {
            self.note(&ours, self.line, || what);
        }
    }

    fn offer(&mut self, event: Option<Event>, side: Side) {
        let Some(event) = event else { return };
        let queue = self.waiting.entry(event.key.clone()).or_default();
        let Some((_, other, _)) = queue.pop_front_if(|(other, ..)| *other != side) else {
            self.waiting_bytes += event.bytes();
            queue.push_back((side, event, self.line));
            if self.waiting_bytes > MOST_WAITING_BYTES {
                self.give_up_waiting();
            }
            return;
        };
        if queue.is_empty() {
            self.waiting.remove(&event.key);
        }
        self.waiting_bytes -= other.bytes();
        let (ours, its) = if side == Side::Trace { (event, other) } else { (other, event) };
        self.compare(Some(ours), Some(its));
    }

    fn give_up_waiting(&mut self) {
        self.waiting_bytes = 0;
        let mut alone: Vec<_> = std::mem::take(&mut self.waiting).into_values().flatten().collect();
        alone.sort_by(|(_, one, _), (_, other, _)| one.key.cmp(&other.key));
        for (side, event, line) in alone {
            let having = if side == Side::Trace { "trace" } else { "replay" };
            self.note(&event, line, || format!("only the {having} has this event{}", event.error()));
        }
    }

    fn note_parting(&mut self, ours: Option<&Event>, its: Option<&Event>) {
        let next = |event: Option<&Event>| event.map_or("nothing".to_owned(), |it| it.place() + &it.error());
        let inside_a_test = [ours, its].into_iter().flatten().min_by_key(|event| event.role != Role::InTest);
        if let Some(event) = inside_a_test {
            let text = format!("the trace has {}, and the replay {}", next(ours), next(its));
            self.first.entry(event.test).or_insert(Difference { test: event.test, text, line: self.line });
        }
    }

    /// A run that passes the limit on its trace fails, and writes only its end. No other trace may lack events.
    fn after_gap(&mut self, trace: &mut Events<impl BufRead>, replay: &mut Events<impl BufRead>) -> io::Result<()> {
        let Some(ours) = trace.take()? else { return Ok(()) };
        if !ours.ends_a_failed_run() {
            self.note(&ours, self.line, || "the trace lacks the events before this one".to_owned());
            return Ok(());
        }
        self.waiting.clear();
        while replay.role().is_some_and(|role| role != Role::RunEnd) {
            replay.take()?;
        }
        self.compare(Some(ours), replay.take()?);
        Ok(())
    }
}
