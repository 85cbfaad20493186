use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use testlab::Lab;
use testlab::compiler::editor_schemas;
use testlab::settings::Settings;

use crate::generated;

#[derive(clap::Args)]
pub struct Args {
    /// The folder for tck_index.schema.json and tck_test.schema.json
    #[arg(short, long, value_name = "DIR", default_value = ".testlab")]
    output: PathBuf,
    /// Write nothing, and fail if the files are out of date
    #[arg(long)]
    check: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let schemas = editor_schemas(Lab::new(Settings::default())?.catalog());
    let files = schemas.map(|(name, schema)| (name.to_owned(), format!("{schema:#}\n")));
    generated::write_or_check(&args.output, &files, args.check)
}
