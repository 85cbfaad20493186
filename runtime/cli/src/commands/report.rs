use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::str::FromStr;

use anyhow::{Context, Result};
use testlab::evidence::is_evidence;
use testlab::report::{RunReport, Terminal, write_private};
use testlab::{Lab, LoadOptions, Reporter, Tck};

use crate::session;

#[derive(clap::Args)]
pub struct Args {
    /// The .jsonl file that a run wrote, or its evidence
    trace: PathBuf,
    /// The identity that opens encrypted evidence [default: the setting keys_dir]
    #[arg(short = 'k', long, value_name = "DIR")]
    player_keys: Option<PathBuf>,
    /// Write a report: junit, json, html or an installed plugin's format (repeatable). Without it, JSON goes to stdout
    #[arg(long = "report", value_name = "NAME=FILE")]
    reports: Vec<Wanted>,
}

/// One `--report NAME=FILE`.
#[derive(Clone)]
pub struct Wanted {
    pub format: String,
    pub file: PathBuf,
}

impl FromStr for Wanted {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parts = text.split_once('=').filter(|(format, file)| !format.is_empty() && !file.is_empty());
        let (format, file) = parts.ok_or("write it as NAME=FILE, such as junit=report.xml")?;
        Ok(Self { format: format.to_owned(), file: file.into() })
    }
}

/// The reports to make. Their reporters are found first, so that an unknown format does not waste a run.
pub struct Reports(Vec<(Reporter, PathBuf)>);

impl Reports {
    pub fn find(lab: &Lab, tck: Option<&Tck>, wanted: &[Wanted]) -> Result<Self> {
        let find = |wanted: &Wanted| Ok((lab.reporter(&wanted.format, tck)?, wanted.file.clone()));
        wanted.iter().map(find).collect::<Result<_>>().map(Self)
    }

    pub async fn write_of(&self, terminal: &Terminal, trace: &Path) -> Result<bool> {
        if self.0.is_empty() { Ok(true) } else { self.write(terminal, &RunReport::read(trace)?).await }
    }

    /// Makes every report that can be made, and says whether all were.
    async fn write(&self, terminal: &Terminal, run: &RunReport) -> Result<bool> {
        let mut complete = true;
        for (reporter, file) in &self.0 {
            let rendered = reporter.render(run).await.with_context(|| format!("cannot make {}", file.display()));
            match rendered.and_then(|report| Ok(write_private(file, &report)?)) {
                Ok(()) => terminal.out(&format!("Report: {}\n", file.display())),
                Err(error) => {
                    session::refuse(terminal, &error);
                    complete = false;
                }
            }
        }
        Ok(complete)
    }
}

pub fn run(args: Args) -> Result<ExitCode> {
    let terminal = Terminal::stdio();
    if args.reports.is_empty() {
        session::print_json(&terminal, &read(&args)?)?;
        return Ok(ExitCode::SUCCESS);
    }
    let reports = Reports::find(&session::lab(session::settings()?)?, None, &args.reports)?;
    session::block_on(false, reports.write(&terminal, &read(&args)?)).map(session::exit_code)
}

fn read(args: &Args) -> Result<RunReport> {
    if !is_evidence(&args.trace) {
        return Ok(RunReport::read(&args.trace)?);
    }
    let mut options = LoadOptions::default();
    options.player_keys.clone_from(&args.player_keys);
    Ok(session::open_evidence(&session::lab(session::settings()?)?, &args.trace, &options)?.report()?)
}
