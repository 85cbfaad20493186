//! The short form of a run: a line for each test, then the failures, then one summary.

use std::io;

use anstyle::Style;
use serde_json::Value;
use testlab_contract::{Failure, Phase};
use testlab_events::{
    Activity, Check, Entry, Identity, Level, Listener, Location, Record, RunInfo, RunResult, Severity, StepResult,
    TEST_CANCELLED, TestResult, Verdict,
};
use testlab_language::operator_names;
use testlab_mask::truncate;

use super::progress::Progress;
use super::{BOLD, GREEN, RED, YELLOW, findings, log, notice, put, style_of};
use crate::text::{caveat_line, counted, plain, signer_line};
use crate::{Terminal, escape, policy};

const DIM: Style = Style::new().dimmed();
const LONGEST_VALUE: usize = 300;
/// A loop can fail one check in thousands of rounds. The transcript has them all.
const MOST_CHECKS: usize = 5;

/// Prints a line for each test and a notice for each wait and choice, and at the end the failures and a summary.
pub struct BriefConsole {
    terminal: Terminal,
    progress: Progress,
    /// Written as each step ends, since the run's result need not keep the values.
    findings: String,
}

impl BriefConsole {
    pub fn new(terminal: Terminal) -> Self {
        Self { terminal, progress: Progress::default(), findings: String::new() }
    }

    /// Says what is about to run.
    pub fn header(run: &RunInfo, identity: &Identity) -> String {
        let (verb, mut text) = (if identity.replay { "Replaying" } else { "Running" }, String::new());
        let title = escape(&format!("{} {}", run.tck_name, run.tck_version)).trim_end().to_owned();
        put!(text, "{BOLD}{verb} {title}{BOLD:#}: {}, {} network", counted(run.tests.len(), "test"), run.network);
        identity.tck.signer.iter().for_each(|signer| put!(text, "Signer: {}", escape(&signer_line(signer))));
        text
    }

    fn show(&self, text: &str) {
        if !text.is_empty() {
            self.terminal.show(text);
        }
    }
}

impl Listener for BriefConsole {
    fn record(&mut self, record: &Record) -> io::Result<()> {
        self.progress.follow(&record.entry, &self.terminal);
        let mut text = String::new();
        match &record.entry {
            Entry::StepFinished { result, .. } => write_findings(result, &mut self.findings),
            Entry::TestFinished(result) => write_test(result, &mut text),
            Entry::Activity {
                activity: Activity::Log { component, level: Level::Warning | Level::Error, text: words },
                ..
            } => {
                words.lines().for_each(|line| {
                    put!(text, "  {YELLOW}NOTE{YELLOW:#} {} │ {}", escape(&component.name), escape(line))
                });
            }
            Entry::RunFinished(result) if !result.refused => {
                text = std::mem::take(&mut self.findings);
                write_summary(result, &mut text);
            }
            _ if !record.delayed => notice::write(record, &mut text),
            _ => {}
        }
        self.show(&text);
        Ok(())
    }

    fn preview(&mut self, record: &Record) {
        let mut text = String::new();
        notice::write(record, &mut text);
        self.show(&text);
    }
}

fn write_test(result: &TestResult, text: &mut String) {
    let word = match result.verdict {
        Verdict::Passed => "PASS",
        Verdict::Failed => "FAIL",
        Verdict::Skipped => "SKIP",
        Verdict::Cancelled => "STOP",
    };
    let time =
        if result.verdict == Verdict::Skipped { String::new() } else { format!("{:.2}s", result.span.seconds()) };
    let style = style_of(result.verdict);
    put!(text, "  {style}{word}{style:#} {DIM}[{time:>7}]{DIM:#} {}", escape(&result.test.name));
}

