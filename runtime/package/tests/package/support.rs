use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use tempfile::TempDir;
use testlab_contract::{Extension, Limits};
use testlab_package::{
    Access, Contents, INDEX, KeyKind, Protection, Recipient, SigningKey, build, gather, keygen, open,
};

pub const EMPTY_COMPONENT: &[u8] = b"\0asm\x0d\0\x01\0";
const DECLARATION: &[u8] = b"components:\n  - {id: acme, source: acme.wasm, allow: {http: [sut.dtr]}}\n";

pub fn fixture(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(path)
}

pub fn gears() -> Contents {
    let files = gather(&fixture("source/index.yaml"), &Limits::default()).unwrap();
    Contents { files, components: Vec::new() }
}

pub fn gears_with_component() -> Contents {
    let mut files = gears().files;
    files.insert(INDEX.into(), [&files[INDEX], DECLARATION].concat().into());
    files.insert("components/acme.wasm".into(), EMPTY_COMPONENT.into());
    let contract_of =
        |id: &str| Some(Extension { name: id.into(), summary: "Checks gears".into(), ..Default::default() });
    Contents::new(files, contract_of, &Limits::default()).unwrap()
}

pub fn new_year() -> Timestamp {
    Timestamp::from_second(1_767_225_600).unwrap()
}

pub fn pack(contents: &Contents, protection: &Protection) -> Vec<u8> {
    build(contents, protection, new_year(), &Limits::default()).unwrap().to_zip().unwrap()
}

pub fn identity() -> TempDir {
    let folder = TempDir::new().unwrap();
    keygen(folder.path(), KeyKind::X25519, false).unwrap();
    folder
}

pub fn copy_of(folder: &Path) -> TempDir {
    let copy = TempDir::new().unwrap();
    for file in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        fs::copy(file.path(), copy.path().join(file.file_name())).unwrap();
    }
    copy
}

pub fn signed_by(author: &Path) -> Protection {
    Protection::Signed(SigningKey::load(author).unwrap())
}

pub fn encrypted_for(author: &Path, players: &[&Path]) -> Protection {
    let recipients = players.iter().map(|player| Recipient::load(&player.join("encryption.pub")).unwrap());
    Protection::Encrypted(SigningKey::load(author).unwrap(), recipients.collect())
}

pub fn access(author: &Path, player: &Path) -> Access {
    Access { player_keys: Some(player.into()), compiler_pub: Some(author.join("signing.pub")), ..Access::default() }
}

pub fn mode(path: &Path) -> u32 {
    path.metadata().unwrap().permissions().mode() & 0o777
}

#[track_caller]
pub fn assert_fails<T>(result: Result<T, testlab_package::Error>, cause: &str) {
    let message = result.err().expect("it should have been refused").to_string();
    assert!(message.contains(cause), "{cause:?} is not in: {message}");
}

#[track_caller]
pub fn assert_refused(package: &[u8], access: &Access, cause: &str) {
    assert_fails(open(package, access), cause);
}
