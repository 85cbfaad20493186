//! The parts of URLs and forms that hold secrets.

use std::ops::Range;

use percent_encoding::percent_decode_str;
use url::{Host, Position, Url};

/// The values of the parameters whose name `is_secret`, in a form or in any URL within `text`.
pub(crate) fn secret_parameters(text: &str, is_secret: impl Fn(&str) -> bool) -> Vec<Range<usize>> {
    let mut values: Vec<Range<usize>> = Vec::new();
    if !text.contains('=') {
        return values;
    }
    // If the whole text is a URL, its values may hold spaces. A URL quoted in a sentence ends at the first space.
    let is_url = origin(text).is_some();
    let ends_value = |letter: char| matches!(letter, '&' | '#' | '\n') || (!is_url && ends_url(letter));
    for (equals, _) in text.match_indices('=') {
        if values.last().is_some_and(|value| equals < value.end) {
            continue;
        }
        if parameter_name(&text[..equals]).is_some_and(|name| is_secret(&percent_decode_str(name).decode_utf8_lossy()))
        {
            let value = text[equals + 1..].split(ends_value).next().unwrap_or_default();
            if !value.is_empty() {
                values.push(equals + 1..equals + 1 + value.len());
            }
        }
    }
    values
}

fn parameter_name(before: &str) -> Option<&str> {
    match before.rmatch_indices(|letter| matches!(letter, '?' | '&' | '#' | '=') || ends_url(letter)).next() {
        Some((at, "?" | "&" | "#" | "\"")) => Some(&before[at + 1..]),
        Some(_) => None,
        None => Some(before),
    }
}

/// The passwords of the URLs within `text`.
pub(crate) fn passwords(text: &str) -> impl Iterator<Item = Range<usize>> {
    let schemes = text.contains('@').then(|| text.match_indices("://"));
    schemes.into_iter().flatten().filter_map(|(at, separator)| {
        let start = at + separator.len();
        let (user_info, _) = authority(&text[start..]).rsplit_once('@')?;
        Some(start + user_info.find(':')? + 1..start + user_info.len()).filter(|password| !password.is_empty())
    })
}

/// The scheme with its `://`, and the host with its port, if `url` starts as a URL does.
pub(crate) fn origin(url: &str) -> Option<[Range<usize>; 2]> {
    let scheme = url.bytes().take_while(u8::is_ascii_alphanumeric).count();
    let rest = url[scheme..].strip_prefix("://")?;
    let (start, authority) = (url.len() - rest.len(), authority(rest));
    Some([0..start, start + authority.rfind('@').map_or(0, |at| at + 1)..start + authority.len()])
}

fn authority(after_scheme: &str) -> &str {
    after_scheme.split(|letter| matches!(letter, '/' | '\\' | '?' | '#') || ends_url(letter)).next().unwrap_or_default()
}

fn ends_url(letter: char) -> bool {
    letter.is_whitespace() || matches!(letter, '"' | '<' | '>' | '`')
}

/// What parsing makes of a secret that is written into `url`: it is cut at `#` or `?`, loses line ends and dot
/// segments, and goes to lower case in a host.
pub(crate) fn respellings(secret: &str, url: &str) -> Vec<String> {
    let in_place = |before: &str| {
        let parsed = Url::parse(&format!("{before}{secret}")).ok()?;
        let ends = [Position::AfterPath, Position::AfterQuery];
        Some(ends.map(|end| parsed[..end].strip_prefix(before).unwrap_or_default().to_owned()))
    };
    let mut forms: Vec<String> = ["", "http://h/", "http://h/?"].into_iter().filter_map(in_place).flatten().collect();
    forms.extend(['#', '?'].map(|mark| secret.split(mark).next().unwrap_or_default().to_owned()));
    if origin(url).is_some_and(|[_, host]| url[..host.end].contains(secret)) {
        forms.extend(Host::parse(secret).ok().map(|host| host.to_string()));
    }
    forms
}
