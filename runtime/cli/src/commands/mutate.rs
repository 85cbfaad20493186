use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Once;

use anyhow::{Result, anyhow, ensure};
use testlab::evidence::{Acceptances, MutationOptions};
use testlab::report::{Terminal, write_private};

use super::report::Wanted;
use super::run::KeyArgs;
use crate::session::{self, counted};

#[derive(clap::Args)]
pub struct Args {
    /// The file that `run --evidence` wrote
    evidence: PathBuf,
    /// A folder, manifest or package to judge in place of the enclosed kit
    #[arg(long, value_name = "KIT")]
    kit: Option<PathBuf>,
    /// Break only this test, by its file name or id (repeatable)
    #[arg(long, value_name = "TEST")]
    only: Vec<String>,
    /// Play at most so many mutants of each test [default: 24 to 3000, by the test's size]
    #[arg(long, value_name = "COUNT")]
    per_test: Option<NonZeroUsize>,
    /// Exit with 1 if the score is lower
    #[arg(long, value_name = "PERCENT", value_parser = percentage)]
    min_score: Option<f64>,
    /// Exit with 1 if no mutant could fail some check
    #[arg(long)]
    deny_idle: bool,
    /// The survivors that the author accepts [default: accepted-mutants.yaml beside the kit]
    #[arg(long, value_name = "FILE")]
    accepted: Option<PathBuf>,
    /// Write a report: html or json (repeatable)
    #[arg(long = "report", value_name = "NAME=FILE")]
    reports: Vec<Wanted>,
    /// List every part that nothing checks
    #[arg(long)]
    all: bool,
    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    keys: KeyArgs,
}

fn percentage(text: &str) -> Result<f64, &'static str> {
    let number = text.trim().trim_end_matches('%').parse().ok();
    number.filter(|number| (0.0..=100.0).contains(number)).ok_or("give a number from 0 to 100")
}

pub fn run(args: Args) -> Result<ExitCode> {
    for Wanted { format, .. } in &args.reports {
        ensure!(
            ["html", "json"].contains(&format.as_str()),
            "mutants have no report format `{format}`; use html or json"
        );
    }
    let (terminal, lab) = (Terminal::stdio(), session::lab(session::settings()?)?);
    let accepted = args.accepted.clone().or_else(|| args.kit.as_deref().and_then(accepted_beside));
    let acceptances = accepted.map(|file| Acceptances::read(&file, &lab.settings().limits)).transpose()?;
    let mut options = MutationOptions::default();
    (options.acceptances, options.only, options.per_test) = (acceptances.unwrap_or_default(), args.only, args.per_test);
    let evidence = session::open_evidence(&lab, &args.evidence, &args.keys.load_options())?;
    let replayable = session::replayable(&terminal, &evidence, args.kit.as_deref())?;

    let begun = Once::new();
    let progress = |done: usize, all: usize| {
        if !args.json {
            begun.call_once(|| terminal.start_progress(all as u64));
            terminal.update_progress(done as u64, "mutants");
        }
    };
    let report = replayable.mutate(&options, &progress);
    terminal.end_progress();
    let report = report?;

    match args.json {
        true => session::print_json(&terminal, &report)?,
        false => terminal.show(&report.text(args.all)),
    }
    for Wanted { format, file } in &args.reports {
        let text = if format == "html" {
            report.html().map_err(|it| anyhow!(it))?
        } else {
            serde_json::to_string_pretty(&report)?
        };
        write_private(file, text.as_bytes())?;
    }
    if let Some(least) = args.min_score {
        let score = report.score.ok_or_else(|| anyhow!("no mutant was caught or survived, so there is no score"))?;
        ensure!(score >= least, "the score is {score}%, and --min-score asks for {least}%");
    }
    let idle = report.idle_checks.len();
    ensure!(idle == 0 || !args.deny_idle, "no mutant could fail {}, which --deny-idle forbids", counted(idle, "check"));
    Ok(ExitCode::SUCCESS)
}

fn accepted_beside(kit: &Path) -> Option<PathBuf> {
    let file = if kit.is_dir() { kit.join(Acceptances::FILE) } else { kit.with_file_name(Acceptances::FILE) };
    file.exists().then_some(file)
}
