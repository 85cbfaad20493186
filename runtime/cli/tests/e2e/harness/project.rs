use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;

use super::Outcome;

/// A working directory with its own home folder. All projects share one cache of compiled components.
pub struct Project {
    folder: TempDir,
}

/// A command under way. It is killed if the test ends first.
pub struct Running<'a> {
    project: &'a Project,
    child: Option<Child>,
}

impl Project {
    pub fn empty() -> Self {
        Self { folder: tempfile::tempdir().unwrap() }
    }

    /// A TCK with the id `kit`. `manifest` is more top-level YAML, and each test is an id and its phases as YAML.
    pub fn with_tests(manifest: &str, tests: &[(&str, &str)]) -> Self {
        let project = Self::empty();
        let entries: Vec<String> = tests.iter().map(|(id, _)| format!("{{id: {id}.yaml, skippable: true}}")).collect();
        let header = "kind: tck\nsyntax: v1-alpha\nid: kit\nmetadata: {name: Kit, version: '1.0'}";
        project.write("index.yaml", format!("{header}\ntests: [{}]\n{manifest}\n", entries.join(", ")));
        for (id, phases) in tests {
            let header = format!("kind: test\nsyntax: v1-alpha\nnamespace: kit\nid: {id}");
            let metadata = format!("metadata: {{name: {id}, version: '1.0'}}");
            project.write(&format!("tests/{id}.yaml"), format!("{header}\n{metadata}\n{phases}\n"));
        }
        project
    }

    /// A TCK of one test, with the id `main`.
    pub fn with_test(manifest: &str, phases: &str) -> Self {
        Self::with_tests(manifest, &[("main", phases)])
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.folder.path().join(relative)
    }

    pub fn write(&self, relative: &str, content: impl AsRef<[u8]>) -> &Self {
        let file = self.path(relative);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, content).unwrap();
        self
    }

    pub fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative)).unwrap()
    }

    /// The binary, with nothing of the caller's environment.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_testlab"));
        command.args(arguments).current_dir(self.folder.path()).env_clear().env("HOME", self.path("home"));
        command.env("XDG_CACHE_HOME", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"));
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn start(&self, command: &mut Command) -> Running<'_> {
        for records in ["data", "logs"].map(|folder| self.path(folder)).iter().filter(|folder| folder.is_dir()) {
            fs::remove_dir_all(records).unwrap();
        }
        Running { project: self, child: Some(command.spawn().unwrap()) }
    }

    /// Runs any command to its end. The records of an earlier one are removed first.
    pub fn testlab(&self, arguments: &[&str]) -> Outcome {
        self.start(&mut self.command(arguments)).finish()
    }

    /// `testlab run index.yaml --yes`, with more arguments.
    pub fn run(&self, arguments: &[&str]) -> Outcome {
        self.testlab(&[&["run", "index.yaml", "--yes"], arguments].concat())
    }

    /// Every file under a folder, at any depth.
    pub fn files(&self, relative: &str) -> Vec<PathBuf> {
        let entries = walkdir::WalkDir::new(self.path(relative)).sort_by_file_name().into_iter().flatten();
        entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path).collect()
    }

    pub(super) fn text_under(&self, relative: &str) -> String {
        self.files(relative).iter().map(|file| String::from_utf8_lossy(&fs::read(file).unwrap()).into_owned()).collect()
    }
}

impl Running<'_> {
    /// Returns once the trace holds `text`.
    pub fn until_traced(&self, text: &str) {
        self.until_recorded("data", text);
    }

    /// Returns once the transcript holds `text`.
    pub fn until_logged(&self, text: &str) {
        self.until_recorded("logs", text);
    }

    fn until_recorded(&self, folder: &str, text: &str) {
        let deadline = Instant::now() + Duration::from_secs(300);
        while !self.project.text_under(folder).contains(text) {
            assert!(Instant::now() < deadline, "{folder} never showed {text}");
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(self.child.as_ref().unwrap()), signal).unwrap();
    }

    pub fn finish(mut self) -> Outcome {
        Outcome::new(self.project, self.child.take().unwrap().wait_with_output().unwrap())
    }
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        if let Some(mut child) = self.child.take() {
            let _ = child.kill();
            let _ = child.wait();
        }
    }
}
