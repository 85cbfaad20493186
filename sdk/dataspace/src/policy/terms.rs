//! Normalises the policy terms that connectors write in several forms.

use serde_json::Value;

use crate::Release;
use crate::jsonld::{EDC, ODRL, TRACTUS_X};

/// `term` in its shortest spelling. Only the Catena-X terms of `release` become bare: a provider publishes a policy in
/// each release's namespace, and they are different policies. The EDC and Tractus-X namespaces keep a prefix, because
/// a Catena-X term that ends up in one of them is a different term too.
pub(super) fn shortest(term: &str, release: Release) -> String {
    let respellings = [
        ("odrl:", ""),
        (ODRL, ""),
        ("cx-policy:", ""),
        (release.policy_namespace(), ""),
        (EDC, "edc:"),
        (TRACTUS_X, "tx:"),
    ];
    let respelled = respellings.iter().find_map(|(long, short)| Some(format!("{short}{}", term.strip_prefix(long)?)));
    match respelled.as_deref().unwrap_or(term) {
        // The only operand in the EDC namespace that a catalog of protocol 2025-1 writes without a prefix.
        "edc:inForceDate" => "inForceDate".to_owned(),
        other => other.to_owned(),
    }
}

/// The release whose protocol writes an offer so: only DSP 0.8 qualifies the keys of ODRL.
pub(super) fn release_of(offer: &Value) -> Release {
    let is_qualified = |key: &String| key.starts_with("odrl:") || key.starts_with(ODRL);
    let is_jupiters = offer.as_object().is_some_and(|members| members.keys().any(is_qualified));
    if is_jupiters { Release::Jupiter } else { Release::Saturn }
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
