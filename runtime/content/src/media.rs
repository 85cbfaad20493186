//! From bytes to text: headers, and bodies by their `Content-Type`.

use std::borrow::Cow;

use data_url::mime::Mime;
use encoding_rs::{Encoding, UTF_8};
use http::HeaderMap;

/// A `Content-Type`, read as browsers read it.
pub struct MediaType {
    parsed: Option<Mime>,
    is_plain_json: bool,
}

impl MediaType {
    pub fn of(content_type: Option<&str>) -> Self {
        let written = content_type.unwrap_or_default().trim().to_ascii_lowercase();
        // A proxy may have joined two such headers by a comma.
        let parsed = written.rsplit(',').find_map(|one| one.parse().ok());
        Self { parsed, is_plain_json: written.starts_with("application/json") }
    }

    /// It starts with `application/json`.
    pub fn is_plain_json(&self) -> bool {
        self.is_plain_json
    }

    /// Also `text/json`, and any type with the suffix `+json`.
    pub fn is_json(&self) -> bool {
        let is_other = |media: &Mime| media.subtype.ends_with("+json") || media.matches("text", "json");
        self.is_plain_json || self.parsed.as_ref().is_some_and(is_other)
    }

    /// `body` in the charset that is named, else in UTF-8.
    pub fn text<'b>(&self, body: &'b [u8]) -> Cow<'b, str> {
        let label = self.parsed.as_ref().and_then(|media| media.get_parameter("charset")).unwrap_or("utf-8");
        // Python's servers write `latin-1`, which the Encoding Standard spells `latin1`.
        let label = label.replace("latin-", "latin");
        Encoding::for_label_no_replacement(label.as_bytes()).unwrap_or(UTF_8).decode(body).0
    }
}

/// JSON is UTF-8 whatever its label says, and some servers label everything ISO-8859-1.
pub fn json_text(body: &[u8]) -> Cow<'_, str> {
    UTF_8.decode(body).0
}

/// Names in lower case, and values as text. A value that is not UTF-8 is ISO-8859-1, as HTTP first defined it.
pub fn header_pairs(headers: &HeaderMap) -> Vec<(String, String)> {
    let text = |bytes| str::from_utf8(bytes).map_or_else(|_| encoding_rs::mem::decode_latin1(bytes), Cow::Borrowed);
    headers.iter().map(|(name, value)| (name.to_string(), text(value.as_bytes()).into_owned())).collect()
}

#[cfg(test)]
mod tests {
    use http::{HeaderName, HeaderValue};

    use super::*;

    #[test]
    fn a_charset_is_heeded_however_it_is_written() {
        for written in [
            "text/plain;charset=\"ISO-8859-1\"",
            "text/plain; charset=ISO-8859-1;",
            "text/xml; Charset=windows-1252; v=1",
            " TEXT/plain ; charset=ISO-8859-1",
            "text/plain, text/plain; charset=latin1",
            "text/plain; name=größe; charset=Latin-1",
        ] {
            assert_eq!(MediaType::of(Some(written)).text(b"gr\xF6\xDFe"), "größe", "{written}");
        }
        assert_eq!(MediaType::of(Some("text/plain; charset=unheard-of")).text(b"A\xFFB"), "A\u{FFFD}B");
    }

    #[test]
    fn json_is_known_in_any_case_and_by_its_suffix() {
        let kinds = ["Application/JSON charset=utf-8", "application/LD+json", "text/json", "text/x-jsonp", "json"];
        let kinds = kinds.map(|written| MediaType::of(Some(written))).map(|it| (it.is_plain_json(), it.is_json()));
        assert_eq!(kinds, [(true, true), (false, true), (false, true), (false, false), (false, false)]);
    }

    #[test]
    fn a_header_keeps_its_letters_in_either_encoding() {
        let header = |bytes| (HeaderName::from_static("x"), HeaderValue::from_bytes(bytes).unwrap());
        let pairs = header_pairs(&HeaderMap::from_iter([header(b"gr\xF6\xDFe"), header("größe".as_bytes())]));
        assert_eq!(pairs, vec![("x".to_owned(), "größe".to_owned()); 2]);
    }
}
