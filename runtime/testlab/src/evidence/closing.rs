//! From a run that has ended to its evidence: the secrets are taken out, and the result is replayed before it is signed.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, BufReader};
use std::path::Path;
use std::sync::Arc;
use std::thread;

use testlab_events::RunResult;
use testlab_evidence::{Claims, Concealer, Contents, Outcome, Unsigned};
use testlab_mask::{MASK, StandIns, is_secret_name};
use testlab_package::kit_digest;
use testlab_recording::Variation;
use testlab_report::mask_again;

use super::rehearsal::{Rehearsed, Stage};
use super::{PendingEvidence, Replayable, TestFinding};
use crate::Error;

/// Each step that drew random bytes takes one more replay, when a secret may have come from them.
const MOST_DRAWING_STEPS_TRIED: usize = 32;

/// What an operator should know of the evidence that was written.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Written {
    /// The fingerprint of the key that signed it.
    pub signer: Option<String>,
    /// Where its replay first departs from the run. No verifier will accept it then.
    pub difference: Option<String>,
    pub not_reproduced: Vec<TestFinding>,
    /// How many of the run's secrets the kit spells out or computes. Whoever can read the kit has them.
    pub secrets_in_the_kit: usize,
    /// The secret inputs that are too short to be found where a step passed them on.
    pub short_secrets: Vec<String>,
    /// Unpacked. A reader's `limits.package_bytes` must allow for it.
    pub bytes: u64,
}

/// One try at the evidence.
struct Draft {
    replayable: Replayable,
    rehearsed: Rehearsed,
    archive: Unsigned,
}

struct Closing<'a> {
    pending: &'a PendingEvidence,
    result: &'a RunResult,
    trace: &'a Path,
    concealer: Concealer,
    credential_inputs: BTreeSet<&'a str>,
    secrets_in_the_kit: usize,
}

impl PendingEvidence {
    /// Writes the evidence of the run that gave `result` and wrote the file `trace`. A refused run has none.
    pub fn write(self, result: &RunResult, trace: &Path) -> Result<Written, Error> {
        if result.refused {
            return Err(Error::Refused("the run never started, so it has no evidence".to_owned()));
        }
        self.spool.close().map_err(|cause| self.destination.unwritable(cause))?;
        let mut closing = Closing::new(&self, result, trace);
        let Draft { rehearsed, archive, .. } = closing.best_draft()?;
        let is_short = |name: &&&str| {
            self.setup.inputs[**name].as_str().is_some_and(|text| (1..StandIns::SHORTEST).contains(&text.trim().len()))
        };
        let written = Written {
            signer: self.destination.signer.as_ref().map(|key| key.verifying_key().id()).transpose()?,
            difference: rehearsed.difference(&Outcome::of(result)),
            not_reproduced: rehearsed.tests().into_iter().filter(|test| !test.reproduced).collect(),
            secrets_in_the_kit: closing.secrets_in_the_kit,
            short_secrets: closing.credential_inputs.iter().filter(is_short).map(|name| (*name).to_owned()).collect(),
            bytes: archive.bytes,
        };
        let claims = Claims {
            kit_id: result.run.tck_id.clone(),
            kit_digest: kit_digest(&self.files),
            outcome: Outcome::of(result),
            started_at: result.span.started_at,
            player: env!("CARGO_PKG_VERSION").to_owned(),
            participant: self.participant.clone(),
        };
        self.destination.write(archive, claims)?;
        Ok(written)
    }
}

impl<'a> Closing<'a> {
    fn new(pending: &'a PendingEvidence, result: &'a RunResult, trace: &'a Path) -> Self {
        let texts = pending.files.iter().filter(|(path, _)| !path.starts_with("components/"));
        let kit_text: String = texts.map(|(_, bytes)| String::from_utf8_lossy(bytes) + "\n").collect();
        let shown = result.identity.as_ref().map(|identity| &identity.inputs);
        let is_credential = |name: &&str| {
            // An input that the kit never names may be a secret under a misspelt name.
            let is_stray =
                || !kit_text.contains(name) && shown.and_then(|it| it.get(*name)).is_none_or(|it| it == MASK);
            pending.credential_inputs.contains(*name) || is_secret_name(name) || is_stray()
        };
        let credential_inputs = pending.setup.inputs.keys().map(String::as_str).filter(is_credential).collect();
        let plain_inputs = shown.into_iter().flatten().map(|(_, value)| format!("{value}\n")).collect();
        let concealer = Concealer::new(StandIns::new(Arc::clone(&pending.masker), kit_text, plain_inputs));
        Self { pending, result, trace, concealer, credential_inputs, secrets_in_the_kit: 0 }
    }

