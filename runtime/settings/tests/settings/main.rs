mod bindings;
mod inputs;
mod loading;

use std::fs;

use tempfile::TempDir;
use testlab_settings::{Environment, Error, Settings};

/// A folder with `work` and `home` in it, and these files.
fn folder(files: &[(&str, &str)]) -> TempDir {
    let root = TempDir::new().unwrap();
    for (name, content) in files {
        let path = root.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
    root
}

fn environment(root: &TempDir, variables: &[(&str, &str)]) -> Environment {
    let variables = variables.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect();
    Environment { variables, working_dir: root.path().join("work"), home_dir: root.path().join("home") }
}

fn load(file: &str, variables: &[(&str, &str)]) -> Result<Settings, Error> {
    let root = folder(&[("work/testlab.config.yaml", file)]);
    Settings::load(&environment(&root, variables), None)
}

#[track_caller]
fn assert_mentions(error: &Error, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(error.message.contains(part), "no `{part}` in: {error}"));
}
