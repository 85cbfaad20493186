//! An offer is taken out of its catalog and sent back under another context, where its prefixes must mean the same.

use std::collections::BTreeMap;

use testlab_sdk::prelude::*;

use crate::Release;
use crate::jsonld::{self, EDC, TRACTUS_X, Vocabulary};

/// The members of a rule or a constraint whose text is an IRI.
const IRI_MEMBERS: [&str; 3] = ["action", "leftOperand", "operator"];

/// Prefixes with their namespaces.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Prefixes(BTreeMap<String, String>);

impl Prefixes {
    /// Those that `context` defines in place. A context that it only names is not fetched.
    pub(crate) fn of(context: &Value) -> Self {
        let terms = jsonld::listed(context).iter().filter_map(Value::as_object).flatten();
        let prefixes = terms.filter_map(|(term, meaning)| {
            let namespace = meaning.as_str().filter(|iri| iri.ends_with(['/', '#']) && !term.starts_with('@'))?;
            Some((term.clone(), namespace.to_owned()))
        });
        Self(prefixes.collect())
    }

    /// Those that a contract request of `release` lacks or defines otherwise.
    pub(crate) fn foreign_to(mut self, release: Release) -> Self {
        // For an offer that did not come through a catalog step.
        for (prefix, namespace) in [("edc", EDC), ("tx", TRACTUS_X)] {
            self.0.entry(prefix.to_owned()).or_insert_with(|| namespace.to_owned());
        }
        let defined = release.offer_prefixes();
        self.0.retain(|prefix, namespace| !defined.contains(&(prefix, namespace)));
        self
    }

    /// `offer` with full IRIs in place of these prefixes. Its own id and its literals stay as they are.
    pub(crate) fn spell_out(&self, offer: &Value) -> Value {
        let mut spelled = self.within(offer, false);
        if let Some(id) = offer.get("@id") {
            spelled["@id"] = id.clone();
        }
        spelled
    }

    fn within(&self, value: &Value, is_iri: bool) -> Value {
        match value {
            Value::String(text) if is_iri => self.expand(text).into(),
            Value::Array(items) => items.iter().map(|item| self.within(item, is_iri)).collect(),
            // A node that has a `@context` is left as it is, since that context travels with it.
            Value::Object(node) if !node.contains_key("@context") => {
                node.iter().map(|(key, inner)| (self.expand(key), self.within(inner, holds_iris(key)))).collect()
            }
            other => other.clone(),
        }
    }

    fn expand(&self, text: &str) -> String {
        let compact = text.split_once(':').filter(|(_, name)| !name.starts_with("//"));
        let full = compact.and_then(|(prefix, name)| Some(format!("{}{name}", self.0.get(prefix)?)));
        full.unwrap_or_else(|| text.to_owned())
    }
}

fn holds_iris(key: &str) -> bool {
    matches!(key, "@id" | "@type") || IRI_MEMBERS.contains(&Vocabulary::ODRL.term(key))
}
