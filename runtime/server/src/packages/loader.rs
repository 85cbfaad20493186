//! Opens stored packages with the server's own keys and trust store.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use axum::body::Bytes;
use parking_lot::Mutex;
use testlab::{Lab, LoadOptions, Tck};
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

impl Loader {
    pub fn new(lab: Lab) -> Self {
        Self { lab, workers: Workers::new(WORKERS), recent: Mutex::default() }
    }

    pub async fn for_running(&self, file: PathBuf) -> Result<Tck, Error> {
        let (lab, package) = (self.lab.clone(), file.clone());
        let sources = self.workers.run(move || sources(&lab, &package)).await?;
        self.slot(sources).get_or_try_init(|| self.load(file, LoadOptions::default())).await.cloned()
    }

    /// Runs none of the package's code.
    pub async fn for_describing(&self, file: PathBuf) -> Result<Tck, Error> {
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

    async fn load(&self, file: PathBuf, options: LoadOptions) -> Result<Tck, Error> {
        let lab = self.lab.clone();
        let load = move || lab.load_package(&testlab::package::read(&file, &lab.settings().limits)?, &options);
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
fn sources(lab: &Lab, package: &Path) -> Vec<FileState> {
    let settings = lab.settings();
    let places = [package, &settings.keys_dir, &settings.trust_store_dir, &settings.plugins_dir];
    let walk = |place| WalkDir::new(place).follow_links(true).max_depth(2).sort_by_file_name();
    let state = |entry: walkdir::DirEntry| {
        let metadata = entry.metadata().ok()?;
        Some((entry.into_path(), metadata.len(), metadata.modified().ok()))
    };
    places.into_iter().flat_map(walk).flatten().filter_map(state).collect()
}