fn write_findings(result: &StepResult, text: &mut String) {
    let step = &result.step;
    let is_teardown = step.phase == Phase::Teardown;
    let place = format!("{} > {}{}", step.test.name, if is_teardown { "teardown > " } else { "" }, step.step_id());
    let heading = |decides: bool, source: &Option<Location>, text: &mut String| {
        let (style, word) = if decides && !is_teardown { (RED, "Failed") } else { (YELLOW, "Warning") };
        put!(text, "\n{style}{word}:{style:#} {BOLD}{}{BOLD:#}", escape(&place));
        write_source(source, text);
    };
    let is_nested_check =
        |check: &Check| !check.passed && check.severity == Severity::Hard && check.step.parent.is_some();
    let is_cancelled = |failure: &Failure| [TEST_CANCELLED, "STEP_CANCELLED"].contains(&&*failure.code);
    // A step whose nested check has failed only quotes that check.
    let repeats_check = |failure: &Failure| {
        result
            .checks
            .iter()
            .any(|it| is_nested_check(it) && !it.message.is_empty() && failure.message.contains(&it.message))
    };
    if result.failure.as_ref().is_some_and(is_cancelled) {
        put!(text, "\n{YELLOW}Stopped:{YELLOW:#} {BOLD}{}{BOLD:#}", escape(&place));
        result.failure.iter().for_each(|failure| put!(text, "  {}", escape(&failure.message)));
    } else if let Some(failure) = result.failure.as_ref().filter(|failure| !repeats_check(failure)) {
        heading(true, &result.failed_at, text);
        let difference = policy::difference(&failure.code, failure.context.as_deref());
        let lines = failure.message.lines().map(str::to_owned).chain(difference).chain(findings::advice(failure));
        lines.for_each(|line| put!(text, "  {}", escape(&line)));
    }
    let failed: Vec<&Check> = result.checks.iter().filter(|check| !check.passed).collect();
    // Soft failures must not crowd out the one that decides.
    let (hard, soft): (Vec<&Check>, Vec<&Check>) = failed.iter().partition(|check| check.severity == Severity::Hard);
    for check in hard.into_iter().chain(soft).take(MOST_CHECKS) {
        heading(check.severity == Severity::Hard, &check.source, text);
        write_check(check, result, text);
    }
    if failed.len() > MOST_CHECKS {
        put!(text, "\n{} more checks of {} failed; see the transcript.", failed.len() - MOST_CHECKS, escape(&place));
    }
    for (_, reason, source) in findings::doubts(result).into_iter().take(MOST_CHECKS) {
        put!(text, "\n{YELLOW}Doubtful:{YELLOW:#} {BOLD}{}{BOLD:#}", escape(&place));
        write_source(source, text);
        put!(text, "  {}", escape(reason));
    }
}

fn write_source(source: &Option<Location>, text: &mut String) {
    let Some(source) = source else { return };
    put!(text, "  {DIM}-->{DIM:#} {}", escape(&source.to_string()));
    source.quote.iter().for_each(|line| put!(text, "   {DIM}│{DIM:#}  {}", escape(line)));
}

fn write_check(check: &Check, step: &StepResult, text: &mut String) {
    let mut row = |title: &str, value: &str| put!(text, "  {title:9} {}", escape(&truncate(value, LONGEST_VALUE)));
    if check.name.is_some() {
        row("check:", &findings::title(check));
    }
    if !check.message.is_empty() {
        row("reason:", &check.message);
    }
    let (expected, actual): (&Value, &Value) = (&check.expected, &check.actual);
    // Other checks say it all in their message, and a null would misstate what a path that finds nothing has found.
    let has_values = match &check.component {
        Some(_) => !(expected.is_null() && actual.is_null()),
        None => operator_names().any(|name| name == check.assertion) && !check.message.contains("` finds nothing"),
    };
    if has_values {
        let operand = if expected.is_null() { String::new() } else { expected.to_string() };
        let operator = if check.component.is_some() || (check.assertion == "equals" && !expected.is_null()) {
            ""
        } else {
            &check.assertion
        };
        row("expected:", format!("{} {operand}", operator.replace('_', " ")).trim());
        row("actual:", &actual.to_string());
    }
    if let Some(round) = &check.round {
        row("round:", &format!("{}, of the item {}", round.index, plain(&round.item)));
    }
    if let Some(call) = step.call.as_ref().filter(|_| check.step.parent.is_none()) {
        row("call:", &format!("{} {} → {}", call.request.method, call.request.url, log::reply(call)));
    }
    if let Some(reply) = check.reply.as_ref().filter(|reply| !reply.body.is_null() && *reply.body != *actual) {
        row("reply:", &plain(&reply.body));
    }
}

fn write_summary(run: &RunResult, text: &mut String) {
    text.push('\n');
    run.apis.iter().for_each(|api| put!(text, "API {}: {} were exercised", escape(&api.id), api.summary()));
    run.caveats.iter().for_each(|caveat| put!(text, "{YELLOW}Caveat{YELLOW:#} {}", escape(&caveat_line(caveat))));
    let count = |verdict| run.tests.iter().filter(|test| test.verdict == verdict).count();
    let (passed, skipped) = (count(Verdict::Passed), count(Verdict::Skipped));
    let (failed, stopped) = (count(Verdict::Failed), count(Verdict::Cancelled));
    let stopped = if stopped > 0 { format!(", {stopped} stopped") } else { String::new() };
    // The counts below say as much.
    for error in run.error.iter().filter(|error| !error.starts_with(&format!("{failed} of "))) {
        put!(text, "{RED}Error:{RED:#} {}", escape(error));
    }
    let (style, word) = match run.verdict {
        Verdict::Passed if run.caveats.is_empty() => (GREEN, "PASSED"),
        Verdict::Passed => (YELLOW, "PASSED WITH CAVEATS"),
        _ if run.could_not_test() => (YELLOW, "COULD NOT TEST"),
        verdict => (RED, verdict.as_str()),
    };
    let checks = counted(run.tests.iter().map(|test| test.assertions.total).sum(), "check");
    let (style, seconds) = (style.bold(), run.span.seconds());
    put!(
        text,
        "{style}{word}{style:#}: {passed} passed, {failed} failed{stopped}, {skipped} skipped; {checks} in {seconds:.2}s"
    );
}
