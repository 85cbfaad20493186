//! The text form of values, which is Python's.

use std::borrow::Cow;

use serde_json::{Number, Value};

use crate::number;

/// The text that a value becomes inside longer text.
pub fn text(value: &Value) -> Cow<'_, str> {
    match value {
        Value::String(text) => text.into(),
        _ => {
            let mut spelled = String::new();
            spell(value, &mut spelled);
            spelled.into()
        }
    }
}

/// As [`text`], except that a boolean is `true` or `false`.
pub fn lower(value: &Value) -> Cow<'_, str> {
    match value {
        Value::Bool(flag) => flag.to_string().into(),
        _ => text(value),
    }
}

fn spell(value: &Value, out: &mut String) {
    let separator = |index| if index == 0 { "" } else { ", " };
    match value {
        Value::Null => out.push_str("None"),
        Value::Bool(flag) => out.push_str(if *flag { "True" } else { "False" }),
        Value::Number(number) => out.push_str(&spell_number(number)),
        Value::String(text) => quote(text, out),
        Value::Array(items) => {
            out.push('[');
            for (index, item) in items.iter().enumerate() {
                out.push_str(separator(index));
                spell(item, out);
            }
            out.push(']');
        }
        Value::Object(members) => {
            out.push('{');
            for (index, (key, member)) in members.iter().enumerate() {
                out.push_str(separator(index));
                quote(key, out);
                out.push_str(": ");
                spell(member, out);
            }
            out.push('}');
        }
    }
}

fn spell_number(number: &Number) -> Cow<'_, str> {
    if let Some(digits) = number::integer_digits(number) {
        return digits.into();
    }
    // Rust's `Debug` picks the same digits and notation as Python, but does not sign and pad the exponent.
    let shortest = format!("{:?}", number::float(number));
    match shortest.split_once('e').and_then(|(digits, exponent)| Some((digits, exponent.parse::<i32>().ok()?))) {
        Some((digits, exponent)) => format!("{digits}e{exponent:+03}").into(),
        None => shortest.into(),
    }
}

fn quote(text: &str, out: &mut String) {
    let mark = if text.contains('\'') && !text.contains('"') { '"' } else { '\'' };
    out.push(mark);
    for letter in text.chars() {
        match letter {
            '\\' | '\n' | '\r' | '\t' => out.extend(letter.escape_default()),
            _ if letter == mark => out.extend(['\\', mark]),
            _ if is_printable(letter) => out.push(letter),
            '\0'..='\u{ff}' => out.push_str(&format!("\\x{:02x}", u32::from(letter))),
            '\u{100}'..='\u{ffff}' => out.push_str(&format!("\\u{:04x}", u32::from(letter))),
            _ => out.push_str(&format!("\\U{:08x}", u32::from(letter))),
        }
    }
    out.push(mark);
}

fn is_printable(letter: char) -> bool {
    // After the first character of a string, `escape_debug` leaves exactly the printable ones alone.
    matches!(letter, ' '..='~') || (!letter.is_ascii() && format!(" {letter}").escape_debug().count() == 2)
}
