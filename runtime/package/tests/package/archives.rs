//! Damaged and ill-made archives, readable and encrypted.

use std::fs;
use std::os::unix::fs::symlink;

use tar::EntryType;
use tempfile::TempDir;
use testlab_contract::Limits;
use testlab_package::{Access, Protection, is_encrypted, open, read};

use crate::forge::{Entries, Vectors, checksum, readable_entries, replace, reseal, tar_gz, zip};
use crate::support::{access, assert_fails, assert_refused, gears, mode, pack};

fn with(name: &str, content: &[u8]) -> Entries {
    let mut entries = readable_entries();
    entries.insert(name.into(), content.into());
    entries
}

#[track_caller]
fn assert_refused_in_both_forms(entries: &Entries, limits: Limits, cause: &str) {
    assert_refused(&zip(entries), &Access { limits, ..Access::default() }, cause);
    let vectors = Vectors::load();
    let access = Access { limits, ..access(vectors.keys.path(), vectors.keys.path()) };
    assert_refused(&vectors.encrypt(entries, &vectors.hybrid_wrap()), &access, cause);
}

#[test]
fn a_package_cut_at_any_length_is_refused() {
    let package = pack(&gears(), &Protection::None);
    for length in 0..package.len() {
        assert_refused(&package[..length], &Access::default(), "cut short");
        assert!(!is_encrypted(&package[..length]));
    }
}

#[test]
fn any_change_after_sealing_breaks_the_checksum() {
    let mut renamed = readable_entries();
    replace(&mut renamed, "manifest.yaml", "Gears", "Cogs");
    let mut shortened = readable_entries();
    shortened.remove("tests/spur.yaml");
    for entries in [with("tests/spur.yaml", b"other"), with("extra", b""), renamed, shortened] {
        assert_refused_in_both_forms(&entries, Limits::default(), "checksum does not match");
    }
}

#[test]
fn the_checksum_is_verified_before_the_bundle_is_parsed() {
    let entries = with("tck-bundle.yaml", b"{ unclosed");
    assert_refused_in_both_forms(&entries, Limits::default(), "checksum does not match");
    assert_refused_in_both_forms(&reseal(entries), Limits::default(), "index.yaml is malformed");
}

#[test]
fn a_manifest_with_a_checksum_is_required() {
    for manifest in ["", "[]", "package: 3", "package:\n  checksum: ''\n"] {
        assert_refused(&zip(&with("manifest.yaml", manifest.as_bytes())), &Access::default(), "no package.checksum");
    }
    assert_refused(&zip(&Entries::from([("a".into(), Vec::new())])), &Access::default(), "lacks \"manifest.yaml\"");
}

#[test]
fn an_entry_that_leaves_the_package_is_refused() {
    for name in ["../stray", "tests/../../stray", "/etc/stray", "C:stray", "tests\\stray", "../folder/", "."] {
        assert_refused_in_both_forms(&reseal(with(name, b"")), Limits::default(), &format!("{name:?} is not allowed"));
    }
    assert_refused(&zip(&reseal(with("a\0b", b""))), &Access::default(), r#""a\0b" is not allowed"#);
}

#[test]
fn a_test_or_asset_that_leaves_its_folder_is_refused() {
    for (old, new) in [("spur.yaml", "../manifest.yaml"), ("gear.json", "/etc/passwd"), ("spur.json", "../x.json")] {
        let mut entries = readable_entries();
        replace(&mut entries, "tck-bundle.yaml", old, new);
        assert_refused_in_both_forms(&reseal(entries), Limits::default(), &format!("{new:?} is not allowed"));
    }
}

#[test]
fn the_compact_spelling_is_held_to_the_same_rules() {
    let with_bundle = |bundle: &str| zip(&reseal(with("tck-bundle.yaml", bundle.as_bytes())));
    assert!(
        open(&with_bundle("tests: [spur.yaml]\nenv: {schemas: {a: {file: gear.json}}}"), &Access::default()).is_ok()
    );
    assert_refused(&with_bundle("tests: [bevel.yaml]"), &Access::default(), "tests/bevel.yaml");
    assert_refused(&with_bundle("env: {schemas: {a: {file: ../x}}}"), &Access::default(), "is not allowed");
}

#[test]
fn a_missing_test_or_bundle_is_refused() {
    for name in ["tests/spur.yaml", "tck-bundle.yaml"] {
        let mut entries = readable_entries();
        entries.remove(name);
        assert_refused_in_both_forms(&reseal(entries), Limits::default(), &format!("lacks {name:?}"));
    }
}

#[test]
fn a_repeated_zip_entry_is_refused() {
    let mut package = zip(&with("tests/spur.yamX", b"other"));
    while let Some(start) = package.windows(5).position(|window| window == b".yamX") {
        package[start + 4] = b'l';
    }
    assert_refused(&package, &Access::default(), "\"tests/spur.yaml\" more than once");
}

#[test]
fn a_repeated_tar_entry_is_refused() {
    let (vectors, entries) = (Vectors::load(), readable_entries());
    let archive = tar_gz(entries.iter().chain(entries.get_key_value("tests/spur.yaml")), EntryType::Regular);
    let package = vectors.envelope(&archive, &checksum(&entries), &vectors.hybrid_wrap());
    assert_refused(&package, &access(vectors.keys.path(), vectors.keys.path()), "\"tests/spur.yaml\" more than once");
}

#[test]
fn two_spellings_of_one_path_are_refused() {
    for name in ["tests/./spur.yaml", "tests//spur.yaml", "tests", "tests/spur.yaml/below"] {
        assert_refused_in_both_forms(&reseal(with(name, b"other")), Limits::default(), "more than once");
    }
}

#[test]
fn the_limits_on_size_and_entries_hold() {
    let small = Limits { package_bytes: 100_000, package_entries: 6, ..Limits::default() };
    assert_refused_in_both_forms(&reseal(with("zeros", &[0; 100_000])), small, "limits.package_bytes");
    let mut many = with("one", b"");
    assert!(open(&zip(&reseal(many.clone())), &Access { limits: small, ..Access::default() }).is_ok());
    many.insert("two".into(), Vec::new());
    assert_refused_in_both_forms(&reseal(many), small, "limits.package_entries");

    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("big.tck"), [0; 200_000]).unwrap();
    assert_fails(read(&folder.path().join("big.tck"), &small), "limits.package_bytes");
}

