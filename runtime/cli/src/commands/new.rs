use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use testlab::report::Terminal;

use crate::scaffold::{self, Language};
use crate::session;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Start a TCK
    Tck {
        /// The folder to write; its name becomes the TCK's id
        dir: PathBuf,
    },
    /// Start an extension with steps of your own, and a TCK that uses it
    Step {
        /// The folder to write; its name becomes the extension's
        dir: PathBuf,
        /// The language to write it in
        #[arg(long, value_enum, default_value = "rust")]
        lang: Language,
    },
}

pub fn run(command: Command) -> Result<ExitCode> {
    let next_steps = match command {
        Command::Tck { dir } => scaffold::new_tck(&dir)?,
        Command::Step { dir, lang } => scaffold::new_step(&dir, lang)?,
    };
    Terminal::stdio().out(&session::escaped_lines(&next_steps));
    Ok(ExitCode::SUCCESS)
}
