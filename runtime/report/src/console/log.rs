//! One line for each event.

use std::fmt::Write;
use std::sync::Arc;

use anstyle::Style;
use jiff::Timestamp;
use serde_json::Value;
use testlab_events::{
    Activity, Changes, Check, CheckpointUpdate, Component, Control, Entry, Exchange, Level, Location, Record, RunInfo,
    RunResult, Severity, StepRef, StepResult, Verdict,
};
use testlab_mask::truncate;

use super::{RED, YELLOW, findings, put};
use crate::escape;
use crate::text::plain;

/// How much of a body or an operand a line shows. The trace has more.
const PREVIEW_CHARS: usize = 500;

#[derive(Default)]
pub struct Log {
    /// `testlab.player.RUN_ID`
    player: String,
    /// The time of the last line in whole seconds, and its formatted text.
    clock: (i64, String),
    /// The line at hand, before it is escaped.
    message: String,
}

/// Where the lines of one record go.
struct Lines<'a> {
    log: &'a mut Log,
    text: &'a mut String,
}

impl Log {
    pub fn write(&mut self, record: &Record, text: &mut String) {
        self.set_clock(record.time);
        if let Entry::RunStarted(run) = &record.entry {
            self.player = format!("testlab.player.{}", escape(&run.run_id));
        }
        Lines { log: self, text }.entry(&record.entry);
    }

    fn set_clock(&mut self, time: Timestamp) {
        if self.clock.0 != time.as_second() {
            self.clock = (time.as_second(), format!("{time:.0}").replace('T', " ").replace('Z', ""));
        }
    }
}

