//! Reads JSON-LD in the forms that connectors write, without fetching or applying a context.
//!
//! A key may be bare, prefixed or a full IRI. A list of one may be its element, and a value may be wrapped in
//! `{"@id": …}` or `{"@value": …}`.

use serde_json::{Value, json};

/// The connector's own vocabulary.
pub const EDC: &str = "https://w3id.org/edc/v0.0.1/ns/";
/// The Tractus-X additions to the management API.
pub const TRACTUS_X: &str = "https://w3id.org/tractusx/v0.0.1/ns/";
/// The Catena-X asset types.
pub const TAXONOMY: &str = "https://w3id.org/catenax/taxonomy#";
/// The Catena-X asset properties.
pub const CX_COMMON: &str = "https://w3id.org/catenax/ontology/common#";
/// Dublin Core.
pub const DCT: &str = "http://purl.org/dc/terms/";
/// The policy language.
pub const ODRL: &str = "http://www.w3.org/ns/odrl/2/";
/// The Catena-X policy terms on jupiter.
pub const JUPITER_POLICY: &str = "https://w3id.org/catenax/policy/";
/// The Catena-X policy terms on saturn.
pub const SATURN_POLICY: &str = "https://w3id.org/catenax/2025/9/policy/";
/// The namespace of an asset's `semanticId`.
pub const AAS_SEMANTICS: &str = "https://admin-shell.io/aas/3/0/HasSemantics/";

/// The prefixes that an asset's properties may use without declaring them.
pub const ASSET_PREFIXES: [(&str, &str); 4] =
    [("edc", EDC), ("cx-common", CX_COMMON), ("cx-taxo", TAXONOMY), ("dct", DCT)];

/// A namespace and its customary prefix.
#[derive(Clone, Copy, Debug)]
pub struct Vocabulary {
    prefix: &'static str,
    namespace: &'static str,
}

impl Vocabulary {
    /// Management API documents.
    pub const EDC: Self = Self { prefix: "edc:", namespace: EDC };
    /// Offers and policies.
    pub const ODRL: Self = Self { prefix: "odrl:", namespace: ODRL };
    /// Catalogs and datasets.
    pub const DCAT: Self = Self { prefix: "dcat:", namespace: "http://www.w3.org/ns/dcat#" };
    /// A dataset's type and subject.
    pub const DCT: Self = Self { prefix: "dct:", namespace: DCT };

    /// `key` without this vocabulary's prefix or namespace.
    pub fn term(self, key: &str) -> &str {
        key.strip_prefix(self.prefix).or_else(|| key.strip_prefix(self.namespace)).unwrap_or(key)
    }

    /// The member `term` of `node` that is not null: bare, else prefixed, else as a full IRI.
    pub fn member<'a>(self, node: &'a Value, term: &str) -> Option<&'a Value> {
        present(node, term).or_else(|| self.qualified_member(node, term))
    }

    /// Like [`member`](Self::member), but ignores the bare name, for a term where that belongs to another vocabulary.
    pub fn qualified_member<'a>(self, node: &'a Value, term: &str) -> Option<&'a Value> {
        [self.prefix, self.namespace].iter().find_map(|start| present(node, &format!("{start}{term}")))
    }

    /// The member `term` as text that is not empty.
    pub fn text<'a>(self, node: &'a Value, term: &str) -> Option<&'a str> {
        self.member(node, term).and_then(iri)
    }

    /// The member `term` as a list, however many elements it has.
    pub fn list<'a>(self, node: &'a Value, term: &str) -> &'a [Value] {
        self.member(node, term).map_or(&[], listed)
    }
}

fn present<'a>(node: &'a Value, key: &str) -> Option<&'a Value> {
    node.get(key).filter(|value| !value.is_null())
}

/// A list's elements; anything else but null is a list of one.
pub fn listed(value: &Value) -> &[Value] {
    match value {
        Value::Array(items) => items,
        Value::Null => &[],
        other => std::slice::from_ref(other),
    }
}

/// The text in `value`: a string, the `@id` or `@value` of an object, or the only item of a list. Empty text gives
/// `None`.
pub fn iri(value: &Value) -> Option<&str> {
    match value {
        Value::String(text) if !text.is_empty() => Some(text),
        Value::Object(node) => node.get("@id").or_else(|| node.get("@value")).and_then(iri),
        Value::Array(items) if items.len() == 1 => iri(&items[0]),
        _ => None,
    }
}

/// A node's `@id`.
pub fn id(node: &Value) -> Option<&str> {
    node.get("@id").and_then(iri)
}

/// The full IRI of an asset property, or none if its prefix is unknown.
pub fn expand(key: &str) -> Option<String> {
    let Some((prefix, name)) = key.split_once(':') else { return Some(format!("{EDC}{key}")) };
    if name.starts_with("//") {
        return Some(key.to_owned());
    }
    let mut prefixes = ASSET_PREFIXES.into_iter().chain([("aas-semantics", AAS_SEMANTICS)]);
    prefixes.find(|(known, _)| *known == prefix).map(|(_, namespace)| format!("{namespace}{name}"))
}

/// The context in which bare keys are the connector's.
pub fn edc_context() -> Value {
    json!({"@vocab": EDC})
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_member_is_found_in_each_spelling_and_the_bare_one_wins() {
        for key in ["state", "edc:state", "https://w3id.org/edc/v0.0.1/ns/state"] {
            assert_eq!(Vocabulary::EDC.text(&json!({key: [{"@value": "STARTED"}]}), "state"), Some("STARTED"));
        }
        assert_eq!(Vocabulary::EDC.text(&json!({"edc:state": "B", "state": "A"}), "state"), Some("A"));
        assert_eq!(Vocabulary::EDC.text(&json!(["state"]), "state"), None);
    }

    #[test]
    fn only_known_prefixes_expand() {
        assert_eq!(expand("name"), Some(format!("{EDC}name")));
        assert_eq!(expand("dct:type"), Some(format!("{DCT}type")));
        assert_eq!(expand("https://example.test/plant").as_deref(), Some("https://example.test/plant"));
        assert_eq!(expand("ex:plant"), None);
    }
}
