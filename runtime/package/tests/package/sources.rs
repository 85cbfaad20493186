//! What is gathered from a source folder.

use std::fs;
use std::os::unix::fs::symlink;

use tempfile::TempDir;
use testlab_contract::Limits;
use testlab_package::{Error, Files, gather};

use crate::support::{assert_fails, fixture, gears_with_component};

fn source_folder() -> TempDir {
    let folder = TempDir::new().unwrap();
    for (path, content) in gears_with_component().files {
        let file = folder.path().join(path);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, content).unwrap();
    }
    folder
}

fn gather_in(folder: &TempDir) -> Result<Files, Error> {
    gather(&folder.path().join("index.yaml"), &Limits::default())
}

#[test]
fn listed_files_and_whole_asset_folders_are_taken() {
    let folder = source_folder();
    for unlisted in ["tests/draft.yaml", "components/old.wasm", "notes.txt"] {
        fs::write(folder.path().join(unlisted), "private").unwrap();
    }
    fs::create_dir(folder.path().join("schemas/shared")).unwrap();
    symlink("../gear.json", folder.path().join("schemas/shared/alias.json")).unwrap();
    fs::rename(folder.path().join("index.yaml"), folder.path().join("kit.yml")).unwrap();

    let mut expected = gears_with_component().files;
    expected.insert("schemas/shared/alias.json".into(), expected["schemas/gear.json"].clone());
    assert_eq!(gather(&folder.path().join("kit.yml"), &Limits::default()).unwrap(), expected);
}

#[test]
fn a_link_out_of_the_folder_or_in_a_circle_is_refused() {
    let folder = source_folder();
    let link = folder.path().join("testdata/link");
    symlink(fixture("vectors.json"), &link).unwrap();
    assert_fails(gather_in(&folder), "leads out of the TCK's folder");
    fs::remove_file(&link).unwrap();
    symlink(".", &link).unwrap();
    assert_fails(gather_in(&folder), "a folder above it");
}

#[test]
fn a_missing_test_or_too_much_data_is_refused() {
    let folder = source_folder();
    let huge = fs::File::create(folder.path().join("testdata/huge")).unwrap();
    huge.set_len(Limits::default().package_bytes).unwrap();
    assert_fails(gather_in(&folder), "limits.package_bytes");
    fs::remove_file(folder.path().join("tests/spur.yaml")).unwrap();
    assert_fails(gather_in(&folder), "tests/spur.yaml");
}
