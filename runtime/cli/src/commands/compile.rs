use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, bail, ensure};
use serde_json::json;
use testlab::LoadOptions;
use testlab::package::{self, Contents, Description, Protection, Recipient, SigningKey};
use testlab::report::Terminal;
use testlab::settings::Settings;

use super::inspect;
use crate::session;

#[derive(clap::Args)]
pub struct Args {
    /// The manifest, or the folder of its index.yaml
    manifest: PathBuf,
    /// The package's file or folder [default: ID.tck beside the manifest]
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,
    /// Write the package's entries as loose files into the output folder [default: plain beside the manifest]
    #[arg(long)]
    plain: bool,
    /// The folder of the identity that signs; goes with --player-pub or --sign-only
    #[arg(short, long, value_name = "DIR")]
    compiler_keys: Option<PathBuf>,
    /// Encrypt for the player with this encryption.pub; repeat it for each player
    #[arg(short, long, value_name = "FILE")]
    player_pub: Vec<PathBuf>,
    /// Sign the package and leave it readable
    #[arg(long)]
    sign_only: bool,
    /// Check the steps against this dataspace release, in place of the TCK's own
    #[arg(short = 'v', long = "version", value_name = "RELEASE")]
    release: Option<String>,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let terminal = Terminal::stdio();
    let lab = session::lab(session::settings()?)?;
    let limits = &lab.settings().limits;
    let protection = protection(&args)?;
    let manifest = if args.manifest.is_dir() { args.manifest.join(package::INDEX) } else { args.manifest.clone() };
    let mut options = LoadOptions::default();
    options.release = args.release.clone();
    let tck = session::loaded(&terminal, &manifest, lab.load_manifest(&manifest, &options))?;

    let contents = Contents::new(package::gather(&manifest, limits)?, |id| tck.contract(id).cloned(), limits)?;
    let built = package::build(&contents, &protection, package::build_time()?, limits)?;
    drop(protection);
    review(&terminal, &built.description, lab.settings())?;

    let path = destination(&args, &manifest, &tck.plan().id);
    if args.plain && built.description.encrypted && path.join("tests").exists() {
        terminal
            .err(&format!("warning: {} also holds readable tests; remove them before sharing it\n", path.display()));
    }
    if args.plain { built.write_plain(&path) } else { built.write(&path) }?;
    let kit_digest = package::kit_digest(&contents.files);
    if args.json {
        let mut package = json!(built.description);
        package["kit_digest"] = kit_digest.into();
        session::print_json(&terminal, &json!({"path": path.to_string_lossy(), "package": package}))?;
    } else {
        terminal.out(&format!(
            "Wrote {}\n\n{}",
            path.display(),
            inspect::description(&built.description, Some(&kit_digest))
        ));
    }
    Ok(ExitCode::SUCCESS)
}

fn protection(args: &Args) -> Result<Protection> {
    match (&args.compiler_keys, args.player_pub.as_slice(), args.sign_only) {
        (None, [], false) => Ok(Protection::None),
        (_, [_, ..], true) => bail!("--sign-only leaves the package readable and --player-pub encrypts it; drop one"),
        (None, ..) => bail!("the package is to be signed, so pass the folder of your keys with --compiler-keys"),
        (Some(_), [], false) => bail!("--compiler-keys needs --player-pub to encrypt, or --sign-only to sign alone"),
        (Some(identity), [], true) => Ok(Protection::Signed(SigningKey::load(identity)?)),
        (Some(identity), players, false) => {
            let players = players.iter().map(|path| Recipient::load(path)).collect::<Result<_, _>>()?;
            Ok(Protection::Encrypted(SigningKey::load(identity)?, players))
        }
    }
}

/// Checks the package against the settings before it is written.
fn review(terminal: &Terminal, built: &Description, settings: &Settings) -> Result<()> {
    for player in built.players.iter().filter(|player| !player.post_quantum) {
        ensure!(!settings.require_pq_encryption, package::Error::NotPostQuantum(player.fingerprint.clone()));
        terminal.err(&format!(
            "warning: the package is not protected against a quantum computer; put the encryption_pq.pub of the \
             player {} beside its encryption.pub\n",
            player.fingerprint
        ));
    }
    if settings.require_signature && built.signer.is_none() {
        terminal.err(
            "warning: the setting require_signature will refuse this package; sign it with --compiler-keys and \
             --sign-only\n",
        );
    }
    Ok(())
}

fn destination(args: &Args, manifest: &Path, id: &str) -> PathBuf {
    let name = if args.plain { "plain".to_owned() } else { format!("{id}.tck") };
    match &args.output {
        None => manifest.with_file_name(name),
        Some(folder) if args.plain => folder.clone(),
        Some(folder) if is_folder(folder) => folder.join(name),
        Some(file) => file.with_extension("tck"),
    }
}

fn is_folder(output: &Path) -> bool {
    output.is_dir() || output.extension().is_none() || output.to_string_lossy().ends_with('/')
}
