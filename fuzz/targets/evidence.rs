//! The input is evidence, or else an edit to one entry of real evidence. A signer can vouch for any recording and any
//! trace, so their readers get the edit too.
#![no_main]

#[path = "shared/archives.rs"]
mod archives;

use std::io::{Read, Write};
use std::path::Path;

use testlab_contract::Limits;
use testlab_evidence::{Opened, Scratch};
use testlab_package::Access;
use testlab_recording::Recording;

use self::archives::{splice, with_entry_edited};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../runtime/cli/tests/fixtures/evidence-1");
const FILES: [&str; 2] = ["signed.evidence", "encrypted.evidence"];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let limits = Limits { package_bytes: 1 << 20, ..Limits::default() };
    let access = Access { player_keys: Some(Path::new(FIXTURES).join("keys")), limits, ..Access::default() };
    let open = |bytes: &[u8]| {
        let file = std::env::temp_dir().join(format!("testlab-fuzz-{}.evidence", std::process::id()));
        std::fs::write(&file, bytes).unwrap();
        let opened = Opened::open(&file, &access);
        std::fs::remove_file(file).unwrap();
        opened
    };
    let [file, entry, high, low, removed, inserted @ ..] = input else { return };
    if input.starts_with(b"PK") {
        return drop(open(input));
    }
    let edit = |content: &mut Vec<u8>| splice(content, [*high, *low, *removed], inserted);
    let original = std::fs::read(Path::new(FIXTURES).join(FILES[usize::from(*file) % FILES.len()])).unwrap();
    let sound = open(&original).unwrap().contents;
    let (trace, mut recording) = (bytes_of(&sound.trace), bytes_of(&sound.recording));
    if let Ok(opened) = open(&with_entry_edited(&original, usize::from(*entry), edit)) {
        assert!(bytes_of(&opened.contents.trace) == trace && bytes_of(&opened.contents.recording) == recording);
    }

    let mut edited = trace.clone();
    edit(&mut edited);
    drop(testlab_report::compare(edited.as_slice(), trace.as_slice(), false));
    edit(&mut recording);
    let file = Scratch::create(&std::env::temp_dir()).unwrap();
    file.writer().write_all(&recording).unwrap();
    drop(Recording::open(file.0, &limits));
});

fn bytes_of(file: &Scratch) -> Vec<u8> {
    let mut bytes = Vec::new();
    file.reader().read_to_end(&mut bytes).unwrap();
    bytes
}
