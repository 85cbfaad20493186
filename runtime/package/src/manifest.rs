//! `manifest.yaml`: the description of a package, inside and outside its encryption.

use std::collections::BTreeSet;

use aws_lc_rs::digest::{SHA256, digest};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use testlab_contract::Limits;

use crate::cipher::Cipher;
use crate::entries::{Entries, MANIFEST, PAYLOAD, SIGNATURE, required};
use crate::wrap::Wrap;
use crate::{Description, Error, Files, Player, Result, Signer};

const FORMAT_VERSION: &str = "1.0.0";
/// Text of this length fits, with its key, in the 80 columns at which other YAML writers fold a line.
const LONGEST_STABLE_TEXT: usize = 60;

pub fn parse_yaml(file: &'static str, bytes: &[u8], limits: &Limits) -> Result<Value> {
    testlab_yaml::parse_value(bytes, limits).map_err(|cause| Error::malformed(file, cause))
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Security {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub algorithm: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none", skip_deserializing)]
    pub key_derivation: Option<String>,
    pub compiler_id: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub authorized_players: Vec<Wrap>,
}

impl Security {
    pub fn encrypted(compiler_id: String, cipher: Cipher, wraps: Vec<Wrap>) -> Self {
        let in_use: BTreeSet<&str> = wraps.iter().map(Wrap::algorithm).collect();
        let key_derivation = Some(Vec::from_iter(in_use).join(", "));
        Self { algorithm: Some(cipher.name().to_owned()), key_derivation, compiler_id, authorized_players: wraps }
    }

    pub fn cipher(&self) -> &str {
        self.algorithm.as_deref().unwrap_or(Cipher::Aes256Gcm.name())
    }
}

/// A manifest as it was found. Nothing in it is verified.
pub struct Manifest {
    pub document: Value,
    pub checksum: String,
    pub security: Security,
}

impl Manifest {
    pub fn read(entries: &Entries, limits: &Limits) -> Result<Self> {
        let document = parse_yaml(MANIFEST, required(entries, MANIFEST)?, limits)?;
        let checksum = document["package"]["checksum"].as_str().filter(|checksum| !checksum.is_empty());
        let checksum = checksum.ok_or_else(|| Error::malformed(MANIFEST, "it has no package.checksum"))?.to_owned();
        let security = Option::deserialize(&document["security"]).map_err(|cause| Error::malformed(MANIFEST, cause))?;
        Ok(Self { document, checksum, security: security.unwrap_or_default() })
    }

    pub fn describe(&self, entries: &Entries) -> Description {
        let encrypted = entries.contains_key(PAYLOAD);
        let player = |wrap: &Wrap| Player {
            fingerprint: wrap.player_id.clone(),
            key_wrap: wrap.algorithm().to_owned(),
            post_quantum: wrap.is_post_quantum(),
        };
        let claimed_signer = || Signer { fingerprint: self.security.compiler_id.clone(), verified: false };
        Description {
            checksum: self.checksum.clone(),
            encrypted,
            cipher: encrypted.then(|| self.security.cipher().to_owned()),
            signer: entries.contains_key(SIGNATURE).then(claimed_signer),
            players: self.security.authorized_players.iter().filter(|_| encrypted).map(player).collect(),
        }
    }
}

const OPENAPI: &str = "application/vnd.oai.openapi";

/// A manifest being written. Its checksum is blank until it is sealed.
#[derive(Clone)]
pub struct Draft(Value);

impl Draft {
    pub fn new(index: &Value, compiled_at: Timestamp) -> Self {
        let mut tck = stable_members(index, &["id"]);
        tck["metadata"] = stable_members(&index["metadata"], &["name", "version"]);
        Self(json!({
            "kind": "manifest",
            "package": {"format": "tck", "format_version": FORMAT_VERSION, "testlab": "v1-alpha", "checksum": ""},
            "tck": tck,
            "compilation": {
                "compiled_at": compiled_at.strftime("%Y-%m-%dT%H:%M:%SZ").to_string(),
                "compiler_version": env!("CARGO_PKG_VERSION"),
            },
        }))
    }

    pub fn with_apis(mut self, apis: &[(String, Value)], files: &Files) -> Self {
        let listed = apis.iter().map(|(path, entry)| {
            let ending = if path.to_ascii_lowercase().ends_with(".json") { "+json" } else { "" };
            let mut listed = stable_members(entry, &["id", "source"]);
            listed["media_type"] =
                entry["type"].as_str().map_or_else(|| format!("{OPENAPI}{ending}"), str::to_owned).into();
            listed["digest"] =
                format!("sha256:{}", hex::encode(digest(&SHA256, files.get(path).map_or(&[][..], |it| it)))).into();
            listed
        });
        if !apis.is_empty() {
            self.0["assets"] = json!({"apis": listed.collect::<Value>()});
        }
        self
    }

    pub fn with_nonce(mut self, nonce: &[u8]) -> Self {
        self.0["compilation"]["nonce"] = hex::encode(nonce).into();
        self
    }

    pub fn with_security(mut self, security: &Security) -> Self {
        self.0["security"] = json!(security);
        self
    }

    /// The outer manifest of the encrypted package whose content has this `checksum`.
    pub fn for_envelope(mut self, checksum: &str) -> Self {
        self.0["package"]["checksum"] = checksum.into();
        self.0["package"]["encrypted"] = true.into();
        self.0.as_object_mut().map(|members| members.shift_remove("assets"));
        self
    }

    pub fn to_yaml(&self) -> String {
        testlab_yaml::to_string(&self.0)
    }
}

/// The members named by `keys` whose text every YAML writer formats alike. The Python implementation serializes the
/// manifest again before hashing it, so other text could break the checksum. The bundle keeps the full text.
fn stable_members(object: &Value, keys: &[&str]) -> Value {
    let is_stable = |text: &&str| {
        text.len() <= LONGEST_STABLE_TEXT
            && text.starts_with(|first: char| first.is_ascii_alphanumeric())
            && text.chars().all(|character| character.is_ascii_alphanumeric() || " ._-()/+,".contains(character))
    };
    let member = |key: &&str| Some((key.to_string(), object[key].as_str().filter(is_stable)?.into()));
    keys.iter().filter_map(member).collect::<Map<_, _>>().into()
}
