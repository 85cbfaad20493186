//! A second writer of the format, which makes the packages that the real one would refuse to.

use std::collections::BTreeMap;
use std::fs;
use std::io::{Cursor, Read, Write};

use aws_lc_rs::aead::{Aad, CHACHA20_POLY1305, LessSafeKey, Nonce, UnboundKey};
use base64::prelude::{BASE64_STANDARD, Engine};
use ed25519_dalek::Signer;
use flate2::write::GzEncoder;
use pkcs8::DecodePrivateKey;
use serde_json::{Value, json};
use tempfile::TempDir;
use testlab_package::{KeyKind, Protection, digest, keygen};
use zip::write::SimpleFileOptions;

use crate::support::{fixture, gears, pack};

pub type Entries = BTreeMap<String, Vec<u8>>;

pub fn zip(entries: &Entries) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in entries {
        writer.start_file(name, SimpleFileOptions::default()).unwrap();
        writer.write_all(content).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

pub fn unzip(package: &[u8]) -> Entries {
    let mut archive = zip::ZipArchive::new(Cursor::new(package)).unwrap();
    let indices = 0..archive.len();
    let entry = |index| {
        let mut file = archive.by_index(index).unwrap();
        let mut content = Vec::new();
        file.read_to_end(&mut content).unwrap();
        (file.name().unwrap().into_owned(), content)
    };
    indices.map(entry).collect()
}

pub fn readable_entries() -> Entries {
    unzip(&pack(&gears(), &Protection::None))
}

pub fn text(entries: &Entries, name: &str) -> String {
    String::from_utf8(entries[name].clone()).unwrap()
}

pub fn replace(entries: &mut Entries, name: &str, old: &str, new: &str) {
    let before = text(entries, name);
    assert!(before.contains(old), "{old:?} is not in {name}");
    entries.insert(name.into(), before.replace(old, new).into());
}

pub fn checksum(entries: &Entries) -> String {
    text(entries, "manifest.yaml").lines().find_map(|line| line.strip_prefix("  checksum: ")).unwrap().to_owned()
}

/// Gives changed entries the right checksum, as anyone can.
pub fn reseal(mut entries: Entries) -> Entries {
    let old = checksum(&entries);
    let mut input = text(&entries, "manifest.yaml").replace(&old, "''").into_bytes();
    for (name, content) in entries.iter().filter(|(name, _)| *name != "manifest.yaml") {
        input.extend([name.as_bytes(), &hex::decode(digest(content)).unwrap()].concat());
    }
    replace(&mut entries, "manifest.yaml", &old, &format!("blake2b:{}", digest(&input)));
    entries
}

/// Names go into the header unchecked, and may repeat.
pub fn tar_gz<'a>(entries: impl IntoIterator<Item = (&'a String, &'a Vec<u8>)>, kind: tar::EntryType) -> Vec<u8> {
    let mut builder = tar::Builder::new(GzEncoder::new(Vec::new(), flate2::Compression::fast()));
    for (name, content) in entries {
        let mut header = tar::Header::new_gnu();
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        header.set_entry_type(kind);
        header.set_size(content.len() as u64);
        header.set_cksum();
        builder.append(&header, content.as_slice()).unwrap();
    }
    builder.into_inner().unwrap().finish().unwrap()
}

/// The published vectors, with their keys in a folder.
pub struct Vectors {
    pub json: Value,
    pub keys: TempDir,
}

impl Vectors {
    pub fn load() -> Self {
        let json: Value = serde_json::from_slice(&fs::read(fixture("vectors.json")).unwrap()).unwrap();
        let keys = TempDir::new().unwrap();
        for (name, pem) in json["keys"].as_object().unwrap() {
            fs::write(keys.path().join(name), pem.as_str().unwrap()).unwrap();
        }
        keygen(keys.path(), KeyKind::X25519, false).unwrap();
        Self { json, keys }
    }

    pub fn hybrid_wrap(&self) -> Value {
        self.json["wraps"][1]["entry"].clone()
    }

    /// A signed package whose payload is `archive`, under the vectors' content key.
    pub fn envelope(&self, archive: &[u8], checksum: &str, wrap: &Value) -> Vec<u8> {
        let key = hex::decode(self.json["content_key"].as_str().unwrap()).unwrap();
        let key = LessSafeKey::new(UnboundKey::new(&CHACHA20_POLY1305, &key).unwrap());
        let mut sealed = archive.to_vec();
        key.seal_in_place_append_tag(Nonce::assume_unique_for_key([7; 12]), Aad::empty(), &mut sealed).unwrap();
        let payload = BASE64_STANDARD.encode([&[7; 12], sealed.as_slice()].concat()).into_bytes();
        let security = json!({"algorithm": "ChaCha20-Poly1305", "authorized_players": [wrap]});
        let manifest = json!({"package": {"checksum": checksum}, "security": security}).to_string().into_bytes();
        let length = (manifest.len() as u64).to_be_bytes();
        let message = [b"tractusx-testlab/tck-signature/v1\0".as_slice(), &length, &manifest, &payload].concat();
        let signer = ed25519_dalek::SigningKey::from_pkcs8_pem(self.json["keys"]["signing.pem"].as_str().unwrap());
        let signature = BASE64_STANDARD.encode(signer.unwrap().sign(&message).to_bytes()).into_bytes();
        let entries = [("manifest.yaml", manifest), ("payload.enc", payload), ("signature.sig", signature)];
        zip(&entries.map(|(name, content)| (name.to_owned(), content)).into())
    }

    pub fn encrypt(&self, entries: &Entries, wrap: &Value) -> Vec<u8> {
        self.envelope(&tar_gz(entries, tar::EntryType::Regular), &checksum(entries), wrap)
    }
}
