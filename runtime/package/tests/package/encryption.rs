use std::fs;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use tar::EntryType;
use tempfile::TempDir;
use testlab_contract::Limits;
use testlab_package::{Access, Protection, build, describe, is_encrypted, open};

use crate::forge::{Vectors, checksum, readable_entries, replace, tar_gz, text, unzip, zip};
use crate::support::{
    access, assert_fails, assert_refused, copy_of, encrypted_for, fixture, gears, identity, new_year, pack,
};

fn without_ml_kem(identity: &Path) -> TempDir {
    let copy = copy_of(identity);
    fs::remove_file(copy.path().join("encryption_pq.pub")).unwrap();
    fs::remove_file(copy.path().join("encryption_pq.pem")).unwrap();
    copy
}

#[test]
fn each_kind_of_player_gets_its_wrap_and_only_hybrid_ones_are_post_quantum() {
    let (author, x25519, rsa) = (identity(), identity(), fixture("python/keys"));
    for (player, cipher, wrap) in [
        (x25519.path(), "ChaCha20-Poly1305", "hybrid:X25519+ML-KEM-768"),
        (without_ml_kem(x25519.path()).path(), "ChaCha20-Poly1305", "X25519"),
        (&rsa, "AES-256-GCM", "hybrid:RSA-OAEP-SHA256+ML-KEM-768"),
        (without_ml_kem(&rsa).path(), "AES-256-GCM", "RSA-OAEP-SHA256"),
    ] {
        let bytes = pack(&gears(), &encrypted_for(author.path(), &[player]));
        let package = open(&bytes, &access(author.path(), player)).unwrap();
        assert_eq!(package.contents, gears());
        assert_eq!(package.description.cipher.unwrap(), cipher);
        assert_eq!(package.description.players[0].key_wrap, wrap);

        let demanding = Access { require_pq_encryption: true, ..access(author.path(), player) };
        if wrap.starts_with("hybrid") {
            assert!(open(&bytes, &demanding).is_ok());
        } else {
            assert_refused(&bytes, &demanding, "require_pq_encryption");
        }
    }
}

#[test]
fn every_player_of_a_mixed_package_opens_it_and_is_listed_once() {
    let (author, first, second, rsa) = (identity(), identity(), identity(), fixture("python/keys"));
    let players = [first.path(), &rsa, second.path(), first.path()];
    let bytes = pack(&gears(), &encrypted_for(author.path(), &players));
    for player in players {
        assert_eq!(open(&bytes, &access(author.path(), player)).unwrap().contents, gears());
    }
    let outside = describe(&bytes, &Limits::default()).unwrap();
    assert_eq!((outside.players.len(), outside.cipher.unwrap().as_str()), (3, "AES-256-GCM"));
    assert!(!outside.signer.unwrap().verified);
    assert!(is_encrypted(&bytes) && !is_encrypted(&pack(&gears(), &Protection::None)));
}

#[test]
fn the_outside_shows_neither_content_nor_a_checksum_to_guess_it_by() {
    let keys = identity();
    let encrypt = || unzip(&pack(&gears(), &encrypted_for(keys.path(), &[keys.path()])));
    let entries = encrypt();
    assert_eq!(entries.keys().collect::<Vec<_>>(), ["manifest.yaml", "payload.enc", "signature.sig"]);
    let manifest = text(&entries, "manifest.yaml");
    assert!(!manifest.contains("spur") && !manifest.contains("nonce"));
    assert_ne!(checksum(&entries), checksum(&encrypt()));
}

#[test]
fn long_and_foreign_names_survive_encryption() {
    let (keys, mut contents) = (identity(), gears());
    contents.files.insert(format!("testdata/{}/größe.json", "deep".repeat(50)), b"{}".as_slice().into());
    let bytes = pack(&contents, &encrypted_for(keys.path(), &[keys.path()]));
    assert_eq!(open(&bytes, &access(keys.path(), keys.path())).unwrap().contents, contents);
}

