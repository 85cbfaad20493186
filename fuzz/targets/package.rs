//! The input is a package, or else an edit to one entry of a real package, which gets it past the archive's checksums.
#![no_main]

use std::io::{Cursor, Read, Write};
use std::path::Path;

use testlab_contract::Limits;
use testlab_package::{Access, describe, open};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../runtime/package/tests/fixtures/v1");
const PACKAGES: [&str; 4] = ["readable.tck", "signed.tck", "component.tck", "encrypted.tck"];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let fixtures = Path::new(FIXTURES);
    let limits = Limits { package_bytes: 1 << 20, yaml_nodes: 20_000, ..Limits::default() };
    let access = Access {
        player_keys: Some(fixtures.join("player")),
        trust_store: Some(fixtures.join("author")),
        limits,
        ..Access::default()
    };
    let [package, entry, high, low, removed, inserted @ ..] = input else { return };
    if input.starts_with(b"PK") {
        drop((describe(input, &limits), open(input, &access)));
        return;
    }
    let original = std::fs::read(fixtures.join(PACKAGES[usize::from(*package) % PACKAGES.len()])).unwrap();
    let edited = with_entry_edited(&original, usize::from(*entry), |content| {
        let start = usize::from(u16::from_be_bytes([*high, *low])) % (content.len() + 1);
        content.splice(start..content.len().min(start + usize::from(*removed)), inserted.iter().copied());
    });
    drop(describe(&edited, &limits));
    if let Ok(opened) = open(&edited, &access) {
        assert!(opened.contents.files == open(&original, &access).unwrap().contents.files);
    }
});

fn with_entry_edited(package: &[u8], chosen: usize, edit: impl Fn(&mut Vec<u8>)) -> Vec<u8> {
    let mut archive = ZipArchive::new(Cursor::new(package)).unwrap();
    let (entries, mut writer) = (archive.len(), ZipWriter::new(Cursor::new(Vec::new())));
    for index in 0..entries {
        let (mut entry, mut content) = (archive.by_index(index).unwrap(), Vec::new());
        entry.read_to_end(&mut content).unwrap();
        if index == chosen % entries {
            edit(&mut content);
        }
        let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
        writer.start_file(entry.name().unwrap(), stored).unwrap();
        writer.write_all(&content).unwrap();
    }
    writer.finish().unwrap().into_inner()
}
