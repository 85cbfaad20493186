//! Opens stored packages with the server's own keys and trust store.

use std::collections::VecDeque;
use std::fs::File;
use std::io::Seek;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use axum::body::Bytes;
use parking_lot::Mutex;
use testlab::{Lab, LoadOptions, Tck, package};
use tokio::sync::OnceCell;
use walkdir::WalkDir;

use crate::Error;
use crate::workers::Workers;

/// Generous, because a component's compile-time check can keep a worker busy until its time limit.
const WORKERS: usize = 16;
const KEPT: usize = 4;
/// After this, a component that once failed to compile gets another try.
const KEPT_FOR: Duration = Duration::from_secs(600);

pub(crate) struct Loader {
    lab: Lab,
    workers: Workers,
    /// Oldest first.
    recent: Mutex<VecDeque<Loaded>>,
}

/// Jobs of one package share its plan and its compiled components, as long as no file that went into them changes.
struct Loaded {
    sources: Vec<FileState>,
    since: Instant,
    tck: Arc<OnceCell<Tck>>,
}

/// A path, a size and the time of the last change.
type FileState = (PathBuf, u64, Option<SystemTime>);

/// A package's file, held open so that a queued job outlives the package's deletion.
#[derive(Clone)]
pub(crate) struct PackageFile {
    path: PathBuf,
    /// `None` if it could not be opened, which reading it will report.
    held: Option<Arc<Mutex<File>>>,
}

impl PackageFile {
    pub async fn open(path: PathBuf) -> Self {
        let held = match tokio::fs::File::open(&path).await {
            Ok(file) => Some(Arc::new(Mutex::new(file.into_std().await))),
            Err(_) => None,
        };
        Self { path, held }
    }

    fn read(&self, lab: &Lab) -> Result<Vec<u8>, package::Error> {
        let limits = &lab.settings().limits;
        let from_start =
            self.held.as_ref().map(|file| file.lock()).and_then(|mut file| file.rewind().ok().map(|()| file));
        from_start
            .map_or_else(|| package::read(&self.path, limits), |file| package::read_opened(&file, &self.path, limits))
    }

    fn state(&self) -> FileState {
        let metadata = self.held.as_ref().and_then(|file| file.lock().metadata().ok());
        (self.path.clone(), metadata.as_ref().map_or(0, |it| it.len()), metadata.and_then(|it| it.modified().ok()))
    }
}

impl Loader {
    pub fn new(lab: Lab) -> Self {
        Self { lab, workers: Workers::new(WORKERS), recent: Mutex::default() }
    }

    pub async fn for_running(&self, file: PackageFile) -> Result<Tck, Error> {
        let (lab, package) = (self.lab.clone(), file.clone());
        let sources = self.workers.run(move || sources(&lab, &package)).await?;
        self.slot(sources).get_or_try_init(|| self.load(file, LoadOptions::default())).await.cloned()
    }

    /// Runs none of the package's code.
    pub async fn for_describing(&self, file: PackageFile) -> Result<Tck, Error> {
        let mut options = LoadOptions::default();
        options.run_no_code = true;
        self.load(file, options).await
    }

    /// A test that was valid when it was posted.
    pub async fn test(&self, yaml: Bytes) -> Result<Tck, Error> {
        let lab = self.lab.clone();
        let loaded = self.workers.run(move || lab.load_test(&yaml)).await?.map_err(|error| Error(error.to_string()))?;
        loaded.map_err(|_| Error("the test is no longer valid; post it again".to_owned()))
    }

    async fn load(&self, file: PackageFile, options: LoadOptions) -> Result<Tck, Error> {
        let lab = self.lab.clone();
        let load = move || lab.load_package(&file.read(&lab)?, &options);
        self.workers.run(load).await?.map_err(|error| Error(error.to_string()))
    }

    fn slot(&self, sources: Vec<FileState>) -> Arc<OnceCell<Tck>> {
        let mut recent = self.recent.lock();
        recent.retain(|loaded| loaded.since.elapsed() < KEPT_FOR);
        if let Some(loaded) = recent.iter().find(|loaded| loaded.sources == sources) {
            return Arc::clone(&loaded.tck);
        }
        if recent.len() == KEPT {
            recent.pop_front();
        }
        let tck = Arc::default();
        recent.push_back(Loaded { sources, since: Instant::now(), tck: Arc::clone(&tck) });
        tck
    }
}

/// The package, and the keys, trusted signers and plugins that decide what it loads as.
fn sources(lab: &Lab, package: &PackageFile) -> Vec<FileState> {
    let settings = lab.settings();
    let places = [&settings.keys_dir, &settings.trust_store_dir, &settings.plugins_dir];
    let walk = |place| WalkDir::new(place).follow_links(true).max_depth(2).sort_by_file_name();
    let state = |entry: walkdir::DirEntry| {
        let metadata = entry.metadata().ok()?;
        Some((entry.into_path(), metadata.len(), metadata.modified().ok()))
    };
    places.into_iter().flat_map(walk).flatten().filter_map(state).chain([package.state()]).collect()
}
