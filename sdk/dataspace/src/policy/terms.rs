//! One spelling for what connectors write in several.

use serde_json::Value;

use crate::jsonld::ODRL;

const IGNORED_STARTS: [&str; 5] =
    ["odrl:", "cx-policy:", ODRL, "https://w3id.org/catenax/policy/", "https://w3id.org/catenax/2025/9/policy/"];

/// `term` without the ODRL or Catena-X policy prefix or namespace.
pub(super) fn bare(term: &str) -> &str {
    IGNORED_STARTS.iter().find_map(|start| term.strip_prefix(start)).unwrap_or(term)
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
