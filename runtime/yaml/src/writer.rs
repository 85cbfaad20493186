//! Writes block-style YAML that any YAML 1.1 reader reads back unchanged.

use serde_json::{Number, Value};

use crate::scalar;

/// YAML readers look only so far ahead for a key's colon, so a longer key is written with `?`.
const MAX_SIMPLE_KEY_BYTES: usize = 512;

/// The value as a document: two-space indent, list items at the indent of their key, no line folded.
pub fn to_string(value: &Value) -> String {
    let mut out = String::new();
    write_value(&mut out, value, 0);
    out
}

/// The cursor is already at column `indent`.
fn write_value(out: &mut String, value: &Value, indent: usize) {
    match value {
        Value::Array(items) if !items.is_empty() => {
            for (index, item) in items.iter().enumerate() {
                pad(out, if index == 0 { 0 } else { indent });
                out.push_str("- ");
                write_value(out, item, indent + 2);
            }
        }
        Value::Object(members) if !members.is_empty() => {
            for (index, (key, member)) in members.iter().enumerate() {
                pad(out, if index == 0 { 0 } else { indent });
                write_member(out, key, member, indent);
            }
        }
        Value::String(text) => out.extend([&text_scalar(text), "\n"]),
        Value::Number(number) => out.extend([&number_scalar(number), "\n"]),
        _ => out.extend([&value.to_string(), "\n"]),
    }
}

fn write_member(out: &mut String, key: &str, value: &Value, indent: usize) {
    let key = text_scalar(key);
    if key.len() > MAX_SIMPLE_KEY_BYTES {
        out.extend(["? ", &key, "\n"]);
        pad(out, indent);
        out.push_str(": ");
        return write_value(out, value, indent + 2);
    }
    out.push_str(&key);
    let inner = match value {
        Value::Array(items) if !items.is_empty() => indent,
        Value::Object(members) if !members.is_empty() => indent + 2,
        _ => {
            out.push_str(": ");
            return write_value(out, value, indent);
        }
    };
    out.push_str(":\n");
    pad(out, inner);
    write_value(out, value, inner);
}

fn pad(out: &mut String, width: usize) {
    out.extend(std::iter::repeat_n(' ', width));
}

/// A float needs a dot, and its exponent a sign.
fn number_scalar(number: &Number) -> String {
    let text = number.as_str();
    let Some((mantissa, exponent)) = text.split_once(['e', 'E']) else { return text.to_owned() };
    if number.as_f64().is_none() {
        return if text.starts_with('-') { "-.inf" } else { ".inf" }.to_owned();
    }
    let dot = if mantissa.contains('.') { "" } else { ".0" };
    let sign = if exponent.starts_with(['+', '-']) { "" } else { "+" };
    format!("{mantissa}{dot}e{sign}{exponent}")
}

fn text_scalar(text: &str) -> String {
    if !text.chars().all(is_printable) {
        return format!("\"{}\"", text.chars().map(escaped).collect::<String>());
    }
    let plain = text.starts_with(|first: char| first.is_alphanumeric() || first == '_' || first == '/')
        && !text.ends_with([':', ' '])
        && !text.contains(": ")
        && !text.contains(" #")
        && scalar::resolve(text).is_none()
        && !is_timestamp(text);
    if plain { text.to_owned() } else { format!("'{}'", text.replace('\'', "''")) }
}

fn is_printable(character: char) -> bool {
    !character.is_control() && !matches!(character, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

fn escaped(character: char) -> String {
    match character {
        '"' | '\\' => format!("\\{character}"),
        '\n' => "\\n".to_owned(),
        _ if is_printable(character) => character.to_string(),
        _ => format!("\\u{:04X}", u32::from(character)),
    }
}

/// Other readers take these for dates: `2026-01-31`, alone or before a time.
fn is_timestamp(text: &str) -> bool {
    let (date, time) = text.split_once(['T', 't', ' ']).unwrap_or((text, ":"));
    let digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit()).then_some(part.len());
    let widths: Option<Vec<usize>> = date.split('-').map(digits).collect();
    matches!(widths.as_deref(), Some([4, 1 | 2, 1 | 2])) && time.contains(':')
}
