//! What was made once, here or elsewhere, and must go on opening.

use std::fs;

use testlab_package::{Access, INDEX, KeyKind, Package, keygen, open};

use crate::forge::{Vectors, readable_entries, zip};
use crate::support::{access, copy_of, fixture, gears, gears_with_component};

fn open_fixture(name: &str, access: &Access) -> Package {
    open(&fs::read(fixture(name)).unwrap(), access).unwrap()
}

#[test]
fn packages_of_format_version_1_open() {
    let access = access(&fixture("v1/author"), &fixture("v1/player"));
    assert_eq!(open_fixture("v1/readable.tck", &Access::default()).contents, gears());
    for name in ["v1/signed.tck", "v1/encrypted.tck"] {
        let package = open_fixture(name, &access);
        assert_eq!(package.contents, gears());
        assert!(package.description.signer.unwrap().verified);
    }
    assert_eq!(open_fixture("v1/component.tck", &access).contents, gears_with_component());
}

#[test]
fn packages_of_the_python_implementation_open_with_its_keys() {
    let keys = fixture("python/keys");
    let with_keys = access(&keys, &keys);
    let without_index = |mut files: testlab_package::Files| files.remove(INDEX).map(|_| files);
    for (name, access, wraps) in [
        ("python/readable.tck", &Access::default(), [].as_slice()),
        ("python/rsa.tck", &with_keys, &["RSA-OAEP-SHA256"]),
        ("python/hybrid.tck", &with_keys, &["hybrid:RSA-OAEP-SHA256+ML-KEM-768"]),
    ] {
        let package = open_fixture(name, access);
        assert_eq!(without_index(package.contents.files), without_index(gears().files));
        assert_eq!(package.description.players.iter().map(|player| &player.key_wrap).collect::<Vec<_>>(), wraps);
    }
}

#[test]
fn public_keys_are_written_as_the_python_implementation_writes_them() {
    let keys = copy_of(&fixture("python/keys"));
    let names = ["signing.pub", "encryption.pub", "encryption_pq.pub"];
    names.iter().for_each(|name| fs::remove_file(keys.path().join(name)).unwrap());
    assert_eq!(keygen(keys.path(), KeyKind::X25519, false).unwrap().kind, KeyKind::Rsa);
    for name in names {
        assert_eq!(fs::read(keys.path().join(name)).unwrap(), fs::read(fixture("python/keys").join(name)).unwrap());
    }
}

#[test]
fn the_fingerprint_vectors_hold() {
    let Vectors { json, keys } = Vectors::load();
    let identity = serde_json::to_value(keygen(keys.path(), KeyKind::X25519, false).unwrap()).unwrap();
    for pair in ["signing", "encryption", "encryption_pq"] {
        assert_eq!(identity[pair], json["fingerprints"][pair]);
    }
}

#[test]
fn the_checksum_and_signature_vector_holds() {
    let Vectors { json, keys } = Vectors::load();
    let entries = json["signed_readable"]["entries"].as_object().unwrap();
    let entries = entries.iter().map(|(name, text)| (name.clone(), text.as_str().unwrap().into())).collect();
    let package = open(&zip(&entries), &access(keys.path(), keys.path())).unwrap();
    assert_eq!(package.description.checksum, json["signed_readable"]["checksum"]);
    assert!(package.description.signer.unwrap().verified);
    assert!(package.contents.files.contains_key("testdata/ä.json"));
}

#[test]
fn the_key_wrap_vectors_hold() {
    let vectors = Vectors::load();
    for (position, post_quantum) in [(0, false), (1, true)] {
        let package = vectors.encrypt(&readable_entries(), &vectors.json["wraps"][position]["entry"]);
        let package = open(&package, &access(vectors.keys.path(), vectors.keys.path())).unwrap();
        assert_eq!(package.contents, gears());
        assert_eq!(package.description.players[0].post_quantum, post_quantum);
    }
}
