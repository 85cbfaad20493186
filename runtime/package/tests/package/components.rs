use serde_json::json;
use testlab_package::{Access, Protection, digest, open};

use crate::forge::{Entries, replace, reseal, unzip, zip};
use crate::support::{EMPTY_COMPONENT, access, assert_refused, encrypted_for, gears_with_component, identity, pack};

#[test]
fn the_digest_is_blake2b_with_a_length_of_32() {
    assert_eq!(digest(b"abc"), "bddd813c634239723171ef3fee98579b94964e3bb1cb3e427262c8c068d52319");
}

#[test]
fn components_travel_with_their_records() {
    let keys = identity();
    let encrypted = pack(&gears_with_component(), &encrypted_for(keys.path(), &[keys.path()]));
    let contents = open(&encrypted, &access(keys.path(), keys.path())).unwrap().contents;
    assert_eq!(contents, gears_with_component());
    let [record] = contents.components.as_slice() else { panic!("one record expected") };
    assert_eq!(record.allow, json!({"http": ["sut.dtr"]}));
    assert_eq!(record.digest, digest(EMPTY_COMPONENT));
    assert_eq!(record.contract.summary, "Checks gears");
    assert_eq!(contents.binary(record).unwrap(), EMPTY_COMPONENT);
}

#[test]
fn records_that_would_mislead_an_auditor_are_refused() {
    let refused = |change: &dyn Fn(&mut Entries), cause| {
        let mut entries = unzip(&pack(&gears_with_component(), &Protection::None));
        change(&mut entries);
        assert_refused(&zip(&reseal(entries)), &Access::default(), cause);
    };
    refused(&|entries| replace(entries, "tck-bundle.yaml", "sut.dtr", "sut.connector"), "differs from");
    refused(&|entries| replace(entries, "tck-bundle.yaml", "components:", "other:"), "belongs to no component");
    refused(&|entries| replace(entries, "tck-bundle.yaml", "acme.wasm", "../tests/spur.yaml"), "is not allowed");
    refused(&|entries| replace(entries, "components/acme.wasm", "asm", "ASM"), "digest of another file");
    refused(&|entries| replace(entries, "components.json", "\"digest\"", "\"hash\""), "components.json is malformed");
    refused(&|entries| drop(entries.remove("components.json")), "\"acme\" is missing");
    refused(&|entries| drop(entries.remove("components/acme.wasm")), "lacks \"components/acme.wasm\"");
}
