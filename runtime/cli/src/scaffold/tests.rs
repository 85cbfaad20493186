use std::fs;
use std::process::Command;

use tempfile::tempdir;

use super::*;

#[test]
fn a_project_is_named_after_its_folder() {
    let home = tempdir().unwrap();
    let dir = home.path().join("My Checks_2");
    let text = new_step(&dir, Language::Python).unwrap();
    assert!(text.contains("`my-checks-2`") && text.contains(&format!("cd '{}'", dir.display())), "{text}");
    assert!(fs::read_to_string(dir.join("app.py")).unwrap().contains("\"my-checks-2/parse_bpn\""));
    assert!(dir.join(".gitignore").is_file() && dir.join("wit/worlds.wit").is_file());
}

#[test]
fn a_name_that_cannot_be_an_id_is_refused() {
    let home = tempdir().unwrap();
    for (name, reason) in [("2026", "start with a letter"), ("util", "built-in")] {
        let error = new_step(&home.path().join(name), Language::Js).unwrap_err();
        assert!(error.to_string().contains(reason), "{error}");
    }
    assert_eq!(fs::read_dir(home.path()).unwrap().count(), 0);
}

#[test]
fn nothing_is_written_if_a_file_is_in_the_way() {
    let home = tempdir().unwrap();
    let dir = home.path().join("kit");
    fs::create_dir(&dir).unwrap();
    fs::write(dir.join("index.yaml"), "mine").unwrap();
    assert!(new_tck(&dir).unwrap_err().to_string().contains("index.yaml already exists"));
    assert_eq!(fs::read_to_string(dir.join("index.yaml")).unwrap(), "mine");
    assert_eq!(fs::read_dir(&dir).unwrap().count(), 1);
}

#[test]
fn each_document_points_at_a_schema_that_was_written() {
    let home = tempdir().unwrap();
    new_tck(&home.path().join("kit")).unwrap();
    new_step(&home.path().join("ext"), Language::Js).unwrap();
    for document in ["kit/index.yaml", "kit/tests/read_part.yaml", "ext/tck/index.yaml", "ext/tck/tests/bpn.yaml"] {
        let document = home.path().join(document);
        let text = fs::read_to_string(&document).unwrap();
        let schema = text.lines().next().unwrap().strip_prefix("# yaml-language-server: $schema=").unwrap();
        assert!(document.parent().unwrap().join(schema).is_file(), "{schema}");
    }
}

#[test]
fn cargo_reads_the_vendored_sdk_on_its_own() {
    let home = tempdir().unwrap();
    let dir = home.path().join("ext");
    new_step(&dir, Language::Rust).unwrap();
    for (folder, package) in [("", "ext-extension"), ("vendor/testlab", "testlab-dataspace")] {
        let arguments = ["metadata", "--offline", "--no-deps", "--format-version", "1"];
        let output = Command::new(env!("CARGO")).args(arguments).current_dir(dir.join(folder)).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        assert!(String::from_utf8_lossy(&output.stdout).contains(package));
    }
    assert!(!fs::read_to_string(dir.join("vendor/testlab/Cargo.toml")).unwrap().contains("wasmtime"));
}
