//! The evidence of `run`, and what the operator is told of it.

use std::path::{Path, absolute};

use anyhow::{Result, ensure};
use testlab::contract::Limits;
use testlab::events::RunResult;
use testlab::evidence::{EvidenceOptions, PendingEvidence};
use testlab::report::Terminal;

use super::Args;
use crate::session::{self, counted, escaped_lines};

pub fn options(args: &Args) -> Result<Option<EvidenceOptions>> {
    let Some(file) = &args.evidence else { return Ok(None) };
    let is_the_file =
        |other: &Path| other.canonicalize().is_ok_and(|other| file.canonicalize().is_ok_and(|it| it == other));
    let mut read = [&args.target].into_iter().chain(&args.inputs.config).chain(&args.evidence_for);
    ensure!(
        !read.any(|it| is_the_file(it)),
        "--evidence would replace {}, which the run reads; name a new file",
        file.display()
    );
    let is_a_report = args.records.reports.iter().any(|it| absolute(&it.file).ok() == absolute(file).ok());
    ensure!(!is_a_report, "--evidence and --report both name {}; give each a file of its own", file.display());
    let mut options = EvidenceOptions::new(file);
    (options.player_keys, options.readers) = (args.keys.player_keys.clone(), args.evidence_for.clone());
    Ok(Some(options))
}

/// Says whether the evidence was written.
pub async fn write(
    terminal: &Terminal,
    file: &Path,
    pending: PendingEvidence,
    result: std::sync::Arc<RunResult>,
    trace: &Path,
) -> Result<bool> {
    // Off the runtime, so that a second Ctrl-C still gets through.
    let trace = trace.to_owned();
    let written = match tokio::task::spawn_blocking(move || pending.write(&result, &trace)).await? {
        Ok(written) => written,
        Err(error) => {
            session::refuse(terminal, &error.into());
            return Ok(false);
        }
    };
    let signed = written.signer.as_ref().map_or("not signed".to_owned(), |signer| format!("signed by {signer}"));
    terminal.out(&escaped_lines(&format!("Evidence: {} ({signed})", file.display())));

    let mut warnings = Vec::new();
    if written.signer.is_none() {
        warnings.push("unsigned evidence serves a replay, and proves nothing; sign it with --player-keys".to_owned());
    }
    if written.secrets_in_the_kit > 0 {
        let secrets = counted(written.secrets_in_the_kit, "secret value");
        warnings.push(format!("the kit spells out or computes {secrets}, which whoever reads the evidence may learn"));
    }
    for name in &written.short_secrets {
        warnings.push(format!(
            "the secret `{name}` is too short to be masked, so the evidence shows it wherever it was used"
        ));
    }
    if written.bytes > Limits::default().package_bytes {
        warnings.push(format!(
            "the evidence unpacks to {} bytes; its readers must raise limits.package_bytes",
            written.bytes
        ));
    }
    if let Some(difference) = &written.difference {
        let tests = written.not_reproduced.iter();
        let tests: String =
            tests.map(|it| format!("\n  {}: {}", it.id, it.reason.as_deref().unwrap_or_default())).collect();
        warnings.push(format!(
            "the evidence does not reproduce the run, so `testlab verify` will reject it:{}\n  Mostly the cause is a check on the content \
             of a masked value, or a secret that is also an ordinary word. If a value is no secret, return it with \
             `hidden: false`",
            if tests.is_empty() { format!("\n  {difference}") } else { tests }
        ));
    }
    warnings.iter().for_each(|warning| terminal.err(&escaped_lines(&format!("warning: {warning}"))));
    Ok(true)
}
