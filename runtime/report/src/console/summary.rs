//! The boxed report at the end of a run.

use std::borrow::Cow;

use testlab_events::{AssertionSummary, RunResult, Span, TestResult, Verdict};
use unicode_width::UnicodeWidthStr;

use super::{BOLD, PARTIAL, RED, Verbosity, YELLOW, findings, put, style_of};
use crate::escape;
use crate::text::{caveat_line, padding};

const LEAST_LABEL_WIDTH: usize = 43;
const LEAST_INNER_WIDTH: usize = 78;
/// What a row holds besides its label.
const ROW_WIDTH: usize = 21;

struct Row<'a> {
    label: Cow<'a, str>,
    verdict: Verdict,
    span: Span,
}

struct Table<'a> {
    title: String,
    column: &'static str,
    rows: Vec<Row<'a>>,
    has_caveats: bool,
    verdict: Verdict,
    span: Span,
}

pub fn write(run: &RunResult, verbosity: Verbosity, text: &mut String) {
    let shown =
        |test: &&TestResult| verbosity == Verbosity::Normal || test.steps.iter().any(|step| findings::has_any(step));
    let tests: Vec<_> =
        run.tests.iter().map(AsRef::as_ref).filter(shown).map(|test| (test, Table::of_test(test))).collect();
    let summary = Table::of_run(run);
    let rows = tests.iter().flat_map(|(_, table)| &table.rows).chain(&summary.rows);
    let label_width = rows.map(|row| row.label.width()).fold(LEAST_LABEL_WIDTH, usize::max);

    for (test, table) in &tests {
        table.write(label_width, text);
        test.steps.iter().filter(|step| findings::has_any(step)).for_each(|step| findings::write(step, text));
        if !test.steps.is_empty() {
            write_assertions(test.assertions, text);
        }
    }
    summary.write(label_width, text);
    for api in &run.apis {
        put!(text, "\n  API {}: {} were exercised", escape(&api.id), api.summary());
    }
    if let Some(error) = &run.error {
        put!(text, "\n  {RED}The run failed: {}{RED:#}", escape(error));
    }
    if !run.caveats.is_empty() {
        write_caveats(run, text);
    }
    if run.run.partial {
        put!(text, "\n  {YELLOW}{PARTIAL}{YELLOW:#}");
    }
}

impl<'a> Table<'a> {
    fn of_test(test: &'a TestResult) -> Self {
        let rows =
            test.steps.iter().map(|it| Row { label: escape(&it.step.label), verdict: it.verdict, span: it.span });
        let title = format!("Test: {}", escape(&test.test.name));
        Self { title, column: "STEP", rows: rows.collect(), has_caveats: false, verdict: test.verdict, span: test.span }
    }

    fn of_run(run: &'a RunResult) -> Self {
        let rows = run.tests.iter().map(|it| Row { label: escape(&it.test.name), verdict: it.verdict, span: it.span });
        let title = if run.run.partial { "TCK RUN SUMMARY (PARTIAL)" } else { "TCK RUN SUMMARY" }.to_owned();
        Self {
            title,
            column: "TEST",
            rows: rows.collect(),
            has_caveats: !run.caveats.is_empty(),
            verdict: run.verdict,
            span: run.span,
        }
    }

    fn write(&self, label_width: usize, text: &mut String) {
        let width = LEAST_INNER_WIDTH.max(label_width + ROW_WIDTH);
        let (rule, row_end) = ("=".repeat(width), " ".repeat(width - label_width - ROW_WIDTH));
        let margin = width.saturating_sub(self.title.width());
        let (left, right) = (" ".repeat(margin.div_ceil(2)), " ".repeat(margin / 2));
        put!(text, "\n╔{rule}╗\n║{left}{BOLD}{}{BOLD:#}{right}║\n╠{rule}╣", self.title);
        put!(text, "║  {}{} RESULT      TIME{row_end}║", self.column, padding(self.column, label_width + 2));
        put!(text, "║  {}  ║", "-".repeat(width - 4));
        for Row { label, verdict, span } in &self.rows {
            let ((mark, word), style, fill) =
                (mark_and_word(*verdict), style_of(*verdict), padding(label, label_width));
            let time = if *verdict == Verdict::Skipped { "-".to_owned() } else { seconds(*span) };
            put!(text, "║  {style}{mark}{style:#} {label}{fill} {style}{word:>6}{style:#}  {time:>8}{row_end}║");
        }
        let count = |verdict| self.rows.iter().filter(|row| row.verdict == verdict).count();
        let (passed, skipped) = (count(Verdict::Passed), count(Verdict::Skipped));
        let (failed, total) = (self.rows.len() - passed - skipped, seconds(self.span));
        let result = format!("  RESULT: {}", mark_and_word(self.verdict).1);
        let style = if self.has_caveats && self.verdict == Verdict::Passed { YELLOW } else { style_of(self.verdict) };
        let counts = format!("  |  {passed} passed  {failed} failed  {skipped} skipped  |  Total: {total}");
        let fill = padding(&counts, width - result.len());
        put!(text, "╠{rule}╣\n║{style}{result}{style:#}{counts}{fill}║\n╚{rule}╝");
    }
}

fn mark_and_word(verdict: Verdict) -> (char, &'static str) {
    match verdict {
        Verdict::Passed => ('✓', "PASS"),
        Verdict::Failed => ('✗', "FAIL"),
        Verdict::Cancelled => ('✗', "CANCEL"),
        Verdict::Skipped => ('-', "SKIP"),
    }
}

fn seconds(span: Span) -> String {
    format!("{:.1}s", span.seconds())
}

fn write_caveats(run: &RunResult, text: &mut String) {
    let title = match run.verdict {
        Verdict::Passed => "PASSED WITH CAVEATS",
        _ if run.could_not_test() => "COULD NOT TEST",
        _ => "Caveats:",
    };
    put!(text, "\n  {YELLOW}{title}{YELLOW:#}");
    run.caveats.iter().for_each(|caveat| put!(text, "  - {}", escape(&caveat_line(caveat))));
}

fn write_assertions(summary: AssertionSummary, text: &mut String) {
    let AssertionSummary { declared, total, passed, failed_hard, failed_soft } = summary;
    put!(text, "\n  Assertions: {total} total, {passed} passed, {failed_hard} hard-failed, {failed_soft} soft-failed");
    if declared > total {
        put!(text, "  {YELLOW}Note: {} of {declared} declared checks were not evaluated.{YELLOW:#}", declared - total);
    } else if total == 0 {
        put!(text, "  {YELLOW}Note: this test checked nothing.{YELLOW:#}");
    }
}
