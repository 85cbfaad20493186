//! Makes, reads and forges evidence.

use std::collections::BTreeMap;
use std::io::{Cursor, Read, Write};

use aws_lc_rs::digest::{SHA256, digest};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use testlab::package::SigningKey;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use super::{Outcome, Project};

pub const EVIDENCE: &str = "run.evidence";
/// The operator's identity is the one in the home folder.
const KEYS: &str = "home/.testlab/keys";
pub const SIGNER: &str = "home/.testlab/keys/signing.pub";

#[derive(Clone)]
pub struct Entries(pub BTreeMap<String, Vec<u8>>);

impl Project {
    pub fn with_identity(self) -> Self {
        self.testlab(&["keygen", "--out-dir", "home/.testlab", "--label", "keys"]).exits(0);
        self
    }

    /// Runs the TCK with evidence.
    pub fn record(&self, arguments: &[&str]) -> Outcome {
        self.run(&[&["--evidence", EVIDENCE], arguments].concat())
    }

    /// The exit code and the findings of `verify`, with the operator as the signer and the project as the kit.
    pub fn verify(&self, arguments: &[&str]) -> (i32, Value) {
        self.verify_only(&[&["--signer-pub", SIGNER, "--kit", "."], arguments].concat())
    }

    pub fn verify_only(&self, arguments: &[&str]) -> (i32, Value) {
        let outcome = self.testlab(&[&["verify", EVIDENCE, "--json"], arguments].concat());
        let found = serde_json::from_str(&outcome.stdout).unwrap_or_else(|_| panic!("{}", outcome.console()));
        (outcome.code.unwrap(), found)
    }

    /// The evidence reproduces a run with this status. Gives the findings.
    #[track_caller]
    pub fn reproduces(&self, status: &str) -> Value {
        let (code, found) = self.verify_only(&[]);
        assert!(code == 5 && found["reproduced"] == true && found["status"] == status, "{found:#}");
        found
    }

    /// `verify` gives 1, and its problems have this text. Gives the findings.
    #[track_caller]
    pub fn rejects(&self, text: &str) -> Value {
        let (code, found) = self.verify(&[]);
        let problems: Vec<&str> = found["problems"].as_array().unwrap().iter().filter_map(Value::as_str).collect();
        assert!(code == 1 && problems.join("\n").contains(text), "no {text:?} in {found:#}");
        found
    }

    pub fn entries(&self) -> Entries {
        Entries::of(&std::fs::read(self.path(EVIDENCE)).unwrap())
    }

    /// Replaces the evidence by `entries`, with a statement that fits them, signed with the operator's key.
    pub fn forge(&self, mut entries: Entries, edit_statement: impl FnOnce(&mut Value)) -> &Self {
        let (mut statement, mut envelope) = (entries.statement(), entries.json("attestation.json"));
        entries.0.remove("attestation.json");
        let subject = |(name, bytes): (&String, &Vec<u8>)| json!({"name": name, "digest": {"sha256": hex::encode(digest(&SHA256, bytes))}});
        statement["subject"] = entries.0.iter().map(subject).collect();
        edit_statement(&mut statement);
        let (payload, kind) = (statement.to_string(), "application/vnd.in-toto+json");
        let message = format!("DSSEv1 {} {kind} {} {payload}", kind.len(), payload.len());
        let signature = SigningKey::load(&self.path(KEYS)).unwrap().sign(message.as_bytes());
        envelope["payload"] = BASE64_STANDARD.encode(payload).into();
        envelope["signatures"][0]["sig"] = String::from_utf8(signature).unwrap().into();
        self.write(EVIDENCE, entries.with("attestation.json", envelope.to_string()).zipped())
    }
}

impl Entries {
    pub fn of(zip: &[u8]) -> Self {
        let mut archive = ZipArchive::new(Cursor::new(zip)).unwrap();
        let entry = |index| {
            let (mut file, mut bytes) = (archive.by_index(index).unwrap(), Vec::new());
            file.read_to_end(&mut bytes).unwrap();
            (file.name().unwrap().into_owned(), bytes)
        };
        Self((0..ZipArchive::new(Cursor::new(zip)).unwrap().len()).map(entry).collect())
    }

    pub fn zipped(&self) -> Vec<u8> {
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        for (name, bytes) in &self.0 {
            zip.start_file(name, SimpleFileOptions::default()).unwrap();
            zip.write_all(bytes).unwrap();
        }
        zip.finish().unwrap().into_inner()
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8_lossy(&self.0[name]).into_owned()
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_slice(&self.0[name]).unwrap()
    }

    pub fn statement(&self) -> Value {
        let payload = BASE64_STANDARD.decode(self.json("attestation.json")["payload"].as_str().unwrap()).unwrap();
        serde_json::from_slice(&payload).unwrap()
    }

    pub fn with(mut self, name: &str, content: impl Into<Vec<u8>>) -> Self {
        self.0.insert(name.to_owned(), content.into());
        self
    }

    #[track_caller]
    pub fn replacing(self, name: &str, old: &str, new: &str) -> Self {
        let text = self.text(name);
        assert!(text.contains(old), "no {old:?} in {text}");
        self.with(name, text.replace(old, new))
    }

    pub fn editing(self, name: &str, edit: impl FnOnce(&mut Value)) -> Self {
        let mut value = self.json(name);
        edit(&mut value);
        self.with(name, value.to_string())
    }

    pub fn editing_lines(self, name: &str, edit: impl FnOnce(&mut Vec<Value>)) -> Self {
        let mut lines = self.text(name).lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        edit(&mut lines);
        self.with(name, lines.iter().map(|line| format!("{line}\n")).collect::<String>())
    }

    /// No entry has any of these, be it plain, in hex or anywhere in base64.
    #[track_caller]
    pub fn lack(&self, secrets: &[&str]) {
        let all: String = self.0.keys().map(|name| self.text(name)).chain([self.statement().to_string()]).collect();
        for secret in secrets {
            let shifted = (0..3).map(|shift| BASE64_STANDARD.encode(format!("{}{secret}", " ".repeat(shift))));
            let cores =
                shifted.filter_map(|text| Some(text.get(4..text.len() - 4)?.to_owned())).filter(|it| it.len() > 7);
            for spelling in cores.chain([(*secret).to_owned(), hex::encode(secret)]) {
                assert!(!all.contains(&spelling), "{secret:?} is in the evidence as {spelling:?}:\n{all}");
            }
        }
    }
}
