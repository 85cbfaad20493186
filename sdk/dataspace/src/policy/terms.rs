//! Normalises the policy terms that connectors write in several forms.

use serde_json::Value;

use crate::jsonld::{EDC, JUPITER_POLICY, ODRL, SATURN_POLICY, TRACTUS_X};

/// Prefixes and namespaces, each with its short form. The EDC and Tractus-X namespaces keep a prefix, because a
/// Catena-X term that ends up in one of them is a different term.
const RESPELLINGS: [(&str, &str); 7] = [
    ("odrl:", ""),
    (ODRL, ""),
    ("cx-policy:", ""),
    (JUPITER_POLICY, ""),
    (SATURN_POLICY, ""),
    (EDC, "edc:"),
    (TRACTUS_X, "tx:"),
];

/// `term` in its shortest spelling.
pub(super) fn shortest(term: &str) -> String {
    let respelled = RESPELLINGS.iter().find_map(|(long, short)| Some(format!("{short}{}", term.strip_prefix(long)?)));
    match respelled.as_deref().unwrap_or(term) {
        // The only operand in the EDC namespace that a catalog of protocol 2025-1 writes without a prefix.
        "edc:inForceDate" => "inForceDate".to_owned(),
        other => other.to_owned(),
    }
}

/// The list that a connector turned into text, as JSON or the way Java prints it.
pub(super) fn list_in_text(text: &str) -> Option<Vec<Value>> {
    let inner = text.strip_prefix('[')?.strip_suffix(']')?;
    if let Ok(items) = serde_json::from_str(text) {
        return Some(items);
    }
    // Either `[a, b]` or `[{@value={valueType=STRING, chars=a, string=a}}, …]`.
    let marker = if inner.starts_with('{') { "string=" } else { "" };
    let fields = inner.split(", ").filter_map(|field| field.trim_start_matches("{@value={").strip_prefix(marker));
    let items: Vec<Value> = fields.map(|item| item.trim_end_matches('}').into()).collect();
    (!items.is_empty()).then_some(items)
}
