//! The input is a package, or else an edit to one entry of a real package.
#![no_main]

#[path = "shared/archives.rs"]
mod archives;

use std::path::Path;

use testlab_contract::Limits;
use testlab_package::{Access, describe, open};

use self::archives::{splice, with_entry_edited};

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
        splice(content, [*high, *low, *removed], inserted);
    });
    drop(describe(&edited, &limits));
    if let Ok(opened) = open(&edited, &access) {
        assert!(opened.contents.files == open(&original, &access).unwrap().contents.files);
    }
});