#[test]
fn an_entry_that_understates_its_size_is_refused() {
    const SIZE: u32 = 0x0001_2345;
    let mut package = zip(&reseal(with("zeros", &[0; SIZE as usize])));
    while let Some(start) = package.windows(4).position(|window| window == SIZE.to_le_bytes()) {
        package[start + 2] = 0;
    }
    assert_refused(&package, &Access::default(), "zeros");
}

#[test]
fn an_oversized_tar_header_counts_against_the_limit() {
    let vectors = Vectors::load();
    let archive = tar_gz([(&"name".to_owned(), &vec![b'a'; 400_000])], EntryType::GNULongName);
    let limits = Limits { package_bytes: 100_000, package_entries: 6, ..Limits::default() };
    let access = Access { limits, ..access(vectors.keys.path(), vectors.keys.path()) };
    assert_refused(&vectors.envelope(&archive, "blake2b:0", &vectors.hybrid_wrap()), &access, "limits.package_bytes");
}

#[test]
fn folder_entries_unknown_entries_and_assets_at_the_top_are_tolerated() {
    let mut entries = with("tests/", b"");
    let schema = entries.remove("assets/schemas/gear.json").unwrap();
    let others = [("schemas/gear.json", schema), ("testdata/spur.json", b"0".into()), ("index.yaml", b"0".into())];
    entries.extend(others.map(|(name, content)| (name.to_owned(), content)));
    assert_eq!(open(&zip(&reseal(entries)), &Access::default()).unwrap().contents, gears());
}

#[test]
fn extracting_merges_the_decrypted_entries_privately() {
    let (vectors, entries, folder) = (Vectors::load(), readable_entries(), TempDir::new().unwrap());
    let access = access(vectors.keys.path(), vectors.keys.path());
    let package = open(&vectors.encrypt(&entries, &vectors.hybrid_wrap()), &access).unwrap();
    fs::write(folder.path().join("notes"), "mine").unwrap();
    symlink("notes", folder.path().join("manifest.yaml")).unwrap();

    assert_eq!(package.extract(folder.path()).unwrap().len(), entries.len());
    for (name, content) in &entries {
        assert_eq!(&fs::read(folder.path().join(name)).unwrap(), content);
        assert_eq!(mode(&folder.path().join(name)), 0o600);
    }
    assert_eq!(mode(&folder.path().join("tests")), 0o700);
    assert_eq!(fs::read_to_string(folder.path().join("notes")).unwrap(), "mine");
}

#[test]
fn extracting_writes_nothing_if_a_link_stands_for_a_folder() {
    let (folder, elsewhere) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    symlink(elsewhere.path(), folder.path().join("tests")).unwrap();
    let package = open(&zip(&readable_entries()), &Access::default()).unwrap();
    assert_fails(package.extract(folder.path()), "is in the way");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    assert_eq!(fs::read_dir(elsewhere.path()).unwrap().count(), 0);
}
