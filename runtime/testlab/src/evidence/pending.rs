//! Starts a run that leaves evidence.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use testlab_compiler::Source;
use testlab_contract::{CheckMode, Limits};
use testlab_events::ComponentSource;
use testlab_evidence::{Destination, Kit, Mocks, RecordedSettings, Scratch, Setup};
use testlab_mask::Masker;
use testlab_package::{Files, Recipient, SigningKey, StreamKey};
use testlab_recording::{Spool, World};

use crate::{Error, Run, RunOptions, Tck};

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct EvidenceOptions {
    pub file: PathBuf,
    /// The identity that signs. By default, the setting `keys_dir`. If it has no signing key, nothing is signed.
    pub player_keys: Option<PathBuf>,
    /// The `encryption.pub` of each reader. With none, anyone can read the evidence.
    pub readers: Vec<PathBuf>,
    /// On whose behalf the signer ran the TCK. By default, the run's participant.
    pub participant: Option<String>,
}

impl EvidenceOptions {
    pub fn new(file: impl Into<PathBuf>) -> Self {
        Self { file: file.into(), player_keys: None, readers: Vec::new(), participant: None }
    }
}

/// The evidence of a run that is yet to end. Dropping it leaves no file.
pub struct PendingEvidence {
    pub(super) tck: Tck,
    pub(super) destination: Destination,
    pub(super) participant: Option<String>,
    pub(super) kit: Kit,
    pub(super) files: Files,
    /// With its secrets.
    pub(super) setup: Setup,
    pub(super) credential_inputs: HashSet<String>,
    pub(super) masker: Arc<Masker>,
    pub(super) spool: Arc<Spool>,
    /// The spool holds secrets, so its file is encrypted with a key that is only here.
    pub(super) spooled: (Scratch, StreamKey),
}

impl Tck {
    /// As [`prepare`](Self::prepare), for a run that is recorded. Once it has ended, [write](PendingEvidence::write)
    /// its evidence.
    pub fn prepare_with_evidence(
        &self,
        mut options: RunOptions,
        evidence: &EvidenceOptions,
    ) -> Result<(Run, PendingEvidence), Error> {
        let settings = self.lab.settings();
        let readers = evidence.readers.iter().map(|path| self.reader(path)).collect::<Result<_, _>>()?;
        let (signer, (kit, files)) = (self.signer(evidence.player_keys.as_deref())?, self.enclosed()?);
        let destination = Destination::new(&evidence.file, signer, readers)?;
        let (file, key) = (destination.scratch().map_err(|it| destination.unwritable(it))?, StreamKey::generate()?);
        // A run with a short trace may still get long replies.
        let most_bytes = settings.limits.run_trace_bytes.max(Limits::default().run_trace_bytes);
        let spool = Arc::new(Spool::new(key.encrypting(Arc::clone(&file.0))?, most_bytes));
        options.world = World::Recording(Arc::clone(&spool));

        let run = self.prepare(options.clone())?;
        let pending = PendingEvidence {
            tck: self.clone(),
            participant: evidence.participant.clone().or_else(|| Some(options.participant.as_ref()?.name().to_owned())),
            credential_inputs: options.credential_inputs(self.plan()),
            setup: self.setup(options, &run),
            masker: Arc::clone(run.masker()),
            spooled: (file, key),
            destination,
            kit,
            files,
            spool,
        };
        Ok((run, pending))
    }

    fn signer(&self, given: Option<&Path>) -> Result<Option<SigningKey>, Error> {
        match given {
            Some(folder) if !folder.is_dir() => Err(Error::Refused(format!(
                "{} is no folder of keys, so it cannot sign the evidence; name one that `testlab keygen` made",
                folder.display()
            ))),
            _ => Ok(SigningKey::find(given.unwrap_or(&self.lab.settings().keys_dir))?),
        }
    }

    fn reader(&self, path: &Path) -> Result<Recipient, Error> {
        let reader = Recipient::load(&if path.is_dir() { path.join("encryption.pub") } else { path.to_owned() })?;
        if self.lab.settings().require_pq_encryption && !reader.is_post_quantum() {
            let path = path.display();
            return Err(Error::Refused(format!(
                "the setting require_pq_encryption demands an encryption_pq.pub beside {path}"
            )));
        }
        Ok(reader)
    }

    fn setup(&self, options: RunOptions, run: &Run) -> Setup {
        let used = run.info().components;
        let built_in = used.iter().filter(|component| component.source == ComponentSource::BuiltIn);
        let installed = self.program.extensions.iter().filter_map(|extension| match &extension.entry.source {
            Source::Installed { name } => Some((name.clone(), extension.component.digest().to_owned())),
            _ => None,
        });
        let installed: Vec<_> = installed.collect();
        Setup {
            run_id: options.run_id,
            inputs: options.inputs,
            inputs_are_remote: options.inputs_are_remote,
            participant: options.participant.map(|participant| (participant.name().to_owned(), participant.origins())),
            only: options.only,
            jobs: options.jobs,
            exact: self.plan().checks == CheckMode::Both,
            kit_signer: self.plan().provenance.signer.clone(),
            mocks: run.mock_access().map(|(port, key)| Mocks { port, key: key.to_owned() }),
            built_in: built_in.map(|component| (component.name.clone(), component.digest.clone())).collect(),
            settings: RecordedSettings::of(self.lab.settings(), |name| installed.iter().any(|it| it.0 == name)),
            installed: installed.into_iter().collect(),
        }
    }
}

impl PendingEvidence {
    pub(super) fn spooled(&self) -> io::Result<impl io::BufRead + use<>> {
        self.spooled.1.decrypting(self.spooled.0.reader()).map_err(io::Error::other)
    }
}
