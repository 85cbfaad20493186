//! What an unquoted scalar means in YAML 1.1.

use num_bigint::BigUint;
use serde_json::Number;

use crate::Kind;

/// Changing base takes quadratic time, so a longer run of digits in another base than ten stays text.
const MAX_CONVERTED_DIGITS: usize = 4096;

/// The value of an unquoted scalar, or `None` if it is the text that was written.
pub(crate) fn resolve(text: &str) -> Option<Kind> {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Some(Kind::Null),
        "true" | "True" | "TRUE" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" => Some(Kind::Bool(true)),
        "false" | "False" | "FALSE" | "no" | "No" | "NO" | "off" | "Off" | "OFF" => Some(Kind::Bool(false)),
        ".nan" | ".NaN" | ".NAN" => Some(Kind::Text("nan".to_owned())),
        _ if text.starts_with(|first: char| first.is_ascii_digit() || matches!(first, '+' | '-' | '.')) => {
            integer(text).or_else(|| float(text).and_then(float_number)).map(Kind::Number)
        }
        _ => None,
    }
}

pub(crate) fn integer(text: &str) -> Option<Number> {
    let (negative, unsigned) = split_sign(text);
    let magnitude = if let Some(rest) = unsigned.strip_prefix("0x") {
        in_radix(rest, 16)?
    } else if let Some(rest) = unsigned.strip_prefix("0b") {
        in_radix(rest, 2)?
    } else if unsigned.starts_with('0') {
        in_radix(unsigned, 8)?
    } else if unsigned.contains(':') {
        sexagesimal(unsigned)?.to_string()
    } else {
        decimal(unsigned)?
    };
    let sign = if negative && magnitude != "0" { "-" } else { "" };
    format!("{sign}{magnitude}").parse().ok()
}

fn float(text: &str) -> Option<f64> {
    let (negative, unsigned) = split_sign(text);
    let magnitude = match unsigned.split_once('.')? {
        ("", "inf" | "Inf" | "INF") => f64::INFINITY,
        ("", fraction) if unsigned.len() == text.len() && starts_with_digit(fraction) => with_fraction("0", fraction)?,
        (whole, fraction) if whole.contains(':') && all_digits(fraction, 10) => {
            with_fraction(&sexagesimal(whole)?.to_string(), fraction)?
        }
        (whole, fraction) => with_fraction(&decimal(whole)?, fraction)?,
    };
    Some(if negative { -magnitude } else { magnitude })
}

pub(crate) fn float_number(value: f64) -> Option<Number> {
    match value {
        f64::INFINITY => "1e999".parse().ok(),
        f64::NEG_INFINITY => "-1e999".parse().ok(),
        _ => Number::from_f64(value),
    }
}

/// An exponent needs its sign.
fn with_fraction(whole: &str, tail: &str) -> Option<f64> {
    let (fraction, exponent) = tail.split_once(['e', 'E']).unwrap_or((tail, "+0"));
    if !all_digits(fraction, 10) || !exponent.starts_with(['+', '-']) {
        return None;
    }
    format!("{whole}.{}0e{exponent}", fraction.replace('_', "")).parse().ok()
}

fn sexagesimal(text: &str) -> Option<BigUint> {
    if text.len() > MAX_CONVERTED_DIGITS {
        return None;
    }
    let mut parts = text.split(':');
    let first: BigUint = decimal(parts.next()?)?.parse().ok()?;
    parts.try_fold(first, |total, part| {
        let digit: u8 = part.parse().ok().filter(|digit| *digit < 60 && part.len() <= 2 && starts_with_digit(part))?;
        Some(total * 60u8 + digit)
    })
}

fn in_radix(digits: &str, radix: u32) -> Option<String> {
    if digits.len() > MAX_CONVERTED_DIGITS || !all_digits(digits, radix) {
        return None;
    }
    BigUint::parse_bytes(digits.replace('_', "").as_bytes(), radix).map(|number| number.to_string())
}

fn decimal(text: &str) -> Option<String> {
    (starts_with_digit(text) && all_digits(text, 10)).then(|| text.replace('_', ""))
}

fn split_sign(text: &str) -> (bool, &str) {
    (text.starts_with('-'), text.strip_prefix(['+', '-']).unwrap_or(text))
}

fn starts_with_digit(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_digit())
}

fn all_digits(text: &str, radix: u32) -> bool {
    text.chars().all(|character| character == '_' || character.is_digit(radix))
}