    /// Nearly always the first. Only a replay can show what else must be left out, or left alone.
    fn best_draft(&mut self) -> Result<Draft, Error> {
        let mut draft = self.draft()?;
        let recomputed = self.concealer.stand_ins.recomputed_in(&draft.rehearsed.masker);
        let computed_by_the_kit = self.withhold_telling_draws(&draft, recomputed)?;
        self.secrets_in_the_kit = self.concealer.stand_ins.spelled_by_the_kit() + computed_by_the_kit.len();
        if !self.concealer.withheld.is_empty() {
            draft = self.draft()?;
        }
        // A reply may repeat such a secret, and a check may compare the two.
        if !draft.rehearsed.differences.is_empty() && !computed_by_the_kit.is_empty() {
            computed_by_the_kit.iter().for_each(|secret| self.concealer.stand_ins.leave(secret));
            draft = self.draft()?;
        }
        // A short value under a secret name, such as a page token, may have been passed on where nothing marks it.
        let named_only = self.concealer.stand_ins.take_named_only();
        if draft.rehearsed.differences.is_empty() || named_only.is_empty() {
            return Ok(draft);
        }
        named_only.iter().for_each(|secret| self.concealer.stand_ins.add(secret));
        let second = self.draft()?;
        Ok(if second.rehearsed.differences.len() < draft.rehearsed.differences.len() { second } else { draft })
    }

    /// Leaves out the random bytes from which a secret follows. Gives those of the `recomputed` secrets that do not
    /// depend on any.
    fn withhold_telling_draws(
        &mut self,
        draft: &Draft,
        recomputed: BTreeSet<String>,
    ) -> Result<BTreeSet<String>, Error> {
        let Concealer { stand_ins, drawing, withheld, .. } = &mut self.concealer;
        // What a component that is not built in would have made of its bytes, had its test got that far, is unknown.
        let tests: Vec<_> = draft.rehearsed.tests().into_iter().filter(|test| !test.reproduced).collect();
        let is_built_in =
            |step: &str| self.pending.setup.built_in.keys().any(|it| step.ends_with(&format!(" by {it}")));
        let is_unproven = |test: &str, step| !is_built_in(step) && tests.iter().any(|it| test.starts_with(&it.id));
        withheld.extend(drawing.iter().filter(|(test, step)| is_unproven(test, step)).cloned());

        let mut from_the_kit = recomputed.clone();
        for (tried, (test, step)) in drawing.iter().enumerate().filter(|_| !recomputed.is_empty()) {
            let varied = Variation::Draws { test: Arc::clone(test), step: Arc::clone(step) };
            let still = match tried < MOST_DRAWING_STEPS_TRIED {
                true => stand_ins.recomputed_in(&*draft.replayable.secrets_with(varied)?),
                false => BTreeSet::new(),
            };
            if !still.is_superset(&recomputed) {
                withheld.insert((Arc::clone(test), Arc::clone(step)));
                from_the_kit.retain(|secret| still.contains(secret));
            }
        }
        Ok(from_the_kit)
    }

    fn draft(&mut self) -> Result<Draft, Error> {
        let (pending, destination) = (self.pending, &self.pending.destination);
        let contents = self.contents().map_err(|cause| destination.unwritable(cause))?;
        let stage =
            Stage::new(&pending.tck.lab, &contents, self.result.span.started_at)?.after_a_run_of(self.result.span);
        let replayable = stage.with(&pending.tck);
        let (rehearsed, archive) = thread::scope(|scope| {
            let packing = scope.spawn(|| destination.pack(&contents));
            (replayable.rehearse(), packing.join().unwrap_or_else(|cause| std::panic::resume_unwind(cause)))
        });
        Ok(Draft {
            rehearsed: rehearsed?,
            archive: archive.map_err(|cause| destination.unwritable(cause))?,
            replayable,
        })
    }

    fn contents(&mut self) -> io::Result<Contents> {
        let (pending, concealer) = (self.pending, &mut self.concealer);
        let setup = concealer.setup(pending.setup.clone(), |name| self.credential_inputs.contains(name));
        let (recording, trace) = (pending.destination.scratch()?, pending.destination.scratch()?);
        concealer.recording(pending.spooled()?, recording.writer())?;
        let written =
            File::open(self.trace).map_err(|it| io::Error::other(format!("its trace cannot be read: {it}")))?;
        mask_again(BufReader::new(written), &mut concealer.stand_ins, trace.writer())?;
        Ok(Contents { setup, trace, recording, kit: pending.kit.clone() })
    }
}
