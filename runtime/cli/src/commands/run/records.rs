//! What a run or a replay shows and leaves behind: its header, transcript, trace and reports.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use testlab::events::RunResult;
use testlab::report::{BriefConsole, Console, Header, Terminal, Trace, Verbosity};
use testlab::settings::{Configuration, ConsoleForm, Defaulted, Settings};
use testlab::{Run, Tck, batched};

use crate::commands::report::Wanted;
use crate::session;

#[derive(clap::Args)]
pub struct RecordArgs {
    /// Where the transcript goes [default: ./logs]
    #[arg(short, long, value_name = "DIR")]
    logs_dir: Option<PathBuf>,
    /// Where the trace goes [default: ./data]
    #[arg(short, long, value_name = "DIR")]
    data_dir: Option<PathBuf>,
    /// Write a report: junit, json, html or an extension's format (repeatable)
    #[arg(long = "report", value_name = "NAME=FILE")]
    pub reports: Vec<Wanted>,
    /// Show only what needs an answer, and the final report
    #[arg(short, long)]
    pub quiet: bool,
    /// brief: a line for each test, then the failures. full: a line for each event. auto: brief on a terminal
    #[arg(long, value_name = "FORM", conflicts_with = "quiet")]
    console: Option<ConsoleForm>,
}

impl RecordArgs {
    /// The settings with these flags applied. The form of the console is settled too.
    pub fn settings(&mut self) -> Result<Settings> {
        let Configuration { mut settings, console, .. } = session::configuration(None)?;
        self.console.get_or_insert(console);
        settings.logs_dir.set(folder(self.logs_dir.as_ref(), &settings.logs_dir, "logs"));
        settings.data_dir.set(folder(self.data_dir.as_ref(), &settings.data_dir, "data"));
        Ok(settings)
    }

    fn is_brief(&self, terminal: &Terminal) -> bool {
        match self.console.unwrap_or_default() {
            _ if self.quiet => false,
            ConsoleForm::Auto => terminal.is_interactive(),
            form => form == ConsoleForm::Brief,
        }
    }

    /// Where the full form goes. The transcript always has it.
    fn in_full(&self, terminal: &Terminal) -> Terminal {
        if self.is_brief(terminal) { terminal.transcript_only() } else { terminal.clone() }
    }

    /// A package's warnings are for its author, so the brief form only counts them.
    pub fn show_warnings(&self, terminal: &Terminal, target: &Path, tck: &Tck) {
        let warnings = session::rendered(tck.warnings(), target);
        if tck.package().is_none() || !self.is_brief(terminal) || warnings.is_empty() {
            return terminal.err(&warnings);
        }
        terminal.transcript_only().err(&warnings);
        let count = session::counted(tck.warnings().len(), "warning");
        terminal.screen_only().err(&format!("note: the package has {count} for its author; see the transcript\n"));
    }

    /// `variables` are the names of the run's inputs.
    pub fn show_header(
        &self,
        terminal: &Terminal,
        settings: &Settings,
        target: &Path,
        variables: &[String],
        run: &Run,
    ) {
        if self.quiet {
            return;
        }
        let info = run.info();
        let header = Header {
            target: &target.to_string_lossy(),
            settings_file: settings.file.as_deref(),
            logs_dir: &settings.logs_dir.value,
            data_dir: &settings.data_dir.value,
            variables: &variables.iter().map(String::as_str).collect::<Vec<_>>(),
            steps: info.tests.iter().filter(|test| !test.skipped).map(|test| test.steps).sum(),
            network: &info.network,
            partial: info.partial,
        };
        self.in_full(terminal).out(&header.with_identity(&run.identity()));
        if self.is_brief(terminal) {
            // The settings file may come from the TCK's folder.
            let file =
                settings.file.iter().map(|file| session::escaped_lines(&format!("Settings: {}", file.display())));
            terminal.screen_only().out(&(BriefConsole::header(&info, &run.identity()) + &file.collect::<String>()));
        }
    }

    /// Plays `run` to the console and to a trace. Gives its result and the trace's file.
    pub async fn play(&self, terminal: &Terminal, settings: &Settings, run: Run) -> Result<(Arc<RunResult>, PathBuf)> {
        terminal.mask_with(run.masker().clone());
        let data_dir = &settings.data_dir.value;
        let trace = Trace::create(data_dir, &run.info().run_id, settings.limits.run_trace_bytes)
            .with_context(|| unwritable("trace", data_dir, "data"))?;
        let trace_file = trace.path().to_owned();
        let console =
            Console::new(self.in_full(terminal), if self.quiet { Verbosity::Quiet } else { Verbosity::Normal });
        let mut listeners = vec![batched(Box::new(trace)), batched(Box::new(console))];
        listeners.extend(self.is_brief(terminal).then(|| batched(Box::new(BriefConsole::new(terminal.screen_only())))));
        Ok((run.play(listeners).await, trace_file))
    }

    pub fn name_trace(&self, terminal: &Terminal, trace_file: &Path) {
        if !self.quiet {
            self.in_full(terminal).out(&format!("\nTrace: {}\n", trace_file.display()));
        }
        if let Some(transcript) = terminal.transcript_file().filter(|_| self.is_brief(terminal)) {
            terminal.screen_only().out(&format!(
                "Transcript: {}\nTrace: {}\n",
                transcript.display(),
                trace_file.display()
            ));
        }
    }
}

pub fn open_transcript(terminal: &Terminal, settings: &Settings, run_id: &str) -> Result<()> {
    let logs_dir = &settings.logs_dir.value;
    terminal.open_transcript(logs_dir, run_id).map(drop).with_context(|| unwritable("transcript", logs_dir, "logs"))
}

/// The records go to the working directory, unless a flag or a setting says otherwise.
fn folder(flag: Option<&PathBuf>, setting: &Defaulted<PathBuf>, local: &str) -> PathBuf {
    flag.or(setting.explicit()).cloned().unwrap_or_else(|| local.into())
}

fn unwritable(record: &str, folder: &Path, kind: &str) -> String {
    format!("cannot write the {record} under {} (--{kind}-dir chooses another folder)", folder.display())
}
