//! Folds a trace's events into a report.

use std::collections::HashMap;

use jiff::Timestamp;
use serde_json::Result;
use testlab_events::{Component, Span};

use super::wire::{Activity, CallKey, Dialect, End, Event, RunStart, StepEnd, StepStart, TestStart};
use super::{
    CallReport, ComponentReport, Denial, ErrorReport, Note, NoteKind, Payload, Place, ReachedOrigin, RunReport, Status,
    StepReport, Tck, TestReport, Totals, criteria, curl,
};
use crate::policy;

pub struct Assembly {
    report: RunReport,
    planned_tests: usize,
    sequence: u64,
    /// The sequence number of the first event that is missing or out of order.
    missing: Option<u64>,
    end: Option<End>,
    dialect: Dialect,
    /// The position in the report of each test, by its index in the run. They differ only in a session.
    places: HashMap<usize, usize>,
    /// The position of the test that started last.
    latest: Option<usize>,
    /// The position of each call of the open test among those of its step.
    calls: HashMap<CallKey, usize>,
}

impl Assembly {
    pub fn start(event: &Event) -> Result<Self> {
        let start: RunStart = event.data()?;
        let (components, dialect) =
            (start.components.into_iter(), Dialect { has_later_members: start.player.is_some() });
        let report = RunReport {
            format: "testlab-report/1",
            run_id: start.run_id,
            tck: Tck {
                name: start.tck_name.unwrap_or_else(|| start.tck_id.clone()),
                id: start.tck_id,
                version: start.tck_version,
                digest: start.tck.digest,
                signer: start.tck.signer,
            },
            player: start.player,
            checks: start.checks,
            inputs: start.inputs,
            bindings: start.bindings,
            partial: start.partial,
            network: start.network,
            started_at: event.time,
            finished_at: event.time,
            components: components.map(|component| ComponentReport { component, ..Default::default() }).collect(),
            ..RunReport::default()
        };
        Ok(Self {
            report,
            planned_tests: start.tests,
            sequence: 1,
            missing: None,
            end: None,
            dialect,
            places: HashMap::new(),
            latest: None,
            calls: HashMap::new(),
        })
    }

    pub fn is_open(&self) -> bool {
        self.end.is_none()
    }

    /// Adds one event. An unknown type is ignored, since a later version may have added it.
    pub fn take(&mut self, event: &Event) -> Result<()> {
        self.sequence += 1;
        self.missing = self.missing.or((event.sequence != self.sequence).then_some(self.sequence));
        self.report.finished_at = self.report.finished_at.max(event.time);
        match event.kind.as_str() {
            "tck.test.start" => self.start_test(event),
            "tck.test.passed" => self.finish_test(event, Status::Passed),
            "tck.test.failed" => self.finish_test(event, Status::Failed),
            "tck.test.skipped" => self.finish_test(event, Status::Skipped),
            "tck.test.step.start" => self.start_step(event),
            "tck.test.step.passed" => self.finish_step(event, Status::Passed),
            "tck.test.step.failed" => self.finish_step(event, Status::Failed),
            "tck.test.step.skipped" => self.finish_step(event, Status::Skipped),
            "tck.test.step.call" => self.call(event),
            "tck.test.step.waiting" => self.note(event, NoteKind::Waiting),
            "tck.test.step.received" => self.note(event, NoteKind::Received),
            "tck.test.step.selected" => self.note(event, NoteKind::Selected),
            "tck.test.step.denied" => self.denial(event),
            "tck.component.log" => self.note(event, NoteKind::Log),
            "tck.component.event" => self.note(event, NoteKind::Event),
            "tck.end" => event.data().map(|end| self.end = Some(end)),
            _ => Ok(()),
        }
    }

    fn start_test(&mut self, event: &Event) -> Result<()> {
        let TestStart { test_id: id, index, name, covers } = event.data()?;
        let (name, keys) = (name.unwrap_or_else(|| id.clone()), self.dialect.keys(event.data)?);
        self.calls.clear();
        let tests = &mut self.report.tests;
        let test = TestReport { id, name, keys, covers, started_at: event.time, ..TestReport::default() };
        let place = *self.places.entry(index.unwrap_or(tests.len())).or_insert(tests.len());
        match tests.get_mut(place) {
            // A later attempt counts in place of the earlier one.
            Some(earlier) => *earlier = test,
            None => tests.push(test),
        }
        self.latest = Some(place);
        Ok(())
    }

    fn finish_test(&mut self, event: &Event, status: Status) -> Result<()> {
        let end: End = event.data()?;
        if let Some(test) = self.open_test() {
            test.status = end.status.filter(|status| *status == Status::Cancelled).unwrap_or(status);
            (test.duration_ms, test.assertions, test.not_run) = (end.duration_ms, end.assertions, end.not_run);
        }
        Ok(())
    }

