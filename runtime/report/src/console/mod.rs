//! What a person sees of a run.

mod brief;
mod briefing;
mod findings;
mod log;
mod notice;
mod progress;
mod summary;

use std::io;

use anstyle::{AnsiColor, Style};
use testlab_events::{Entry, Listener, Record, Verdict};

pub use self::brief::BriefConsole;
pub use self::briefing::{Header, checkpoint_list};
use self::log::Log;
use self::progress::Progress;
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
    progress: Progress,
}

impl Console {
    pub fn new(terminal: Terminal, verbosity: Verbosity) -> Self {
        Self { terminal, verbosity, log: Log::default(), text: String::new(), progress: Progress::default() }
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
                self.progress.follow(&record.entry, &self.terminal);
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
