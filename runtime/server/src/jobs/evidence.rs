//! The evidence that each job leaves beside its trace, signed with the server's identity.

use std::path::{Path, PathBuf};

use testlab::events::RunResult;
use testlab::evidence::{EvidenceOptions, PendingEvidence};
use testlab::report::Terminal;
use testlab::{Error, Run, RunOptions, Tck};

pub(crate) fn file_beside(trace: &Path) -> PathBuf {
    trace.with_extension("evidence")
}

/// A client may not have come for evidence, so its job keeps its verdict if none can be made. The transcript says why.
pub(super) struct JobEvidence {
    pending: Result<PendingEvidence, Error>,
    trace: PathBuf,
    transcript: Terminal,
}

impl JobEvidence {
    pub fn prepare(tck: &Tck, options: RunOptions, trace: &Path, transcript: Terminal) -> Result<(Run, Self), Error> {
        let (run, pending) = match tck.prepare_with_evidence(options.clone(), &EvidenceOptions::new(file_beside(trace)))
        {
            Ok((run, pending)) => (run, Ok(pending)),
            Err(error) => (tck.prepare(options)?, Err(error)),
        };
        Ok((run, Self { pending, trace: trace.to_owned(), transcript }))
    }

    pub fn write(self, result: &RunResult) {
        let written = self.pending.and_then(|pending| pending.write(result, &self.trace));
        match written.map(|written| written.difference) {
            Ok(None) => {}
            Ok(Some(difference)) => {
                tracing::warn!(trace = ?self.trace, "a job's evidence does not reproduce its run; see its transcript");
                self.transcript.err(&format!("warning: the evidence does not reproduce the run: {difference:?}\n"))
            }
            Err(error) => {
                tracing::error!(trace = ?self.trace, error = error.to_string(), "cannot write a job's evidence");
                self.transcript.err(&format!("error: {:?}\n", error.to_string()));
            }
        }
    }
}
