//! Header names, which match in any case.
//!
//! The HTTP client gives a reply's header names in lower case, while tests write them as the server does. A step's
//! `headers` field is known to hold headers. Once that object is stored, or has passed through another step, it can be
//! recognised only by its content.

use serde_json::{Map, Value};

/// Whether a name or a path leads into headers or a query, where even a number is text.
pub fn holds_only_text(path: &str) -> bool {
    path.split(['.', '[']).any(|name| name.ends_with("headers") || name.ends_with("query_params"))
}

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

/// The members of `value`, if it looks like a reply's headers: all names are in lower case, all values are text, and
/// some member is typical of HTTP.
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
