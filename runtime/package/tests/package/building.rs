use std::fs;

use jiff::Timestamp;
use tempfile::TempDir;
use testlab_contract::Limits;
use testlab_package::{Access, INDEX, Protection, build, open};

use crate::forge::{checksum, readable_entries, reseal, text, unzip};
use crate::support::{assert_fails, gears, gears_with_component, identity, new_year, pack, signed_by};

#[test]
fn a_readable_package_gives_back_its_sources() {
    let package = open(&pack(&gears(), &Protection::None), &Access::default()).unwrap();
    assert_eq!(package.contents, gears());
    assert_eq!(package.manifest["tck"]["id"], "gears");
    assert_eq!(package.manifest["compilation"]["compiled_at"], "2026-01-01T00:00:00Z");
    assert_eq!(package.description.checksum, checksum(&reseal(readable_entries())));
    assert!(!package.description.encrypted && package.description.signer.is_none());
}

#[test]
fn the_same_sources_and_time_give_the_same_bytes() {
    let author = identity();
    for protection in [Protection::None, signed_by(author.path())] {
        let first = pack(&gears_with_component(), &protection);
        assert_eq!(first, pack(&gears_with_component(), &protection));
        let earlier = build(&gears_with_component(), &protection, Timestamp::UNIX_EPOCH, &Limits::default());
        assert_ne!(first, earlier.unwrap().to_zip().unwrap());
    }
}

#[test]
fn text_that_other_yaml_writers_respell_stays_out_of_the_manifest() {
    for name in ["Zahnräder", "'a: b'", "\"two\\nlines\"", &"long name ".repeat(9)] {
        let mut contents = gears();
        let index = String::from_utf8_lossy(&contents.files[INDEX]).replace("Gears", name);
        contents.files.insert(INDEX.into(), index.into_bytes().into());
        let manifest = text(&unzip(&pack(&contents, &Protection::None)), "manifest.yaml");
        assert!(manifest.contains("  metadata:\n    version: '1.0'\ncompilation:"), "{manifest}");
    }
}

#[test]
fn what_no_player_would_open_is_not_built() {
    let attempt = |contents, limits| build(&contents, &Protection::None, new_year(), &limits);
    assert_fails(attempt(gears(), Limits { package_bytes: 100, ..Limits::default() }), "limits.package_bytes");
    assert_fails(attempt(gears(), Limits { package_entries: 4, ..Limits::default() }), "limits.package_entries");
    for path in ["schemas/../../x", "payload.enc", "schemas/a\\b"] {
        let mut contents = gears();
        contents.files.insert(path.into(), [].into());
        assert_fails(attempt(contents, Limits::default()), "is not allowed");
    }
    let mut contents = gears();
    contents.files.remove("tests/spur.yaml");
    assert_fails(attempt(contents, Limits::default()), "tests/spur.yaml");
}

#[test]
fn writing_replaces_the_file_in_one_step_and_leaves_nothing_else() {
    let folder = TempDir::new().unwrap();
    let built = build(&gears(), &Protection::None, new_year(), &Limits::default()).unwrap();
    let (file, old) = (folder.path().join("gears.tck"), folder.path().join("old"));
    fs::write(&old, "old").unwrap();
    fs::hard_link(&old, &file).unwrap();
    built.write(&file).unwrap();
    assert_eq!(fs::read(&file).unwrap(), built.to_zip().unwrap());
    assert_eq!(fs::read(&old).unwrap(), b"old");

    fs::create_dir(folder.path().join("taken.tck")).unwrap();
    assert_fails(built.write(&folder.path().join("taken.tck")), "cannot write");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3);
}

#[test]
fn the_plain_form_is_the_entries_as_loose_files() {
    let folder = TempDir::new().unwrap();
    let plain = folder.path().join("new/plain");
    build(&gears(), &Protection::None, new_year(), &Limits::default()).unwrap().write_plain(&plain).unwrap();
    for (name, content) in readable_entries() {
        assert_eq!(fs::read(plain.join(name)).unwrap(), content);
    }
}