impl Lines<'_> {
    fn entry(&mut self, entry: &Entry) {
        match entry {
            Entry::RunStarted(run) => self.run_started(run),
            Entry::CheckpointsPlanned(plan) => self.info(format_args!("checkpoints.planned {}", plan.len())),
            Entry::CheckpointUpdated(update) => self.checkpoint(update),
            Entry::TestStarted(test) => self.info(format_args!("test.started [{}]", test.id)),
            Entry::StepStarted { at, .. } => {
                self.step(Level::Info, "step.started", &at.step, format_args!("({})", at.step.phase.as_str()));
            }
            Entry::Activity { at, activity } => self.activity(&at.step, activity),
            Entry::StepFinished { result, .. } => self.step_finished(result),
            Entry::TestFinished(result) => {
                let (id, verdict, checks) = (&result.test.id, result.verdict.as_str(), result.assertions);
                let message =
                    format_args!("test.completed [{id}] {verdict} {}/{} checks passed", checks.passed, checks.total);
                self.line(level_of(result.verdict), None, message);
            }
            Entry::Control { control, .. } => self.control(control),
            Entry::RunFinished(result) => self.run_finished(result),
        }
    }

    fn run_started(&mut self, run: &RunInfo) {
        let partial = if run.partial { ", partial run" } else { "" };
        self.info(format_args!("job.started [{}] network {}{partial}", run.tck_id, run.network));
    }

    fn run_finished(&mut self, result: &RunResult) {
        let (name, reason) = match (result.verdict, &result.error) {
            (Verdict::Cancelled, _) => ("cancelled", ""),
            (_, None) if !result.caveats.is_empty() => {
                let kinds: Vec<&str> = result.caveats.iter().map(|caveat| caveat.kind.as_str()).collect();
                return self.info(format_args!("job.completed [PASSED] with caveats: {}", kinds.join(", ")));
            }
            (_, None) => ("completed", ""),
            // Whoever refused the run prints the reason, to stderr.
            _ if result.refused => ("failed", " refused"),
            (_, Some(error)) => return self.line(Level::Error, None, format_args!("job.failed [FAILED] {error}")),
        };
        self.line(level_of(result.verdict), None, format_args!("job.{name} [{}]{reason}", result.verdict.as_str()));
    }

    fn checkpoint(&mut self, CheckpointUpdate { index, checkpoint, .. }: &CheckpointUpdate) {
        let entry = &checkpoint.entry;
        let (step, state) = (entry.step_id.as_ref().unwrap_or(&entry.position), serde_json::json!(checkpoint.state));
        self.info(format_args!("checkpoint.updated #{} [{}] {step} → {}", index + 1, entry.test_id, plain(&state)));
    }

    fn control(&mut self, control: &Control) {
        let (name, done, failed, Changes { done: ids, failed: reasons }) = match control {
            Control::Paused => return self.info(format_args!("job.paused")),
            Control::Resumed => return self.info(format_args!("job.resumed")),
            Control::Cancelling => return self.line(Level::Warning, None, format_args!("job.cancelling")),
            Control::Held(changes) => ("held", "withdrawn", "kept", changes),
            Control::Restored(changes) => ("restored", "restored", "lost", changes),
        };
        self.info(format_args!("job.{name} {} {done}", ids.len()));
        for (id, reason) in reasons {
            self.line(Level::Warning, None, format_args!("job.{name} {failed} {id}: {reason}"));
        }
    }

    fn activity(&mut self, step: &StepRef, activity: &Activity) {
        let mut info = |name: &str, detail: std::fmt::Arguments| self.step(Level::Info, name, step, detail);
        match activity {
            Activity::Listening(at) => info("step.listening", format_args!("— call {} {}", at.method, at.url)),
            Activity::Waiting { listener: at, timeout_s } => {
                info("step.waiting", format_args!("— call {} {} (up to {timeout_s:.0}s)", at.method, at.url));
            }
            Activity::Suspended { remaining_s, .. } => info("step.suspended", format_args!("{remaining_s:.0}s left")),
            Activity::Received { call, waited_ms, .. } => {
                let refused = call.refused.as_ref().map(|reason| format!(" refused: {reason}")).unwrap_or_default();
                let (method, path, body) = (&call.method, &call.path, body(call.body.as_ref()));
                info("step.received", format_args!("← {method} {path} after {waited_ms}ms{refused}{body}"));
            }
            Activity::Selecting { selection, timeout_s } => {
                let options = selection.options.len();
                info("step.selecting", format_args!("— choose 1 of {options} (up to {timeout_s:.0}s)"));
            }
            Activity::Selected { option, waited_ms } => {
                info("step.selected", format_args!("→ {} after {waited_ms}ms", option.id));
            }
            Activity::Call(call) => self.call(step, call),
            Activity::Denied { component, target, failure } => {
                let detail = format_args!("{} may not use {target} — {}", component.name, failure.message);
                self.step(Level::Error, "step.denied", step, detail);
            }
            Activity::Log { component, level, text } => {
                text.lines().for_each(|line| self.quote(*level, component, "log", step, line));
            }
            Activity::Custom { component, name, data } => {
                self.quote(Level::Info, component, "event", step, &format!("{name} {}", preview(data)));
            }
        }
    }

    fn call(&mut self, step: &StepRef, call: &Exchange) {
        let (index, method, url) = (call.index, &call.request.method, &call.request.url);
        let level = if call.response.is_ok() { Level::Info } else { Level::Warning };
        self.step(level, "step.call", step, format_args!("#{index} → {method} {url} ← {}", reply(call)));
    }

    fn step_finished(&mut self, result: &StepResult) {
        for check in result.checks.iter().filter(|check| !check.passed) {
            self.failed_check(&result.step, check);
        }
        for (title, reason, source) in findings::doubts(result) {
            self.step(Level::Warning, "check.doubtful", &result.step, format_args!("{title} — {reason}{}", at(source)));
        }
        let name = match result.verdict {
            Verdict::Passed => "step.completed",
            Verdict::Skipped => "step.skipped",
            Verdict::Failed | Verdict::Cancelled => "step.failed",
        };
        let error =
            result.failure.as_ref().map(|failure| format!(" — {failure}{}", at(&result.failed_at))).unwrap_or_default();
        let detail = format_args!("{} {}ms{error}", result.verdict.as_str(), result.span.milliseconds() as u64);
        self.step(level_of(result.verdict), name, &result.step, detail);
        if let Some(call) = &result.call {
            let request = &call.request;
            let reply_body = call.response.as_ref().ok().and_then(|response| response.body.as_ref());
            put!(
                self.text,
                "  → {}",
                escape(&format!("{} {}{}", request.method, request.url, body(request.body.as_ref())))
            );
            put!(self.text, "  ← {}", escape(&format!("{}{}", reply(call), body(reply_body))));
        }
    }

    fn failed_check(&mut self, step: &StepRef, check: &Check) {
        let (level, soft) = match check.severity {
            Severity::Hard => (Level::Error, ""),
            Severity::Soft => (Level::Warning, " (soft)"),
        };
        let (title, reason) = (findings::title(check), findings::reason(check));
        self.step(level, "check.failed", step, format_args!("{title}{soft} — {reason}{}", at(&check.source)));
    }

    /// Writes a line that a component produced. It is logged under the component's name, and set off by `│`.
    fn quote(&mut self, level: Level, component: &Component, kind: &str, step: &StepRef, words: &str) {
        let message = format_args!("component.{kind} [{}] {} │ {words}", step.test.id, step.step_id());
        self.line(level, Some(component), message);
    }

    fn step(&mut self, level: Level, name: &str, step: &StepRef, detail: std::fmt::Arguments) {
        self.line(level, None, format_args!("{name} [{}] {} {} {detail}", step.test.id, step.step_id(), step.uses));
    }

    fn info(&mut self, message: std::fmt::Arguments) {
        self.line(Level::Info, None, message);
    }

    fn line(&mut self, level: Level, component: Option<&Component>, message: std::fmt::Arguments) {
        let Log { player, clock: (_, clock), message: unescaped } = &mut *self.log;
        unescaped.clear();
        // Writing to a `String` cannot fail.
        let _ = unescaped.write_fmt(message);
        let (level, style) = match level {
            Level::Debug => ("DEBUG   ", Style::new().dimmed()),
            Level::Info => ("INFO    ", Style::new()),
            Level::Warning => ("WARNING ", YELLOW),
            Level::Error => ("ERROR   ", RED),
        };
        let component = component.map(|component| format!("testlab.component.{}", escape(&component.name)));
        let logger = component.as_ref().unwrap_or(player);
        put!(self.text, "{clock} [{style}{level}{style:#}] [{logger}] {}", escape(unescaped));
    }
}

fn at(source: &Option<Location>) -> String {
    source.as_ref().map(|source| format!(" (at {source})")).unwrap_or_default()
}

fn level_of(verdict: Verdict) -> Level {
    match verdict {
        Verdict::Passed | Verdict::Skipped => Level::Info,
        Verdict::Cancelled => Level::Warning,
        Verdict::Failed => Level::Error,
    }
}

pub fn reply(call: &Exchange) -> String {
    match &call.response {
        Ok(response) => format!("{} in {}ms", response.status_code, response.duration_ms as u64),
        Err(error) => format!("no reply: {error}"),
    }
}

fn body(body: Option<&Arc<Value>>) -> String {
    let shown = body.filter(|body| !body.is_null() && body.as_str() != Some(""));
    shown.map(|body| format!(" body={}", preview(body))).unwrap_or_default()
}

fn preview(value: &Value) -> String {
    truncate(&plain(value), PREVIEW_CHARS).into_owned()
}
