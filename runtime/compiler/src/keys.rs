//! Keys that extensions add to tests, steps and checks.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::Value;
use testlab_contract::{Failure, KeyPlace, KeyRole};
use testlab_outline::Keys;
use testlab_yaml::Span;

use crate::Entry;
use crate::catalog::Vocabulary;
use crate::diagnostic::Level;
use crate::files::File;
use crate::shape::{Fields, span_at};

/// One use of a key, for the extension's `check` export.
#[derive(Clone, Debug, PartialEq)]
pub struct WrittenKey {
    pub place: KeyPlace,
    pub name: String,
    pub value: Value,
}

#[derive(Clone, Debug, PartialEq)]
pub struct KeyFinding {
    /// The position of the key at fault among those that were given.
    pub key: usize,
    pub warning: bool,
    pub message: String,
}

/// Calls an extension's `check` export with every use of its keys and the manifest's metadata.
pub type KeyChecker<'a> = dyn FnMut(&Entry, &[WrittenKey], &Value) -> Result<Vec<KeyFinding>, Failure> + 'a;

/// The keys that the language itself has at a place.
#[rustfmt::skip]
pub(crate) fn language_keys(place: KeyPlace) -> &'static [&'static str] {
    match place {
        KeyPlace::TestEntry => &["id", "name", "skippable"],
        KeyPlace::Test => &[
            "kind", "syntax", "testlab", "id", "namespace", "metadata", "dataspace", "infrastructure", "setup",
            "execution", "teardown",
        ],
        KeyPlace::Step => &[
            "uses", "id", "name", "with", "returns", "validate", "if", "checkpoint", "expects", "timeout_s",
        ],
        KeyPlace::Check => &["uses", "name", "with"],
    }
}

/// Notes each key that neither the language nor any extension has at this place.
pub(crate) fn check_known(fields: &Fields<'_>, place: KeyPlace, vocabulary: &Vocabulary<'_>) {
    let own = language_keys(place);
    for key in fields.others(own).filter(|key| vocabulary.key(place, key).is_none()) {
        let added = vocabulary.keys(place).filter(|(entry, _)| vocabulary.is_enabled(entry));
        let known: Vec<&str> = own.iter().copied().chain(added.map(|(_, key)| key.name.as_str())).collect();
        fields.unknown(Level::Fatal, key, &known);
    }
}

/// The uses of keys in one TCK. Uses that an extension validates are batched, so that it is called once.
#[derive(Default)]
pub(crate) struct KeyUses {
    /// The position, among the TCK's files, of the one being read.
    pub file: usize,
    by_extension: BTreeMap<usize, Batch>,
    roles: BTreeMap<String, KeyRole>,
}

struct Batch {
    extension: Arc<Entry>,
    keys: Vec<WrittenKey>,
    places: Vec<(usize, Span, Level)>,
}

impl KeyUses {
    /// The extension keys of a mapping. `level` is that of any fault in them.
    pub fn read(&mut self, fields: &Fields<'_>, place: KeyPlace, vocabulary: &Vocabulary<'_>, level: Level) -> Keys {
        let mut keys = Keys::new();
        for name in fields.others(language_keys(place)) {
            let (Some(node), Some((extension, key))) = (fields.get(name), vocabulary.key(place, name)) else {
                continue;
            };
            if !vocabulary.is_enabled(extension) {
                let message = vocabulary.gate_message(&format!("the key `{name}`"), &extension.name);
                fields.faults.add(level, fields.key_span(name), message);
                continue;
            }
            let value = node.to_value();
            if let Err(faults) = testlab_language::conforms(&key.schema, &value) {
                for fault in faults {
                    fields.faults.add(level, span_at(node, &fault.at), format!("`{name}` is not valid: {fault}"));
                }
                continue;
            }
            if key.checked {
                let empty = || Batch { extension: Arc::clone(extension), keys: Vec::new(), places: Vec::new() };
                let batch = self.by_extension.entry(extension.index).or_insert_with(empty);
                batch.keys.push(WrittenKey { place, name: name.to_owned(), value: value.clone() });
                batch.places.push((self.file, node.span, level));
            }
            self.roles.extend(key.role().map(|role| (name.to_owned(), role)));
            keys.insert(name.to_owned(), value);
        }
        keys
    }

    /// The names of the keys read so far whose contracts give them this role.
    pub fn with_role(&self, role: KeyRole) -> Vec<String> {
        self.roles.iter().filter(|(_, own)| **own == role).map(|(name, _)| name.clone()).collect()
    }

    pub fn check(self, check_keys: &mut KeyChecker<'_>, metadata: &Value, files: &[File]) {
        for Batch { extension, keys, places } in self.by_extension.into_values() {
            let findings = check_keys(&extension, &keys, metadata).unwrap_or_else(|failure| {
                let message = format!("the extension `{}` could not check its keys: {failure}", extension.name);
                vec![KeyFinding { key: 0, warning: false, message }]
            });
            for finding in findings {
                let Some(&(file, span, level)) = places.get(finding.key).or(places.first()) else { continue };
                files[file].faults.add(if finding.warning { Level::Warning } else { level }, span, finding.message);
            }
        }
    }
}
