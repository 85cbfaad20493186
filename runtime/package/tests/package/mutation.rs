//! Changing any byte of a signed package either is refused or leaves the content identical.

use std::fs;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use testlab_package::{Access, Package, open};

use crate::forge::{unzip, zip};
use crate::support::{access, fixture};

struct Subject {
    bytes: Vec<u8>,
    access: Access,
    original: Package,
}

impl Subject {
    fn load(name: &str) -> Self {
        let (bytes, access) = (fs::read(fixture(name)).unwrap(), access(&fixture("v1/author"), &fixture("v1/player")));
        Self { original: open(&bytes, &access).unwrap(), bytes, access }
    }

    fn is_safe_as(&self, changed: &[u8]) -> bool {
        let Package { contents, manifest, description, .. } = &self.original;
        open(changed, &self.access).ok().is_none_or(|opened| {
            (&opened.contents, &opened.manifest, &opened.description) == (contents, manifest, description)
        })
    }
}

fn runner(cases: u32) -> TestRunner {
    TestRunner::new(Config { cases, rng_seed: RngSeed::Fixed(2026), failure_persistence: None, ..Config::default() })
}

fn flip(bytes: &mut [u8], position: Index, mask: u8) {
    bytes[position.index(bytes.len())] ^= mask;
}

#[test]
fn any_byte_of_the_file() {
    for subject in ["v1/signed.tck", "v1/component.tck"].map(Subject::load) {
        let property = |(position, mask)| {
            let mut changed = subject.bytes.clone();
            flip(&mut changed, position, mask);
            prop_assert!(subject.is_safe_as(&changed));
            Ok(())
        };
        runner(1000).run(&(any::<Index>(), 1..=u8::MAX), property).unwrap();
    }
}

/// Zipped again, the change gets past the archive's own CRC and meets the checksum and the signature.
#[test]
fn any_byte_of_an_entry() {
    for subject in ["v1/signed.tck", "v1/component.tck"].map(Subject::load) {
        let entries = unzip(&subject.bytes);
        let property = |(entry, position, mask): (Index, Index, u8)| {
            let mut changed = entries.clone();
            flip(changed.values_mut().nth(entry.index(entries.len())).unwrap(), position, mask);
            prop_assert!(subject.is_safe_as(&zip(&changed)));
            Ok(())
        };
        runner(250).run(&(any::<Index>(), any::<Index>(), 1..=u8::MAX), property).unwrap();
    }
}
