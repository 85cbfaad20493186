use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use testlab::Lab;
use testlab::compiler::editor_schemas;
use testlab::package::INDEX;
use testlab::settings::Settings;

use crate::{generated, session};

#[derive(clap::Args)]
pub struct Args {
    /// The TCK whose own components and plugins to cover [default: the index.yaml beside the output folder, if any]
    manifest: Option<PathBuf>,
    /// The folder for tck_index.schema.json and tck_test.schema.json
    #[arg(short, long, value_name = "DIR", default_value = ".testlab")]
    output: PathBuf,
    /// Write nothing, and fail if the files are out of date
    #[arg(long)]
    check: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let beside = Some(args.output.with_file_name(INDEX)).filter(|index| index.is_file());
    let schemas = match args.manifest.or(beside) {
        Some(manifest) => editor_schemas(&session::lab(session::settings()?)?.catalog_of(&manifest)?),
        None => editor_schemas(Lab::new(Settings::default())?.catalog()),
    };
    let files = schemas.map(|(name, schema)| (name.to_owned(), format!("{schema:#}\n")));
    generated::write_or_check(&args.output, &files, args.check)
}
