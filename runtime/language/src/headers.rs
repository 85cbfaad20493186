//! Header names, which match in any case.
//!
//! The HTTP client gives a reply's names in lower case only, while tests spell them as the server does. A step's own
//! `headers` are known to be headers. Once they are stored, or have been through a step, only their form tells.

use serde_json::{Map, Value};

/// The member of an object of headers, by its exact name or else in any case.
pub(crate) fn header<'v>(headers: &'v Value, name: &str) -> Option<&'v Value> {
    let in_any_case = || headers.as_object()?.iter().rfind(|(key, _)| key.eq_ignore_ascii_case(name));
    headers.get(name).or_else(|| in_any_case().map(|(_, value)| value))
}

/// The member `name` of any object; in any case if the object is a reply's headers.
pub(crate) fn member<'v>(value: &'v Value, name: &str) -> Option<&'v Value> {
    value.get(name).or_else(|| of_reply(value)?.get(&name.to_ascii_lowercase()))
}

/// Whether `value` is a reply's headers, and has `part` in one of its names, in any case.
pub(crate) fn has_in_a_name(value: &Value, part: &str) -> bool {
    of_reply(value).is_some_and(|headers| {
        let part = part.to_ascii_lowercase();
        headers.keys().any(|name| name.contains(&part))
    })
}

/// An object of text under names in lower case, with something that only the head of an HTTP message has.
fn of_reply(value: &Value) -> Option<&Map<String, Value>> {
    let members = value.as_object()?;
    let text = |name: &str| members.get(name).and_then(Value::as_str);
    let is_head = text("content-length").or(text("transfer-encoding")).is_some()
        || text("connection").is_some_and(|value| ["close", "keep-alive"].contains(&&*value.to_ascii_lowercase()))
        || (text("date").is_some_and(|date| date.ends_with(" GMT"))
            && members.keys().any(|name| name.contains('-') || ["location", "server", "etag"].contains(&&**name)));
    let is_header = |(name, value): (&String, &Value)| value.is_string() && !name.contains(char::is_uppercase);
    (is_head && members.iter().all(is_header)).then_some(members)
}
