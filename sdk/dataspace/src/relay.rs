//! A connector calls the addresses that it is handed, so each must pass the run's network policy first.

use testlab_sdk::prelude::*;

use crate::jsonld::EDC;
use crate::release::{JUPITER_POLICY_CONTEXTS, SATURN_POLICY_CONTEXTS};

/// The contexts that a connector has built in, besides those of policies.
const PROTOCOL_CONTEXTS: [&str; 3] = [
    "https://w3id.org/edc/connector/management/v0.0.1",
    "https://w3id.org/edc/dspace/v0.0.1",
    "https://w3id.org/dspace/2025/1/context.jsonld",
];

/// The members of an HTTP data address that name no other place, and no secret in the connector's vault.
const PLAIN_MEMBERS: [&str; 13] = [
    "baseUrl",
    "path",
    "queryParams",
    "method",
    "contentType",
    "name",
    "authKey",
    "authCode",
    "proxyPath",
    "proxyMethod",
    "proxyBody",
    "proxyQueryParams",
    "nonChunkedTransfer",
];
const PLAIN_TYPES: [&str; 3] = ["DataAddress", "HttpData", "HttpProxy"];

/// Checks each context that a connector would have to fetch in order to read `body`.
pub(crate) fn permit_contexts(body: &Value) -> Result<()> {
    let built_in = [&PROTOCOL_CONTEXTS[..], &SATURN_POLICY_CONTEXTS, &JUPITER_POLICY_CONTEXTS];
    each_text("", body, &mut |key, text| {
        let fetched = matches!(key, "@context" | "@import") && !built_in.iter().any(|known| known.contains(&text));
        if fetched { http::permit_relay(text) } else { Ok(()) }
    })
}

/// Checks a data address, and the `context` that it will be read with. Any member may hold a URL, since each type of
/// address has different members.
///
/// Anything but a plain HTTP address, such as a bucket or the alias of a secret, cannot be checked. For those,
/// `permit_relay` gets a description in place of a URL, which the host lets pass only on an open network.
pub(crate) fn permit_data_address(address: &Value, context: &Value) -> Result<()> {
    each_text("", address, &mut |key, text| {
        if is_url(text) && !is_vocabulary(key, text) { http::permit_relay(text) } else { Ok(()) }
    })?;
    let members = address.as_object().into_iter().flatten();
    let text_of =
        |name| members.clone().filter(move |(key, _)| term(key) == name).filter_map(|(_, text)| text.as_str());
    for base_url in text_of("baseUrl") {
        text_of("path")
            .try_for_each(|path| http::permit_relay(&format!("{}/{path}", base_url.trim_end_matches('/'))))?;
    }
    if let Some((key, _)) = members.clone().find(|(key, value)| !is_plain(term(key), value)) {
        return http::permit_relay(&format!("the member {key} of a data address"));
    }
    redefined_term(context).map_or(Ok(()), |name| http::permit_relay(&format!("a context that redefines {name}")))
}

/// The name without the connector's namespace.
fn term(key: &str) -> &str {
    key.strip_prefix(EDC).or(key.strip_prefix("edc:")).unwrap_or(key)
}

fn is_plain(name: &str, value: &Value) -> bool {
    match name {
        "type" | "@type" => value.as_str().is_some_and(|kind| PLAIN_TYPES.contains(&term(kind))),
        _ => !value.is_object() && !value.is_array() && (PLAIN_MEMBERS.contains(&name) || name.starts_with("header:")),
    }
}

/// A term by which `context` could make a plain member stand for another.
fn redefined_term(context: &Value) -> Option<&str> {
    match context {
        Value::Array(items) => items.iter().find_map(redefined_term),
        Value::Object(terms) => terms.iter().find_map(|(name, meaning)| {
            let is_redefined = match term(name) {
                "@vocab" | "edc" => meaning != EDC,
                "type" | "dataAddress" | "header" => true,
                name => is_plain(name, &Value::Null) || PLAIN_TYPES.contains(&name),
            };
            if is_redefined { Some(name.as_str()) } else { redefined_term(meaning) }
        }),
        _ => None,
    }
}

/// Whether a connector might call `text`. HTTP clients read even `http:host` and `http:\\host` as `http://host`.
fn is_url(text: &str) -> bool {
    text.trim_start().split_once(':').is_some_and(|(scheme, rest)| {
        let is_web = scheme.eq_ignore_ascii_case("http") || scheme.eq_ignore_ascii_case("https");
        is_web || rest.starts_with("//") && !scheme.contains(char::is_whitespace)
    })
}

/// The IRIs that name a type or the connector's namespace, which nobody calls.
fn is_vocabulary(key: &str, text: &str) -> bool {
    let names_a_type = matches!(key, "type" | "@type" | "endpointType");
    text == EDC || names_a_type && text.starts_with("https://w3id.org/")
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