    fn start_step(&mut self, event: &Event) -> Result<()> {
        let start: StepStart = event.data()?;
        let step = StepReport {
            id: start.step_id,
            label: start.label.unwrap_or_else(|| scope(event).to_owned()),
            name: start.name,
            uses: event.source.clone(),
            phase: start.phase,
            index: start.index,
            source: start.written_at,
            started_at: event.time,
            inputs: start.inputs.map(Payload::excerpt),
            ..StepReport::default()
        };
        if let Some(test) = self.open_test() {
            test.steps.push(step);
        }
        Ok(())
    }

    fn finish_step(&mut self, event: &Event, status: Status) -> Result<()> {
        let (end, dialect): (StepEnd, _) = (event.data()?, self.dialect);
        let later = dialect.later_members(event.data)?;
        let read_check = |raw| dialect.check(raw, |call| self.calls.get(call).copied());
        let checks = end.validations.into_iter().map(read_check).collect::<Result<_>>()?;
        let last = self.open_test().and_then(|test| test.steps.last_mut());
        let Some(step) = last.filter(|step| step.status == Status::Unfinished) else { return Ok(()) };
        (step.status, step.duration_ms, step.keys) = (status, end.duration_ms, dialect.keys(event.data)?);
        // Prefer the inputs of the end event, which also mask the secrets that were learnt during the step.
        step.inputs = end.inputs.map(Payload::excerpt).or(step.inputs.take());
        step.outputs = end.outputs.map(Payload::excerpt);
        step.errors = end.errors.into_iter().map(|error| explain(error, later.failed_at.clone())).collect();
        let reasons: Vec<&str> = later.doubts.iter().map(|doubt| doubt.reason.as_str()).collect();
        step.doubt = (!reasons.is_empty()).then(|| reasons.join("; "));
        (step.checks, step.doubts, step.left_incomplete) = (checks, later.doubts, later.left_incomplete);
        Ok(())
    }

    fn call(&mut self, event: &Event) -> Result<()> {
        let call: Activity = event.data()?;
        if let Some(maker) = &call.component {
            self.component(maker).calls += 1;
        }
        let Some([test, step]) = self.positions(&call) else { return Ok(()) };
        let first = [test, step, self.report.tests[test].steps[step].calls.len()];
        if let Some(maker) = &call.component {
            note_origin(&mut self.component(maker).reached, &call.request.url, first);
        }
        if let Some(position) = call.position.filter(|_| Some(test) == self.latest) {
            self.calls.insert(CallKey { position, attempt: call.attempt, index: call.index }, first[2]);
        }
        let step = &mut self.report.tests[test].steps[step];
        step.calls.push(CallReport {
            step: call.label.unwrap_or_else(|| step.label.clone()),
            component: call.component.map(|maker| maker.name),
            started_at: call.started_at.unwrap_or(event.time),
            curl: curl::command(&call.request),
            request: call.request,
            response: call.response,
            error: call.errors.into_iter().next().map(|error| error.message),
        });
        Ok(())
    }

    fn denial(&mut self, event: &Event) -> Result<()> {
        let denied: Activity = event.data()?;
        let at = self.positions(&denied);
        let test = self.test_of(&denied).map(|test| self.report.tests[test].id.clone()).unwrap_or_default();
        if let (Some(maker), Some(ErrorReport { code, message, .. })) =
            (&denied.component, denied.errors.first().cloned())
        {
            let (time, step) = (event.time, denied.label.unwrap_or_default());
            self.component(maker).denials.push(Denial { time, test, step, target: denied.target, code, message, at });
        }
        self.note(event, NoteKind::Denied)
    }

    fn note(&mut self, event: &Event, kind: NoteKind) -> Result<()> {
        let seen: Activity = event.data()?;
        let Some([test, step]) = self.positions(&seen) else { return Ok(()) };
        let maker = seen.component.map(|maker| maker.name);
        let (component, text, payload) = match kind {
            NoteKind::Waiting => (None, format!("for {} {}", seen.listener.method, seen.listener.url), None),
            NoteKind::Received => {
                let refused = seen.refused.map(|reason| format!(", refused: {reason}")).unwrap_or_default();
                (None, format!("{} {}{refused}", seen.request.method, seen.request.url), seen.request.body)
            }
            NoteKind::Selected => (None, seen.value, None),
            NoteKind::Denied => (None, format!("{} asked for {}", maker.unwrap_or_default(), seen.target), None),
            NoteKind::Log => (maker, seen.text, None),
            NoteKind::Event => (maker, seen.name, seen.payload.map(Payload::excerpt)),
        };
        self.report.tests[test].steps[step].notes.push(Note { time: event.time, kind, component, text, payload });
        Ok(())
    }

