use std::fs;
use std::os::unix::fs::symlink;

use aws_lc_rs::digest::{SHA256, digest};
use tempfile::TempDir;
use testlab_package::{KeyKind, KeygenOutcome, Recipient, SigningKey, keygen, open};

use crate::support::{access, assert_fails, copy_of, encrypted_for, fixture, gears, identity, mode, pack};

#[test]
fn a_new_identity_of_either_kind_is_private_and_works() {
    for kind in [KeyKind::X25519, KeyKind::Rsa] {
        let parent = TempDir::new().unwrap();
        let folder = parent.path().join("keys/default");
        let made = keygen(&folder, kind, false).unwrap();
        assert_eq!((made.outcome, made.kind), (KeygenOutcome::Created, kind));
        assert_eq!((mode(&folder), mode(&parent.path().join("keys"))), (0o700, 0o700));
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 6);
        let pairs = [("signing", made.signing), ("encryption", made.encryption), ("encryption_pq", made.encryption_pq)];
        for (stem, fingerprint) in pairs {
            assert_eq!(mode(&folder.join(format!("{stem}.pem"))), 0o600);
            let public = fs::read(folder.join(format!("{stem}.pub"))).unwrap();
            assert_eq!(hex::encode(digest(&SHA256, &public)), fingerprint);
        }
        let bytes = pack(&gears(), &encrypted_for(&folder, &[&folder]));
        assert_eq!(open(&bytes, &access(&folder, &folder)).unwrap().contents, gears());
    }
}

#[test]
fn keys_are_kept_completed_or_replaced() {
    let folder = identity();
    let again = |replace| keygen(folder.path(), KeyKind::X25519, replace).unwrap();
    let kept = again(false);
    assert_eq!((kept.outcome, &kept), (KeygenOutcome::Kept, &again(false)));

    fs::remove_file(folder.path().join("encryption_pq.pem")).unwrap();
    fs::remove_file(folder.path().join("encryption_pq.pub")).unwrap();
    let completed = again(false);
    assert_eq!((completed.outcome, &completed.signing), (KeygenOutcome::Completed, &kept.signing));
    assert_eq!(completed.encryption, kept.encryption);
    assert_ne!(completed.encryption_pq, kept.encryption_pq);

    let replaced = again(true);
    assert!(replaced.signing != kept.signing && replaced.encryption != kept.encryption);
    assert_eq!(replaced.signing, again(false).signing);
}

#[test]
fn a_public_key_that_is_not_ours_is_not_overwritten() {
    let (folder, other) = (identity(), identity());
    let foreign = fs::read(other.path().join("encryption.pub")).unwrap();
    fs::write(folder.path().join("encryption.pub"), &foreign).unwrap();
    assert_fails(keygen(folder.path(), KeyKind::X25519, false), "does not belong");
    fs::remove_file(folder.path().join("encryption.pem")).unwrap();
    assert_fails(keygen(folder.path(), KeyKind::X25519, false), "private key is missing");
    assert_eq!(fs::read(folder.path().join("encryption.pub")).unwrap(), foreign);
}

#[test]
fn a_private_key_is_not_written_through_a_link() {
    let (folder, elsewhere) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    symlink(elsewhere.path().join("target"), folder.path().join("signing.pem")).unwrap();
    assert_fails(keygen(folder.path(), KeyKind::X25519, false), "signing.pem");
    keygen(folder.path(), KeyKind::X25519, true).unwrap();
    assert!(!folder.path().join("signing.pem").is_symlink() && !elsewhere.path().join("target").exists());
}

#[test]
fn keys_with_crlf_line_endings_work_on_either_side() {
    for original in [identity().path(), &fixture("python/keys")] {
        let converted = copy_of(original);
        for file in fs::read_dir(converted.path()).unwrap().map(|file| file.unwrap().path()) {
            fs::write(&file, fs::read_to_string(&file).unwrap().replace('\n', "\r\n") + "\r\n").unwrap();
        }
        for (author, player) in [(original, converted.path()), (converted.path(), original)] {
            let bytes = pack(&gears(), &encrypted_for(author, &[author]));
            assert_eq!(open(&bytes, &access(player, player)).unwrap().contents, gears());
        }
    }
}

#[test]
fn a_file_of_the_wrong_kind_is_refused_without_being_quoted() {
    let folder = identity();
    for name in ["signing.pub", "encryption_pq.pub", "encryption.pem"] {
        assert_fails(Recipient::load(&folder.path().join(name)), "it must be an X25519 or RSA public key");
    }
    fs::copy(folder.path().join("signing.pub"), folder.path().join("encryption_pq.pub")).unwrap();
    assert_fails(Recipient::load(&folder.path().join("encryption.pub")), "it must be an ML-KEM-768 public key");

    let private = fs::read(folder.path().join("encryption.pem")).unwrap();
    for content in [private.as_slice(), &private[..60], b"", &[0xff; 100_000]] {
        fs::write(folder.path().join("signing.pem"), content).unwrap();
        let message = SigningKey::load(folder.path()).err().unwrap().to_string();
        assert!(message.contains("it must be an Ed25519 private key") && !message.contains("MC4C"), "{message}");
    }
}
