use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use serde_json::json;
use testlab::report::Terminal;
use testlab::{Error, LoadOptions};

use crate::session;

#[derive(clap::Args)]
pub struct Args {
    /// The manifest, or the folder of its index.yaml
    manifest: PathBuf,
    /// Check the steps against this dataspace release, in place of the TCK's own
    #[arg(short = 'v', long = "version", value_name = "RELEASE")]
    release: Option<String>,
    /// Make errors of the warnings about the test syntax
    #[arg(long)]
    strict: bool,
    /// Make errors of the paths and schemas that exact rules refuse
    #[arg(long)]
    exact: bool,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let mut options = LoadOptions::default();
    (options.strict, options.exact, options.release) = (args.strict, args.exact, args.release);
    let terminal = Terminal::stdio();
    let load = || Ok(session::lab(session::settings()?)?.load_manifest(&args.manifest, &options));
    let loaded = load().unwrap_or_else(|error: anyhow::Error| Err(Error::Refused(format!("{error:#}"))));
    let (valid, diagnostics) = match &loaded {
        Ok(tck) => (true, tck.warnings()),
        Err(Error::Invalid(diagnostics)) => (false, diagnostics.as_slice()),
        Err(error) => {
            if args.json {
                session::print_json(
                    &terminal,
                    &json!({"valid": false, "diagnostics": [], "error": error.to_string()}),
                )?;
            }
            anyhow::bail!("{error}")
        }
    };
    if args.json {
        session::print_json(&terminal, &json!({"valid": valid, "diagnostics": diagnostics}))?;
    } else {
        let verdict = if valid { "valid" } else { "not valid" };
        terminal.out(&session::rendered(diagnostics, &args.manifest));
        terminal.out(&format!("{} is {verdict}: {}\n", args.manifest.display(), session::tally(diagnostics)));
    }
    // Leak the plan: the process is about to exit, and freeing a large plan takes a good part of the time to build it.
    std::mem::forget(loaded);
    Ok(session::exit_code(valid))
}
