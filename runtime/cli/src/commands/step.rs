use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use serde_json::Value;
use testlab::events::Entry;
use testlab::report::{Console, Terminal, Verbosity};
use testlab::settings::run_inputs;
use testlab::{RunOptions, event_stream};

use super::run::{Interaction, NetworkArgs};
use crate::session;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Try one step under the sandbox, with no TCK. It may reach the --allow targets and read the --var names
    Run(Args),
}

#[derive(clap::Args)]
pub struct Args {
    /// The component
    file: PathBuf,
    /// The step's id
    step: String,
    /// The step's parameters
    #[arg(long, value_name = "JSON", default_value = "{}")]
    with: String,
    /// A variable (repeatable)
    #[arg(long = "var", value_name = "NAME=VALUE")]
    variables: Vec<String>,
    #[command(flatten)]
    network: NetworkArgs,
}

pub fn run(Command::Run(args): Command) -> Result<ExitCode> {
    let with: Value = serde_json::from_str(&args.with).context("--with must be a JSON object")?;
    let mut settings = session::settings()?;
    args.network.apply(&mut settings);
    let mut options = RunOptions::default();
    options.inputs = run_inputs(None, &args.variables, &settings.limits)?;

    let terminal = Terminal::stdio();
    let readable = options.inputs.keys().cloned().collect();
    let loading = session::lab(settings)?.load_step(&args.file, &args.step, &with, readable);
    let tck = session::loaded(&terminal, &args.file, loading)?;
    session::block_on(false, async {
        let interaction = Interaction::new(&terminal, Vec::new());
        options.operator = interaction.clone();
        let run = tck.prepare(options)?;
        terminal.mask_with(run.masker().clone());
        let (listener, mut records) = event_stream();
        let console = Box::new(Console::new(terminal.clone(), Verbosity::Normal));
        interaction.cancel_on_signals(&run)?;
        let exit = interaction.exit_code(&*run.play(vec![console, listener]).await);
        while let Ok(record) = records.try_recv() {
            if let Entry::StepFinished { result, .. } = record.entry
                && let Some(output) = &result.output
            {
                terminal.out(&session::escaped_lines(&format!("\nOutput: {output:#}")));
            }
        }
        Ok(exit)
    })
}
