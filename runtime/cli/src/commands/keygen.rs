use std::path::{Component, Path, PathBuf};
use std::process::ExitCode;

use anyhow::ensure;
use serde_json::json;
use testlab::package::{Identity, KeyKind, KeygenOutcome, keygen};
use testlab::report::Terminal;

use crate::session;

#[derive(clap::Args)]
pub struct Args {
    /// The folder under which the identity's own folder goes
    #[arg(short, long, value_name = "DIR", default_value = ".keys")]
    out_dir: PathBuf,
    /// The name of the identity's folder
    #[arg(short, long, default_value = "default")]
    label: String,
    /// Replace existing keys; packages made for them will no longer open
    #[arg(long)]
    override_keys: bool,
    /// Make an RSA encryption key, which the Python implementation can use too
    #[arg(long)]
    rsa: bool,
    /// Print the folder and the fingerprints as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let label: Vec<Component> = Path::new(&args.label).components().collect();
    ensure!(
        matches!(label.as_slice(), [Component::Normal(_)]),
        "the label {:?} must be one folder's name; give the rest of the path with --out-dir",
        args.label
    );
    let folder = args.out_dir.join(&args.label);
    let identity = keygen(&folder, if args.rsa { KeyKind::Rsa } else { KeyKind::X25519 }, args.override_keys)?;
    ensure!(
        !args.rsa || identity.kind == KeyKind::Rsa,
        "{} already has an X25519 key; choose another --label, or replace the identity with --override-keys",
        folder.display()
    );
    if args.json {
        let mut document = json!(identity);
        document["folder"] = folder.to_string_lossy().into();
        session::print_json(&Terminal::stdio(), &document)?;
    } else {
        Terminal::stdio().out(&as_text(&folder, &identity));
    }
    Ok(ExitCode::SUCCESS)
}

fn as_text(folder: &Path, identity: &Identity) -> String {
    let folder = folder.display();
    let outcome = match identity.outcome {
        KeygenOutcome::Created => format!("Wrote a new identity to {folder}"),
        KeygenOutcome::Completed => format!("Added the missing keys to {folder} and kept the others"),
        KeygenOutcome::Kept => format!("Kept the identity in {folder}; --override-keys would replace it"),
    };
    let Identity { signing, encryption, encryption_pq, .. } = identity;
    let kind = if identity.kind == KeyKind::Rsa { "RSA" } else { "X25519" };
    format!(
        "{outcome}\n  \
         signing.pub        Ed25519     {signing}\n  \
         encryption.pub     {kind:<10}  {encryption}\n  \
         encryption_pq.pub  ML-KEM-768  {encryption_pq}\n\
         Share the .pub files only.\n"
    )
}
