mod findings;
mod text;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use serde_json::json;
use testlab::contract::Limits;
use testlab::report::Terminal;
use testlab::{Error, LoadOptions, Tck, package};

use self::findings::Findings;
pub use self::text::description;
use crate::session;

#[derive(clap::Args)]
pub struct Args {
    /// The .tck file
    package: PathBuf,
    /// The folder of the identity that opens an encrypted package
    #[arg(short = 'k', long, value_name = "DIR")]
    player_keys: Option<PathBuf>,
    /// The signing.pub of the only signer to accept
    #[arg(short, long, value_name = "FILE")]
    compiler_pub: Option<PathBuf>,
    /// List the variables
    #[arg(long)]
    variables: bool,
    /// List the connectors and registries that the TCK needs
    #[arg(long)]
    infrastructure: bool,
    /// Show the package's manifest
    #[arg(long)]
    manifest: bool,
    /// List the steps at which a person or the system under test must act
    #[arg(long)]
    checkpoints: bool,
    /// Leave out the checkpoints of these tests, named by file or id
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    skip_tests: Vec<String>,
    /// Write the verified, decrypted entries into this folder
    #[arg(long, value_name = "DIR")]
    extract: Option<PathBuf>,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let terminal = Terminal::stdio();
    let lab = session::lab(session::settings()?)?;
    let limits = &lab.settings().limits;
    let bytes = package::read(&args.package, limits)?;
    let mut options = LoadOptions::default();
    (options.player_keys, options.compiler_pub) = (args.player_keys.clone(), args.compiler_pub.clone());
    options.run_no_code = true;

    let result = lab.load_package(&bytes, &options);
    if matches!(result, Err(Error::Package(_))) {
        show_envelope(&terminal, &bytes, limits, args.json)?;
    }
    let tck = session::loaded(&terminal, &args.package, result)?;
    let findings = examine(&tck, &args)?;
    if args.json {
        session::print_json(&terminal, &findings)?;
    } else {
        terminal.out(&text::findings(&findings));
    }
    Ok(ExitCode::SUCCESS)
}

/// Shows the unencrypted part of an encrypted package, so that someone who cannot open it learns whose keys can.
fn show_envelope(terminal: &Terminal, bytes: &[u8], limits: &Limits, as_json: bool) -> Result<()> {
    match package::describe(bytes, limits).ok().filter(|claims| claims.encrypted) {
        Some(claims) if as_json => session::print_json(terminal, &json!({"package": claims}))?,
        Some(claims) => terminal.out(&description(&claims, None)),
        None => {}
    }
    Ok(())
}

fn examine<'a>(tck: &'a Tck, args: &Args) -> Result<Findings<'a>> {
    let (plan, package) = (tck.plan(), tck.package().context("the TCK did not come from a package")?);
    let components = findings::components(plan, &package.contents)?;
    let extracted = args.extract.as_ref().map(|folder| package.extract(folder)).transpose()?;
    Ok(Findings {
        package: findings::Package { description: &package.description, kit_digest: plan.provenance.digest.as_deref() },
        inspection: findings::tck(plan),
        components,
        variables: args.variables.then(|| findings::variables(plan)),
        infrastructure: args.infrastructure.then(|| findings::infrastructure(&plan.requirements)),
        manifest: args.manifest.then_some(&package.manifest),
        checkpoints: args.checkpoints.then(|| findings::checkpoints(plan, &args.skip_tests)),
        extracted: extracted.map(|paths| paths.iter().map(|path| path.display().to_string()).collect()),
    })
}