#[test]
fn wrong_or_missing_keys_are_named() {
    let (author, player, stranger) = (identity(), identity(), identity());
    let bytes = pack(&gears(), &encrypted_for(author.path(), &[player.path()]));
    let right = access(author.path(), player.path());
    assert_refused(&bytes, &Access::default(), "--player-keys");
    assert_refused(&bytes, &Access { compiler_pub: None, ..right.clone() }, "--compiler-pub");
    assert_refused(&bytes, &access(author.path(), Path::new("absent")), "no absent/encryption.pem");
    assert_refused(&bytes, &access(Path::new("absent"), player.path()), "cannot read absent/signing.pub");
    assert_refused(&bytes, &access(author.path(), stranger.path()), "not encrypted for the keys");
    assert_refused(&bytes, &access(stranger.path(), player.path()), "signature does not verify");

    let kem = player.path().join("encryption_pq.pem");
    fs::copy(stranger.path().join("encryption_pq.pem"), &kem).unwrap();
    assert_refused(&bytes, &right, "another ML-KEM key");
    fs::remove_file(kem).unwrap();
    assert_refused(&bytes, &right, "encryption_pq.pem");
}

#[test]
fn the_signature_covers_manifest_and_payload() {
    let keys = identity();
    let access = access(keys.path(), keys.path());
    let original = unzip(&pack(&gears(), &encrypted_for(keys.path(), &[keys.path()])));
    for (name, old, new) in [("manifest.yaml", "hybrid:X25519+ML-KEM-768", "X25519"), ("payload.enc", "A", "B")] {
        let mut entries = original.clone();
        replace(&mut entries, name, old, new);
        assert_refused(&zip(&entries), &access, "signature does not verify");
    }
    let mut entries = original;
    entries.remove("signature.sig");
    assert_refused(&zip(&entries), &access, "has no signature");
}

#[test]
fn a_faulty_wrap_is_refused_though_it_is_signed() {
    let vectors = Vectors::load();
    let access = access(vectors.keys.path(), vectors.keys.path());
    for (field, value, cause) in [
        ("alg", "X448", "\"X448\""),
        ("alg", "X25519", "does not decrypt"),
        ("alg", "RSA-OAEP-SHA256", "does not decrypt"),
        ("ephemeral_key", &BASE64_STANDARD.encode([0; 32]), "does not decrypt"),
        ("ephemeral_key", "AAAA", "does not decrypt"),
        ("kem_ciphertext", "AAAA", "does not decrypt"),
        ("wrapped_key", "AAAA", "does not decrypt"),
        ("wrapped_key", "?", "wrapped_key"),
    ] {
        let mut wrap = vectors.hybrid_wrap();
        wrap[field] = value.into();
        assert_refused(&vectors.encrypt(&readable_entries(), &wrap), &access, cause);
    }
}

#[test]
fn the_outer_checksum_must_be_that_of_the_content() {
    let vectors = Vectors::load();
    let archive = tar_gz(&readable_entries(), EntryType::Regular);
    let package = vectors.envelope(&archive, "blake2b:00", &vectors.hybrid_wrap());
    assert_refused(&package, &access(vectors.keys.path(), vectors.keys.path()), "checksum does not match");
}

#[test]
fn nothing_is_encrypted_for_nobody_or_for_a_weak_key() {
    let keys = identity();
    let attempt = |players| build(&gears(), &encrypted_for(keys.path(), players), new_year(), &Limits::default());
    assert_fails(attempt(&[]), "at least one player");
    let zero = format!("-----BEGIN PUBLIC KEY-----\nMCowBQYDK2VuAyEA{}=\n-----END PUBLIC KEY-----\n", "A".repeat(43));
    fs::write(keys.path().join("encryption.pub"), zero).unwrap();
    assert_fails(attempt(&[keys.path()]), "weak");
}
