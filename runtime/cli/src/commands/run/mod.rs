mod args;
mod evidence;
mod interaction;
mod keyboard;
mod records;

use std::num::NonZeroUsize;
use std::process::ExitCode;

use anyhow::Result;
use testlab::report::Terminal;
use testlab::settings::ServerMode;
use testlab::{Lab, RunOptions, Tck};

pub use args::{Args, InputArgs, KeyArgs, NetworkArgs};
pub use interaction::Interaction;
pub use records::{RecordArgs, open_transcript};

use super::report::Reports;
use super::serve;
use crate::session;

pub fn run(mut args: Args) -> Result<ExitCode> {
    let terminal = Terminal::stdio();
    // Errors are shown on this terminal and not left to `main`, so that the transcript has the reason.
    Ok(load_and_play(&mut args, &terminal).unwrap_or_else(|error| session::refuse(&terminal, &error)))
}

fn load_and_play(args: &mut Args, terminal: &Terminal) -> Result<ExitCode> {
    let mut settings = args.records.settings()?;
    args.network.apply(&mut settings);
    let mut options = RunOptions::default();
    options.inputs = args.inputs.read(&settings)?;
    (options.only, options.jobs) = (args.only.clone(), args.jobs);
    open_transcript(terminal, &settings, &options.run_id)?;

    let side_by_side = args.jobs > NonZeroUsize::MIN;
    let mut loading = args.keys.load_options();
    (loading.strict, loading.exact, loading.side_by_side) = (args.strict, args.exact, side_by_side);
    let lab = session::lab(settings)?;
    let tck = lab.load(&args.target, &loading).map_err(|error| session::unloadable(terminal, &args.target, error))?;
    args.records.show_warnings(terminal, &args.target, &tck);
    let reports = Reports::find(&lab, Some(&tck), &args.records.reports)?;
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
    let interaction = Interaction::new(terminal, args.choices.clone());
    options.operator = interaction.clone();
    let names: Vec<String> = options.inputs.keys().cloned().collect();
    let (run, pending) = match evidence::options(args)? {
        Some(evidence) => tck.prepare_with_evidence(options, &evidence).map(|(run, it)| (run, Some((evidence, it))))?,
        None => (tck.prepare(options)?, None),
    };
    args.records.show_header(terminal, lab.settings(), &args.target, &names, &run);
    // Masking starts only after approval, so that a TCK cannot hide what it asks for by declaring those words secret.
    if let Err(exit) = interaction.approve(&run, args.yes).await {
        return Ok(exit);
    }

    interaction.cancel_on_signals(&run)?;
    let (result, trace_file) = args.records.play(terminal, lab.settings(), run).await?;
    let exit = interaction.exit_code(&result);
    args.records.name_trace(terminal, &trace_file);
    let is_proven = match pending.filter(|_| !result.refused) {
        Some((evidence, pending)) => evidence::write(terminal, &evidence.file, pending, result, &trace_file).await?,
        None => true,
    };
    let is_reported = reports.write_of(terminal, &trace_file).await?;
    Ok(if exit == ExitCode::SUCCESS { session::exit_code(is_reported && is_proven) } else { exit })
}
