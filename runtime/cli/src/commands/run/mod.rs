mod args;
mod interaction;
mod keyboard;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use testlab::events::Listener;
use testlab::report::{Console, Header, Terminal, Trace, Verbosity};
use testlab::settings::{Defaulted, ServerMode, run_inputs};
use testlab::{Lab, LoadOptions, RunOptions, Tck};

pub use args::{Args, NetworkArgs};
pub use interaction::Interaction;

use super::report::Reports;
use super::serve;
use crate::session;

pub fn run(args: Args) -> Result<ExitCode> {
    let terminal = Terminal::stdio();
    // Errors are shown on this terminal and not left to `main`, so that the transcript has the reason.
    Ok(load_and_play(&args, &terminal).unwrap_or_else(|error| session::refuse(&terminal, &error)))
}

fn load_and_play(args: &Args, terminal: &Terminal) -> Result<ExitCode> {
    let mut settings = session::settings()?;
    args.network.apply(&mut settings);
    settings.logs_dir.set(folder(args.logs_dir.as_ref(), &settings.logs_dir, "logs"));
    settings.data_dir.set(folder(args.data_dir.as_ref(), &settings.data_dir, "data"));
    let mut options = RunOptions::default();
    options.inputs = run_inputs(args.config.as_deref(), &args.variables, &settings.limits)?;
    (options.only, options.jobs) = (args.only.clone(), args.jobs);
    let logs_dir = &settings.logs_dir.value;
    terminal.open_transcript(logs_dir, &options.run_id).with_context(|| unwritable("transcript", logs_dir, "logs"))?;

    let side_by_side = args.jobs > NonZeroUsize::MIN;
    let mut loading = LoadOptions::default();
    (loading.strict, loading.exact, loading.side_by_side) = (args.strict, args.exact, side_by_side);
    (loading.player_keys, loading.compiler_pub) = (args.player_keys.clone(), args.compiler_pub.clone());
    let lab = session::lab(settings)?;
    let tck = session::loaded(terminal, &args.target, lab.load(&args.target, &loading))?;
    let reports = Reports::find(&lab, Some(&tck), &args.reports)?;
    if lab.settings().server_mode != Some(ServerMode::Full) {
        return session::block_on(side_by_side, play(args, terminal, &lab, &tck, options, &reports));
    }
    session::block_on(true, async {
        let server = serve::beside_run(lab.settings()).await?;
        options.mocks = Some(server.mocks());
        let exit = play(args, terminal, &lab, &tck, options, &reports).await;
        server.shut_down().await;
        exit
    })
}

async fn play(
    args: &Args,
    terminal: &Terminal,
    lab: &Lab,
    tck: &Tck,
    mut options: RunOptions,
    reports: &Reports,
) -> Result<ExitCode> {
    let settings = lab.settings();
    let interaction = Interaction::new(terminal, args.choices.clone());
    options.operator = interaction.clone();
    let names: Vec<String> = options.inputs.keys().cloned().collect();
    let run = tck.prepare(options)?;

    let (info, data_dir) = (run.info(), &settings.data_dir.value);
    if !args.quiet {
        let header = Header {
            target: &args.target.to_string_lossy(),
            settings_file: settings.file.as_deref(),
            logs_dir: &settings.logs_dir.value,
            data_dir,
            variables: &names.iter().map(String::as_str).collect::<Vec<_>>(),
            steps: info.tests.iter().filter(|test| !test.skipped).map(|test| test.steps).sum(),
            network: &info.network,
            partial: info.partial,
        };
        terminal.out(&header.with_identity(&run.identity()));
    }
    if let Err(exit) = interaction.approve(&run, args.yes).await {
        return Ok(exit);
    }
    // Masking starts only after approval, so that a TCK cannot hide what it asks for by declaring those words secret.
    terminal.mask_with(run.masker().clone());

    let trace = Trace::create(data_dir, &info.run_id, settings.limits.run_trace_bytes)
        .with_context(|| unwritable("trace", data_dir, "data"))?;
    let trace_file = trace.path().to_owned();
    let console = Console::new(terminal.clone(), if args.quiet { Verbosity::Quiet } else { Verbosity::Normal });
    let listeners: Vec<Box<dyn Listener>> = vec![Box::new(trace), Box::new(console)];
    let exit = interaction.play(run, listeners).await?;
    if !args.quiet {
        terminal.out(&format!("\nTrace: {}\n", trace_file.display()));
    }
    let reported = reports.write(terminal, &trace_file).await?;
    Ok(if exit == ExitCode::SUCCESS { session::exit_code(reported) } else { exit })
}

/// `run` keeps its records in the working directory, unless a flag or a setting says otherwise.
fn folder(flag: Option<&PathBuf>, setting: &Defaulted<PathBuf>, local: &str) -> PathBuf {
    flag.or(setting.explicit()).cloned().unwrap_or_else(|| local.into())
}

fn unwritable(record: &str, folder: &Path, kind: &str) -> String {
    format!("cannot write the {record} under {} (--{kind}-dir chooses another folder)", folder.display())
}
