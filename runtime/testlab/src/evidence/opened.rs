//! Evidence that was opened, and its replay.

use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Instant;

use testlab_evidence::Opened;
use testlab_recording::Variation;
use testlab_report::{ReadError, RunReport};
use testlab_sandbox::Trust;

use super::kit::ReadKit;
use super::rehearsal::Stage;
use crate::{Error, Lab, LoadOptions, Run, RunOptions, Tck};

/// Evidence that is intact. Who signed it and whether its verdict follows is for [`Lab::verify`] to find out.
pub struct Evidence {
    lab: Lab,
    path: PathBuf,
    options: LoadOptions,
    pub(super) opened: Opened,
}

/// A kit, ready to be played on a recording any number of times.
pub struct Replayable {
    pub(super) tck: Tck,
    pub(super) stage: Stage,
}

impl Lab {
    /// Checks the file's signature and digests. The keys of `options` open it and its kit, if they are encrypted.
    pub fn open_evidence(&self, path: &Path, options: &LoadOptions) -> Result<Evidence, Error> {
        let opened = Opened::open(path, &self.access(options))?;
        Ok(Evidence { lab: self.clone(), path: path.to_owned(), options: options.clone(), opened })
    }
}

impl Evidence {
    /// The report of its trace.
    pub fn report(&self) -> Result<RunReport, ReadError> {
        RunReport::read_from(self.opened.contents.trace.reader(), &self.path)
    }

    /// Loads the enclosed kit, or in its place the one at `kit`, which may be an edited one.
    pub fn load(&self, kit: Option<&Path>) -> Result<Replayable, Error> {
        self.compile(self.read_kit(kit)?)
    }

    pub(super) fn read_kit(&self, kit: Option<&Path>) -> Result<ReadKit, Error> {
        match kit {
            Some(path) => ReadKit::at(&self.lab, path, &self.options),
            None => ReadKit::enclosed(&self.opened.contents.kit, &self.lab.access(&self.options)),
        }
    }

    pub(super) fn compile(&self, kit: ReadKit) -> Result<Replayable, Error> {
        let (setup, started) = (&self.opened.contents.setup, Instant::now());
        setup.installed.iter().try_for_each(|(name, digest)| self.check_plugin(name, digest))?;
        let mut stage = Stage::new(&self.lab, &self.opened.contents, self.opened.claims.started_at)?;
        let mut options = self.options.clone();
        (options.exact, options.side_by_side) = (setup.exact || options.exact, setup.jobs.get() > 1);

        // Each component's checks have a limit of their own, but a stranger chooses how many there are.
        let ((send, loaded), lab, deadline) = (mpsc::channel(), stage.lab.clone(), stage.deadline());
        let loading =
            thread::Builder::new().stack_size(8 << 20).spawn(move || send.send(kit.compile(&lab, &options)).ok());
        loading.map_err(|cause| Error::Refused(format!("no thread could be started to load the kit: {cause}")))?;
        let late =
            |_| Error::Refused(format!("the kit did not load within {deadline:?}; raise the setting limits.run_s"));
        let mut tck = loaded.recv_timeout(deadline).map_err(late)??;
        stage.spend(started.elapsed());
        if let Some(program) = Arc::get_mut(&mut tck.program) {
            // The same files play the same, whoever signed this copy of them.
            let provenance = &mut program.plan.provenance;
            if provenance.digest.as_ref() == Some(&self.opened.claims.kit_digest) {
                provenance.signer.clone_from(&setup.kit_signer);
            }
        }
        Ok(stage.with(&tck))
    }

    fn check_plugin(&self, name: &str, digest: &str) -> Result<(), Error> {
        let is_installed = self.lab.installed_names().iter().any(|installed| installed == name);
        let found = is_installed.then(|| self.lab.component_from_file(&self.lab.plugin_file(name), Trust::Installed));
        let here = match found.transpose().map_err(Error::Refused)? {
            Some(component) if component.digest() == digest => return Ok(()),
            Some(component) => format!("the one that is installed has {}", component.digest()),
            None => "it is not installed".to_owned(),
        };
        let [name, digest] = [name, digest].map(|text| testlab_mask::truncate(text, 100));
        let folder = self.lab.settings().plugins_dir.display();
        Err(Error::Refused(format!(
            "the run had the plugin `{name}` with the digest {digest}, and {here}; put that very file in {folder}"
        )))
    }
}

impl Replayable {
    pub fn tck(&self) -> &Tck {
        &self.tck
    }

    /// The options of the recorded run, for one replay. Its inputs and its choice of tests may be changed.
    pub fn options(&self) -> RunOptions {
        self.stage.options(Variation::None)
    }

    /// Prepares a replay, inside a Tokio runtime. It takes no time to wait, and opens no socket.
    pub fn prepare(&self, mut options: RunOptions) -> Result<Run, Error> {
        options.world = self.options().world;
        self.tck.prepare(options)
    }
}