    fn open_test(&mut self) -> Option<&mut TestReport> {
        self.report.tests.get_mut(self.latest?).filter(|test| test.status == Status::Unfinished)
    }

    fn test_of(&self, activity: &Activity) -> Option<usize> {
        activity.test_index.map_or(self.latest, |index| self.places.get(&index).copied())
    }

    /// Of the test, and of the top-level step, in which the activity took place.
    fn positions(&self, activity: &Activity) -> Option<[usize; 2]> {
        let mut place = activity.position.iter().flat_map(|position| position.split('/'));
        let wanted = place.next().zip(place.next().and_then(|index| index.parse::<usize>().ok()));
        let test = self.test_of(activity)?;
        let is_wanted = |step: &StepReport| wanted.is_none_or(|wanted| wanted == (&step.phase, step.index));
        Some([test, self.report.tests[test].steps.iter().rposition(is_wanted)?])
    }

    fn component(&mut self, maker: &Component) -> &mut ComponentReport {
        let components = &mut self.report.components;
        let index = components.iter().position(|known| known.component.name == maker.name).unwrap_or_else(|| {
            components.push(ComponentReport { component: maker.clone(), ..ComponentReport::default() });
            components.len() - 1
        });
        &mut components[index]
    }

    pub fn finish(mut self) -> RunReport {
        let report = &mut self.report;
        report.duration_ms = milliseconds(report.started_at, report.finished_at);
        for test in &mut report.tests {
            report.assertions += test.assertions;
            if test.status == Status::Unfinished {
                test.duration_ms = milliseconds(test.started_at, report.finished_at);
            }
        }
        report.totals = totals(&report.tests, self.planned_tests);
        (self.report.status, self.report.error) = self.verdict();
        let End { inputs, caveats, criteria, apis, .. } = self.end.unwrap_or_default();
        self.report.apis = apis;
        self.report.inputs = inputs.unwrap_or(self.report.inputs);
        criteria::conclude(&mut self.report, caveats, criteria);
        self.report
    }

    /// The run's status and error. It passes only if the trace is complete and its tests agree with its last event.
    fn verdict(&self) -> (Status, Option<String>) {
        let unfinished = |reason: String| (Status::Unfinished, Some(reason));
        let Some(end) = &self.end else {
            return unfinished("the trace has no end: the run is under way, was killed, or its trace was cut".into());
        };
        let Totals { failed, unfinished: open, .. } = self.report.totals;
        match (end.status, self.missing) {
            (Some(status @ (Status::Failed | Status::Cancelled)), _) => {
                (status, end.errors.first().map(|error| error.message.clone()))
            }
            (_, Some(sequence)) => unfinished(format!("event {sequence} of the trace is missing")),
            (Some(Status::Passed), None) if failed + open == 0 => (Status::Passed, None),
            _ => unfinished("the trace's end does not agree with its tests".into()),
        }
    }
}

fn totals(tests: &[TestReport], planned: usize) -> Totals {
    let count = |status| tests.iter().filter(|test| test.status == status).count();
    let (passed, skipped) = (count(Status::Passed), count(Status::Skipped));
    let (tests, failed) = (planned.max(tests.len()), count(Status::Failed) + count(Status::Cancelled));
    Totals { tests, passed, failed, skipped, unfinished: tests - passed - failed - skipped }
}

fn explain(error: ErrorReport, source: Option<Place>) -> ErrorReport {
    ErrorReport {
        explanation: policy::difference(&error.code, error.context.as_ref().map(|it| &it.0)),
        source,
        ..error
    }
}

fn note_origin(reached: &mut Vec<ReachedOrigin>, url: &str, first: [usize; 3]) {
    let origin = url::Url::parse(url).map_or_else(|_| url.to_owned(), |url| url.origin().ascii_serialization());
    match reached.iter_mut().find(|known| known.origin == origin) {
        Some(known) => known.calls += 1,
        None => reached.push(ReachedOrigin { origin, calls: 1, first }),
    }
}

/// The part of an event's id between the TCK's id and the type.
fn scope<'a>(event: &'a Event) -> &'a str {
    let without_ends = event.id.split_once('/').and_then(|(_, rest)| rest.rsplitn(3, '/').nth(2));
    without_ends.unwrap_or(&event.id)
}

pub fn milliseconds(started_at: Timestamp, finished_at: Timestamp) -> f64 {
    Span { started_at, finished_at }.milliseconds()
}
