use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use testlab::report::Terminal;

use crate::session;

#[derive(clap::Args)]
pub struct Args {
    /// The settings file, in place of ./testlab.config.yaml and ~/.testlab/testlab.config.yaml
    #[arg(short, long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (settings, terminal) = (session::configuration(args.config.as_deref())?, Terminal::stdio());
    if args.json {
        session::print_json(&terminal, &settings.to_json())?;
    } else {
        terminal.out(&session::escaped_lines(&settings.to_text()));
    }
    Ok(ExitCode::SUCCESS)
}
