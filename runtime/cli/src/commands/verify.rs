use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use serde_json::Value;
use testlab::events::CaveatKind;
use testlab::evidence::{Standing, Verification, VerifyOptions};
use testlab::mask::truncate;
use testlab::report::{Terminal, escape};

use super::run::KeyArgs;
use crate::session;

const SOUND: u8 = 5;
const LONGEST_VALUE: usize = 300;

#[derive(clap::Args)]
#[command(
    after_help = "Exit: 0 for a clean pass, 5 for sound evidence of anything less, 1 for evidence that is rejected"
)]
pub struct Args {
    /// The file that `run --evidence` wrote
    evidence: PathBuf,
    /// The signing.pub of whoever must have signed it
    #[arg(long, value_name = "FILE")]
    signer_pub: Option<PathBuf>,
    /// Your copy of the kit that must have run: a folder, a manifest or a package
    #[arg(long, value_name = "KIT")]
    kit: Option<PathBuf>,
    /// The digest of the kit that must have run
    #[arg(long, value_name = "HEX", value_parser = digest)]
    kit_digest: Option<String>,
    /// Accept a pass with this kind of caveat (repeatable)
    #[arg(long, value_name = "KIND", value_delimiter = ',', value_parser = caveat)]
    accept: Vec<CaveatKind>,
    /// Demand this value of an input, or of a binding's field such as sut.dtr.base_url (repeatable)
    #[arg(long, value_name = "NAME=VALUE", value_parser = expectation)]
    expect: Vec<(String, String)>,
    #[command(flatten)]
    keys: KeyArgs,
    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
}

fn digest(text: &str) -> Result<String, &'static str> {
    let digits = text.trim().trim_start_matches("sha256:");
    let is_digest = digits.len() == 64 && digits.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_digest
        .then(|| digits.to_owned())
        .ok_or("give the 64 hex digits that `testlab inspect` shows as the kit's digest")
}

fn caveat(text: &str) -> Result<CaveatKind, String> {
    let known = CaveatKind::OF_A_RUN.into_iter().find(|kind| kind.as_str() == text.trim());
    known.ok_or_else(|| format!("the kinds are {}", CaveatKind::OF_A_RUN.map(CaveatKind::as_str).join(", ")))
}

fn expectation(text: &str) -> Result<(String, String), &'static str> {
    let parts = text.split_once('=').filter(|(name, _)| !name.trim().is_empty());
    parts.map(|(name, value)| (name.trim().to_owned(), value.to_owned())).ok_or("write it as NAME=VALUE")
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (terminal, mut options) = (Terminal::stdio(), VerifyOptions::default());
    (options.signer_pub, options.kit, options.kit_digest) = (args.signer_pub, args.kit, args.kit_digest);
    (options.accept, options.expect, options.load) = (args.accept, args.expect, args.keys.load_options());
    let found = session::lab(session::settings()?)?.verify(&args.evidence, &options);
    if args.json {
        session::print_json(&terminal, &found)?;
    } else {
        // Each line is escaped whole, so that no text of the evidence can add one.
        let lines = facts(&found).into_iter().chain(conclusion(&args.evidence.display().to_string(), &found));
        terminal.out(&lines.map(|line| format!("{}\n", escape(&line))).collect::<String>());
    }
    Ok(match found.standing() {
        Standing::Accepted => ExitCode::SUCCESS,
        Standing::Sound => SOUND.into(),
        Standing::Rejected => ExitCode::FAILURE,
    })
}

fn facts(found: &Verification) -> Vec<String> {
    if found.intact != Some(true) {
        return Vec::new();
    }
    let mut lines = Vec::new();
    let mut add = |title: &str, text: &str| lines.push(format!("{title:12} {}", truncate(text, 3 * LONGEST_VALUE)));
    let asked = |is_trusted| if is_trusted { ", as asked" } else { "" };
    let text = |text: &Option<String>| truncate(text.as_deref().unwrap_or("none"), LONGEST_VALUE).into_owned();
    add("Signer:", &(text(&found.signer.fingerprint) + asked(found.signer.trusted)));
    add("Kit:", &format!("{} {}{}", text(&found.kit.id), text(&found.kit.digest), asked(found.kit.trusted)));
    found.participant.iter().for_each(|name| add("Participant:", name));
    found.started_at.iter().for_each(|time| add("Started:", &format!("{time:.0}, by testlab {}", text(&found.player))));
    let plain = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    found.inputs.iter().flatten().for_each(|(name, value)| add("Input:", &format!("{name} = {}", plain(value))));
    for (id, fields) in found.bindings.iter().flatten() {
        let fields = fields.as_object().into_iter().flatten();
        fields.for_each(|(name, value)| add("Binding:", &format!("{id}.{name} = {}", plain(value))));
    }
    for origin in found.origins.iter().flatten() {
        let certificates: String = origin.tls_fingerprints.iter().map(|it| format!(", certificate {it}")).collect();
        add("Reached:", &format!("{}{certificates}", origin.origin));
    }
    for check in found.attested.iter().flatten() {
        add("Attested:", &format!("the check of a signature in {}/{} was not computed again", check.test, check.step));
    }
    for test in found.tests.iter().flatten() {
        let reason = test.reason.as_ref().map(|reason| format!(", NOT REPRODUCED: {reason}")).unwrap_or_default();
        add("Test:", &format!("{:9} {}{reason}", test.status.as_str(), test.id));
    }
    for caveat in found.caveats.iter().flatten() {
        add("Caveat:", format!("{}: {} {}", caveat.kind.as_str(), caveat.text, caveat.names.join(", ")).trim_end());
    }
    lines.push(String::new());
    lines
}

fn conclusion(file: &str, found: &Verification) -> Vec<String> {
    let status = found.status.map_or("", |status| status.as_str());
    let (headline, reasons) = match found.standing() {
        Standing::Accepted => (format!("VERIFIED: {file} is intact, and its replay gives {status}"), &found.problems),
        Standing::Sound => {
            (format!("NOT ACCEPTED: {file} is intact, and its replay gives {status}, but"), &found.reservations)
        }
        Standing::Rejected if found.intact.is_none() => (format!("CANNOT VERIFY {file}"), &found.problems),
        Standing::Rejected => (format!("REJECTED: {file}"), &found.problems),
    };
    [headline].into_iter().chain(reasons.iter().map(|reason| format!("  - {reason}"))).collect()
}
