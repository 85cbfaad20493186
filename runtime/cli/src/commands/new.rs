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
        /// Write a test for each read operation of this OpenAPI file, and sketch the writes
        #[arg(long, value_name = "FILE")]
        from_openapi: Option<PathBuf>,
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
        Command::Tck { dir, from_openapi: None } => scaffold::new_tck(&dir)?,
        Command::Tck { dir, from_openapi: Some(file) } => scaffold::new_tck_from_openapi(&dir, &file)?,
        Command::Step { dir, lang } => scaffold::new_step(&dir, lang)?,
    };
    Terminal::stdio().out(&session::escaped_lines(&next_steps));
    Ok(ExitCode::SUCCESS)
}
