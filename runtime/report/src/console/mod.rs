//! What a person sees of a run.

mod briefing;
mod findings;
mod log;
mod notice;
mod summary;

use std::io;

use anstyle::{AnsiColor, Style};
use testlab_events::{Entry, Listener, Record, Verdict};

pub use self::briefing::{Header, checkpoint_list};
use self::log::Log;
use crate::Terminal;

const GREEN: Style = AnsiColor::Green.on_default();
const RED: Style = AnsiColor::Red.on_default();
const YELLOW: Style = AnsiColor::Yellow.on_default();
const BOLD: Style = Style::new().bold();

const PARTIAL: &str = "PARTIAL RUN: some tests were left out, so this is no verdict on the whole TCK";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verbosity {
    /// Only what needs the operator, the tests with failures, and the summary.
    Quiet,
    Normal,
}

/// Prints a line for each event, a notice for each wait and choice, and the report at the end.
pub struct Console {
    terminal: Terminal,
    verbosity: Verbosity,
    log: Log,
    /// The text for the current records, collected so that it is printed in one write.
    text: String,
    steps_done: usize,
}

impl Console {
    pub fn new(terminal: Terminal, verbosity: Verbosity) -> Self {
        Self { terminal, verbosity, log: Log::default(), text: String::new(), steps_done: 0 }
    }

    fn follow_progress(&mut self, entry: &Entry) {
        match entry {
            Entry::RunStarted(run) => {
                let running = run.tests.iter().filter(|test| !test.skipped);
                self.terminal.start_progress(running.map(|test| test.steps as u64).sum());
            }
            Entry::StepStarted { at, .. } => self.terminal.update_progress(self.steps_done as u64, &at.step.label),
            Entry::StepFinished { .. } => self.steps_done += 1,
            Entry::TestFinished(result) if !result.test.skipped => {
                self.steps_done += result.test.steps.saturating_sub(result.steps.len());
            }
            Entry::RunFinished(_) => self.terminal.end_progress(),
            _ => {}
        }
    }

    fn flush(&mut self) {
        if !self.text.is_empty() {
            self.terminal.show(&self.text);
            self.text.clear();
        }
    }
}

impl Listener for Console {
    fn record(&mut self, record: &Record) -> io::Result<()> {
        self.record_all(std::slice::from_ref(record))
    }

    fn record_all(&mut self, records: &[Record]) -> io::Result<()> {
        for record in records {
            if self.verbosity == Verbosity::Normal {
                self.follow_progress(&record.entry);
                self.log.write(record, &mut self.text);
            }
            match &record.entry {
                Entry::RunFinished(result) if !result.refused => summary::write(result, self.verbosity, &mut self.text),
                _ if !record.delayed => notice::write(record, &mut self.text),
                _ => {}
            }
        }
        self.flush();
        Ok(())
    }

    fn preview(&mut self, record: &Record) {
        notice::write(record, &mut self.text);
        self.flush();
    }
}

fn style_of(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Passed => GREEN,
        Verdict::Failed | Verdict::Cancelled => RED,
        Verdict::Skipped => YELLOW,
    }
}

/// Appends a formatted line to a `String`.
macro_rules! put {
    ($text:expr, $($format:tt)*) => {{
        use std::fmt::Write as _;
        // Writing to a `String` cannot fail.
        let _ = writeln!($text, $($format)*);
    }};
}
use put;
