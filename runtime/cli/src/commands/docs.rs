use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use testlab::Lab;
use testlab::compiler::StepReference;
use testlab::report::Terminal;
use testlab::settings::Settings;

use crate::{generated, session};

#[derive(clap::Args)]
pub struct Args {
    /// The folder for the Markdown pages, or - for one document on stdout
    #[arg(short, long, value_name = "DIR", default_value = "docs/api-reference/steps")]
    output: PathBuf,
    /// Describe only this step (repeatable)
    #[arg(short, long = "step", value_name = "ID")]
    steps: Vec<String>,
    /// Print the steps' schemas as one JSON document
    #[arg(long, conflicts_with = "check")]
    json: bool,
    /// Write nothing, and fail if the pages are out of date
    #[arg(long)]
    check: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let lab = Lab::new(Settings::default())?;
    let reference = StepReference::new(lab.catalog(), &args.steps).map_err(anyhow::Error::msg)?;
    if args.json {
        session::print_json(&Terminal::stdio(), &reference.to_json())?;
    } else if args.output.as_os_str() == "-" {
        Terminal::stdio().out(&reference.document());
    } else {
        return generated::write_or_check(&args.output, &reference.pages(), args.check);
    }
    Ok(ExitCode::SUCCESS)
}
