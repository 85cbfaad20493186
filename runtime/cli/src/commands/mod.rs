//! One module for each command, with its `Args` and its `run`.

mod clean;
mod compile;
mod completions;
mod config;
mod docs;
mod doctor;
mod inspect;
mod keygen;
mod mutate;
mod new;
mod plugins;
mod replay;
mod report;
mod run;
mod schema;
mod serve;
mod step;
mod users;
mod validate;
mod verify;

use std::process::ExitCode;

use anyhow::Result;

use crate::session::{self, COMPILE_HELPER};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run a package or a manifest
    Run(Box<run::Args>),
    /// Try the bindings, and name the setting behind each fault
    Doctor(doctor::Args),
    /// Remove what killed runs have left on the bound connectors
    Clean(clean::Args),
    /// Check a run's evidence, and compute its verdict again
    Verify(verify::Args),
    /// Play a kit on the replies in a run's evidence, with no system
    Replay(replay::Args),
    /// Break the replies in a run's evidence one at a time, and show which faults a kit would let pass
    Mutate(mutate::Args),
    /// Run TCKs as jobs, behind an HTTP API and a web page
    Serve(serve::Args),
    /// Manage who may use the server
    #[command(subcommand)]
    Users(users::Command),
    /// Check a manifest and its tests, and list every fault
    Validate(validate::Args),
    /// Validate a TCK and pack it into a .tck file: readable, signed or encrypted
    Compile(compile::Args),
    /// Verify a package and describe it, running none of its code
    Inspect(inspect::Args),
    /// Make an identity for signing and opening packages
    Keygen(keygen::Args),
    /// Make reports from a run's trace or evidence
    Report(report::Args),
    /// Start a TCK, or an extension with steps of your own
    #[command(subcommand)]
    New(new::Command),
    /// Work with one step of a component
    #[command(subcommand)]
    Step(step::Command),
    /// List the extensions: built in, shipped and installed
    Plugins(plugins::Args),
    /// Show the settings and bindings in force
    Config(config::Args),
    /// Write the step reference
    Docs(docs::Args),
    /// Write the JSON Schemas of manifests and tests, for editors
    Schema(schema::Args),
    /// Print a script that completes testlab's arguments in a shell
    Completions(completions::Args),
    #[command(name = COMPILE_HELPER, hide = true)]
    CompileHelper,
    /// Serve one run on stdin and stdout, for the Python module
    #[command(hide = true)]
    Embed,
}

impl Command {
    pub fn run(self) -> Result<ExitCode> {
        match self {
            Self::Run(args) => run::run(*args),
            Self::Doctor(args) => doctor::run(args),
            Self::Clean(args) => clean::run(args),
            Self::Verify(args) => verify::run(args),
            Self::Replay(args) => replay::run(args),
            Self::Mutate(args) => mutate::run(args),
            Self::Serve(args) => serve::run(args),
            Self::Users(command) => users::run(command),
            Self::Validate(args) => validate::run(args),
            Self::Compile(args) => compile::run(args),
            Self::Inspect(args) => inspect::run(args),
            Self::Keygen(args) => keygen::run(args),
            Self::Report(args) => report::run(args),
            Self::New(command) => new::run(command),
            Self::Step(command) => step::run(command),
            Self::Plugins(args) => plugins::run(args),
            Self::Config(args) => config::run(args),
            Self::Docs(args) => docs::run(args),
            Self::Schema(args) => schema::run(args),
            Self::Completions(args) => completions::run(args),
            Self::Embed => session::block_on(true, async {
                Ok(session::exit_code(testlab_server::serve_embedded(session::compile_helper()?).await))
            }),
            Self::CompileHelper => Ok(testlab::sandbox::compile_helper_main()),
        }
    }
}
