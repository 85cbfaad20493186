//! Signed readable packages, and the trust store.

use std::fs;

use tempfile::TempDir;
use testlab_package::{Access, Protection, open};

use crate::forge::{replace, reseal, unzip, zip};
use crate::support::{access, assert_refused, encrypted_for, gears, gears_with_component, identity, pack, signed_by};

fn demanding() -> Access {
    Access { require_signature: true, ..Access::default() }
}

#[test]
fn a_signer_is_verified_only_with_its_key() {
    let (author, stranger) = (identity(), identity());
    let bytes = pack(&gears(), &signed_by(author.path()));
    let verified = open(&bytes, &access(author.path(), author.path())).unwrap().description.signer.unwrap();
    let claimed = open(&bytes, &Access::default()).unwrap().description.signer.unwrap();
    assert_eq!(verified.fingerprint, claimed.fingerprint);
    assert!(verified.verified && !claimed.verified);
    assert_refused(&bytes, &access(stranger.path(), stranger.path()), "signature does not verify");
    assert_refused(&bytes, &demanding(), "is not trusted");
}

#[test]
fn an_unsigned_package_is_refused_when_a_signature_is_asked_for() {
    let author = identity();
    let mut stripped = unzip(&pack(&gears(), &signed_by(author.path())));
    stripped.remove("signature.sig");
    for bytes in [pack(&gears(), &Protection::None), zip(&reseal(stripped))] {
        assert_eq!(open(&bytes, &Access::default()).unwrap().description.signer, None);
        assert_refused(&bytes, &access(author.path(), author.path()), "--compiler-pub demands one");
        assert_refused(&bytes, &demanding(), "require_signature demands one");
    }
}

#[test]
fn a_new_checksum_does_not_mend_the_signature() {
    let author = identity();
    let original = unzip(&pack(&gears_with_component(), &signed_by(author.path())));
    for name in original.keys().chain([&"added".to_owned()]) {
        let mut entries = original.clone();
        entries.entry(name.clone()).or_default().push(b'#');
        assert_refused(&zip(&reseal(entries)), &access(author.path(), author.path()), "signature does not verify");
    }
}

#[test]
fn the_trust_store_vouches_by_fingerprint() {
    let (author, stranger, store) = (identity(), identity(), TempDir::new().unwrap());
    fs::write(store.path().join("broken.pub"), "no key").unwrap();
    fs::copy(stranger.path().join("signing.pub"), store.path().join("stranger.pub")).unwrap();
    let key = store.path().join("any name.old");
    let player_keys = Some(author.path().to_owned());
    let trusting = Access { trust_store: Some(store.path().into()), player_keys, ..demanding() };
    for protection in [signed_by(author.path()), encrypted_for(author.path(), &[author.path()])] {
        let bytes = pack(&gears(), &protection);
        fs::copy(author.path().join("signing.pub"), &key).unwrap();
        assert_refused(&bytes, &trusting, "is not trusted");
        assert_refused(&bytes, &Access { trust_store: Some("absent".into()), ..trusting.clone() }, "is not trusted");

        fs::rename(&key, key.with_extension("pub")).unwrap();
        assert!(open(&bytes, &trusting).unwrap().description.signer.unwrap().verified);
        let pinned = Access { compiler_pub: Some(stranger.path().join("signing.pub")), ..trusting.clone() };
        assert_refused(&bytes, &pinned, "signature does not verify");
        fs::remove_file(key.with_extension("pub")).unwrap();
    }
}

#[test]
fn a_false_signature_in_a_trusted_name_is_refused_even_when_none_is_demanded() {
    let author = identity();
    let mut entries = unzip(&pack(&gears(), &signed_by(author.path())));
    replace(&mut entries, "assets/testdata/spur.json", "24", "25");
    let trusting = Access { trust_store: Some(author.path().into()), ..Access::default() };
    assert_refused(&zip(&reseal(entries)), &trusting, "signature does not verify");
}
