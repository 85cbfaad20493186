use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, SystemTime};

use anyhow::Result;
use testlab::Lab;
use testlab::evidence::Evidence;
use testlab::report::Terminal;
use testlab::settings::run_inputs;
use walkdir::WalkDir;

use super::report::Reports;
use super::run::{Interaction, KeyArgs, RecordArgs, open_transcript};
use crate::session;

const WATCH_INTERVAL: Duration = Duration::from_millis(150);

#[derive(clap::Args)]
pub struct Args {
    /// The file that `run --evidence` wrote
    evidence: PathBuf,
    /// A folder, manifest or package to play in place of the enclosed kit
    #[arg(long, value_name = "KIT")]
    kit: Option<PathBuf>,
    /// Replay only this test, by file name or id (repeatable)
    #[arg(long, value_name = "TEST")]
    only: Vec<String>,
    /// Replay again whenever a file of the kit changes
    #[arg(short, long, requires = "kit")]
    watch: bool,
    /// A run variable, which beats the recorded one (repeatable)
    #[arg(long = "var", value_name = "NAME=VALUE")]
    variables: Vec<String>,
    /// Fail every check that does not also pass by exact rules
    #[arg(long)]
    exact: bool,
    #[command(flatten)]
    keys: KeyArgs,
    #[command(flatten)]
    records: RecordArgs,
}

pub fn run(mut args: Args) -> Result<ExitCode> {
    let settings = args.records.settings()?;
    let (lab, mut options) = (session::lab(settings)?, args.keys.load_options());
    options.exact = args.exact;
    let evidence = session::open_evidence(&lab, &args.evidence, &options)?;
    loop {
        let watched = args.kit.as_deref().filter(|_| args.watch).map(|kit| (kit, state_of(kit)));
        let terminal = Terminal::stdio();
        let exit = replay(&args, &terminal, &lab, &evidence).unwrap_or_else(|it| session::refuse(&terminal, &it));
        let Some((kit, before)) = watched else { return Ok(exit) };
        terminal.out(&format!("\nWatching {}. Press Ctrl-C to stop.\n", kit.display()));
        until_changed(kit, before);
    }
}

fn replay(args: &Args, terminal: &Terminal, lab: &Lab, evidence: &Evidence) -> Result<ExitCode> {
    let replayable = session::replayable(terminal, evidence, args.kit.as_deref())?;
    let mut options = replayable.options();
    options.inputs.extend(run_inputs(None, &args.variables, &lab.settings().limits)?);
    if !args.only.is_empty() {
        options.only.clone_from(&args.only);
    }
    open_transcript(terminal, lab.settings(), &options.run_id)?;
    let reports = Reports::find(lab, Some(replayable.tck()), &args.records.reports)?;
    session::block_on(false, async {
        let (interaction, names) = (Interaction::unattended(terminal), Vec::from_iter(options.inputs.keys().cloned()));
        let run = replayable.prepare(options)?;
        args.records.show_header(terminal, lab.settings(), args.kit.as_ref().unwrap_or(&args.evidence), &names, &run);
        // A handler would outlast this replay, and swallow the Ctrl-C that is to end the watching.
        if !args.watch {
            interaction.cancel_on_signals(&run)?;
        }
        let (result, trace_file) = args.records.play(terminal, lab.settings(), run).await?;
        let exit = interaction.exit_code(&result);
        args.records.name_trace(terminal, &trace_file);
        let is_reported = reports.write_of(terminal, &trace_file).await?;
        Ok(if exit == ExitCode::SUCCESS { session::exit_code(is_reported) } else { exit })
    })
}

type State = Vec<(PathBuf, u64, Option<SystemTime>)>;

/// Returns once the kit has changed and come to rest, since an editor saves in several steps.
fn until_changed(kit: &Path, before: State) {
    let mut latest = before.clone();
    loop {
        std::thread::sleep(WATCH_INTERVAL);
        let earlier = std::mem::replace(&mut latest, state_of(kit));
        if latest == earlier && latest != before {
            return;
        }
    }
}

/// The kit's own files, and not the records that a replay may write beside them.
fn state_of(kit: &Path) -> State {
    let (root, manifest) = match kit.is_dir() {
        true => (kit, kit.join(testlab::package::INDEX)),
        false => (kit.parent().unwrap_or(kit), kit.to_owned()),
    };
    let places = ["tests", "schemas", "testdata", "apis", "components"].map(|folder| root.join(folder));
    let walk = |place| WalkDir::new(place).follow_links(true).sort_by_file_name();
    let state = |entry: walkdir::DirEntry| {
        // Editors keep their swap files hidden.
        let is_own = entry.file_type().is_file() && !entry.file_name().as_encoded_bytes().starts_with(b".");
        let metadata = entry.metadata().ok().filter(|_| is_own)?;
        Some((entry.into_path(), metadata.len(), metadata.modified().ok()))
    };
    places.into_iter().chain([manifest]).flat_map(walk).flatten().filter_map(state).collect()
}
