//! Stand-ins in a JSON document. All else in it stays as it was written, since checks may read it as text.

use serde_json::Value;
use serde_json::value::RawValue;
use testlab_contract::secret_names::names_a_statement;

use super::StandIns;

pub(super) fn is_document(text: &str) -> bool {
    text.trim_start().starts_with(['{', '[']) && serde_json::from_str::<&RawValue>(text).is_ok()
}

impl StandIns {
    /// `text` is a valid document. If it `is_secret` as a whole, only its names stay.
    pub(super) fn document(&mut self, text: &str, is_secret: bool) -> String {
        let (mut replaced, mut rest) = (String::with_capacity(text.len()), text);
        // For the document and each open list or object, whether it is under a secret name.
        let (mut enclosing, mut under_secret_name) = (vec![is_secret], is_secret);
        while let Some(first) = rest.chars().next() {
            let length = match first {
                '"' => quoted_length(rest),
                '-' | '0'..='9' => rest.find(|it| !"0123456789+-.eE".contains(it)).unwrap_or(rest.len()),
                _ => first.len_utf8(),
            };
            let (token, after) = rest.split_at(length);
            let named_value = (first == '"').then(|| after.trim_start().strip_prefix(':')).flatten();
            let inherited = enclosing.last() == Some(&true);
            match (first, named_value) {
                ('"', Some(value)) => {
                    replaced += &self.quoted(token, false);
                    let (name, holds_text) = (unquoted(token).unwrap_or_default(), value.trim_start().starts_with('"'));
                    let is_secret_name = self.masker.known.read().is_secret_name(&name, holds_text);
                    under_secret_name = inherited || (is_secret_name && !names_a_statement(&name));
                }
                ('"', None) => replaced += &self.quoted(token, under_secret_name),
                ('-' | '0'..='9', _) if under_secret_name => replaced += &self.whole(token),
                ('-' | '0'..='9', _) => replaced += &self.text(token),
                _ => replaced += token,
            }
            match first {
                '{' | '[' => enclosing.push(under_secret_name),
                '}' | ']' => drop(enclosing.pop()),
                ',' => under_secret_name = inherited,
                _ => {}
            }
            rest = after;
        }
        replaced
    }

    fn quoted(&mut self, token: &str, is_secret: bool) -> String {
        let mut replace = |text: &str| if is_secret { self.whole(text) } else { self.text(text).into_owned() };
        match unquoted(token) {
            Some(plain) => Some(replace(&plain))
                .filter(|replaced| *replaced != plain)
                .map_or_else(|| token.to_owned(), |replaced| Value::from(replaced).to_string()),
            // It holds half of a surrogate pair.
            None => format!("\"{}\"", replace(&token[1..token.len() - 1])),
        }
    }
}

fn unquoted(token: &str) -> Option<String> {
    serde_json::from_str(token).ok()
}

/// The length of the text in quotes with which `json` starts.
fn quoted_length(json: &str) -> usize {
    let mut is_escaped = true;
    let closes = |byte| {
        let was_escaped = is_escaped;
        is_escaped = byte == b'\\' && !was_escaped;
        byte == b'"' && !was_escaped
    };
    json.bytes().position(closes).map_or(json.len(), |at| at + 1)
}
