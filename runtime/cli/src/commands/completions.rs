use std::process::ExitCode;

use anyhow::Result;
use clap::CommandFactory;
use testlab::report::Terminal;

#[derive(clap::Args)]
pub struct Args {
    shell: clap_complete::Shell,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut crate::Cli::command(), "testlab", &mut script);
    Terminal::stdio().out(&String::from_utf8(script)?);
    Ok(ExitCode::SUCCESS)
}
