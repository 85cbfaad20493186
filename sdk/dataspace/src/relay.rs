//! A connector calls the addresses that it is handed, so each must pass the run's network policy first.

use testlab_sdk::prelude::*;

use crate::release::{JUPITER_POLICY_CONTEXTS, SATURN_POLICY_CONTEXTS};

/// The contexts that a connector has built in, besides those of policies.
const PROTOCOL_CONTEXTS: [&str; 3] = [
    "https://w3id.org/edc/connector/management/v0.0.1",
    "https://w3id.org/edc/dspace/v0.0.1",
    "https://w3id.org/dspace/2025/1/context.jsonld",
];

/// Checks each context that a connector would have to fetch in order to read `body`.
pub(crate) fn permit_contexts(body: &Value) -> Result<()> {
    let built_in = [&PROTOCOL_CONTEXTS[..], &SATURN_POLICY_CONTEXTS, &JUPITER_POLICY_CONTEXTS];
    each_text("", body, &mut |key, text| {
        let fetched = matches!(key, "@context" | "@import") && !built_in.iter().any(|known| known.contains(&text));
        if fetched { http::permit_relay(text) } else { Ok(()) }
    })
}

/// Checks every URL in a data address. Any member may hold one, since each type of address has its own.
pub(crate) fn permit_data_address(address: &Value) -> Result<()> {
    each_text("", address, &mut |key, text| {
        if is_url(text) && !is_vocabulary(key, text) { http::permit_relay(text) } else { Ok(()) }
    })
}

/// HTTP clients take `http:host` and `http:\\host` for `http://host`.
fn is_url(text: &str) -> bool {
    text.trim_start().split_once(':').is_some_and(|(scheme, rest)| {
        let is_web = scheme.eq_ignore_ascii_case("http") || scheme.eq_ignore_ascii_case("https");
        is_web || rest.starts_with("//") && !scheme.contains(char::is_whitespace)
    })
}

/// The IRIs that name a type or the connector's namespace, which nobody calls.
fn is_vocabulary(key: &str, text: &str) -> bool {
    let names_a_type = matches!(key, "type" | "@type" | "endpointType");
    text == crate::jsonld::EDC || names_a_type && text.starts_with("https://w3id.org/")
}

/// Visits each text in `value` with the key that it, or its list, is under.
fn each_text(key: &str, value: &Value, visit: &mut dyn FnMut(&str, &str) -> Result<()>) -> Result<()> {
    match value {
        Value::String(text) => visit(key, text),
        Value::Array(items) => items.iter().try_for_each(|item| each_text(key, item, visit)),
        Value::Object(members) => members.iter().try_for_each(|(key, inner)| each_text(key, inner, visit)),
        _ => Ok(()),
    }
}
