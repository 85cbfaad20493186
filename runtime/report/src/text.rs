//! Makes untrusted text safe to show.

use std::borrow::Cow;

use serde_json::Value;
use testlab_events::{Caveat, Signer};
use unicode_width::UnicodeWidthStr;

/// Such as "1 test" or "2 tests".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `text` as one line. Characters that could control a terminal or reorder the line are escaped, as in `\u{1b}`.
pub fn escape(text: &str) -> Cow<'_, str> {
    spell_out(text, is_unsafe)
}

/// As [`escape`], but line feeds and tabs stay.
pub fn escape_lines(text: &str) -> Cow<'_, str> {
    spell_out(text, |character| is_unsafe(character) && !matches!(character, '\n' | '\t'))
}

fn spell_out(text: &str, unwanted: impl Fn(char) -> bool) -> Cow<'_, str> {
    if !text.chars().any(&unwanted) {
        return text.into();
    }
    let mut safe = String::with_capacity(text.len() + 8);
    for character in text.chars() {
        if unwanted(character) { safe.extend(character.escape_default()) } else { safe.push(character) }
    }
    safe.into()
}

/// Controls, marks of direction, line separators, and the two characters that XML forbids besides.
fn is_unsafe(character: char) -> bool {
    character.is_control()
        || matches!(
            character,
            '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}'
        )
}

/// Text as itself, anything else as compact JSON.
pub fn plain(value: &Value) -> Cow<'_, str> {
    value.as_str().map_or_else(|| value.to_string().into(), Cow::Borrowed)
}

/// The items of a list; any other value but null is a list of one.
pub fn items(value: &Value) -> &[Value] {
    match value {
        Value::Array(items) => items,
        Value::Null => &[],
        single => std::slice::from_ref(single),
    }
}

/// A check's title, `outer > inner > NAME`. If a component made the check, the component's name comes first.
pub fn check_title<'a>(component: Option<&str>, mut nested_steps: Vec<&'a str>, name: &'a str) -> String {
    nested_steps.push(name);
    component.map(|component| format!("[component {component}] ")).unwrap_or_default() + &nested_steps.join(" > ")
}

pub fn signer_line(signer: &Signer) -> String {
    format!("{} ({})", signer.fingerprint, if signer.verified { "verified" } else { "not verified" })
}

/// `KIND: TEXT NAMES`, with only the first of many names.
pub fn caveat_line(caveat: &Caveat) -> String {
    const MOST_NAMES: usize = 20;
    let more = (caveat.names.len() > MOST_NAMES).then(|| format!("and {} more", caveat.names.len() - MOST_NAMES));
    let names: Vec<String> = caveat.names.iter().take(MOST_NAMES).cloned().chain(more).collect();
    let names = if names.is_empty() { String::new() } else { format!(" ({})", names.join(", ")) };
    format!("{}: {}{names}", caveat.kind.as_str(), caveat.text)
}

/// The spaces that bring `text` to `columns` on a terminal.
pub fn padding(text: &str, columns: usize) -> String {
    " ".repeat(columns.saturating_sub(text.width()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_steers_a_terminal_is_spelled_out() {
        assert_eq!(escape("a\x1b[2J\r\n\u{9b}\u{202e}ü"), r"a\u{1b}[2J\r\n\u{9b}\u{202e}ü");
        assert_eq!(escape_lines("a\n\tb\0"), "a\n\tb\\u{0}");
        assert!(matches!(escape("Müller → 日本"), Cow::Borrowed(_)));
    }
}
