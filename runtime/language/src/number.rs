//! Integers of any size, floats, and numbers written as text.

use std::cmp::Ordering;

use serde_json::{Number, Value};

/// The digits of a number that is written as an integer.
pub(crate) fn integer_digits(number: &Number) -> Option<&str> {
    match number.as_str() {
        "-0" => Some("0"),
        written => (!written.contains(['.', 'e', 'E'])).then_some(written),
    }
}

/// The nearest float, which for a huge number is infinite.
pub(crate) fn float(number: &Number) -> f64 {
    number.as_str().parse().unwrap_or(f64::NAN)
}

/// The integer that has exactly the value of `float`.
pub(crate) fn whole(float: f64) -> Option<Number> {
    // Adding zero turns a negative zero into zero.
    (float.fract() == 0.0).then(|| format!("{:.0}", float + 0.0).parse().ok())?
}

/// Compares exactly, so that two long integers do not pass for equal because their floats are.
pub(crate) fn equal(a: &Number, b: &Number) -> bool {
    let is_exactly = |number, digits| whole(float(number)).is_some_and(|whole| whole.as_str() == digits);
    match (integer_digits(a), integer_digits(b)) {
        (Some(a), Some(b)) => a == b,
        (Some(digits), None) => is_exactly(b, digits),
        (None, Some(digits)) => is_exactly(a, digits),
        (None, None) => float(a) == float(b),
    }
}

/// Orders numbers, booleans and numeric text. Integers are ordered exactly, and NaN is in no order.
pub(crate) fn order(a: &Value, b: &Value) -> Result<Option<Ordering>, &'static str> {
    let float = |value| to_float(value).ok_or("only numbers, booleans and numeric text can be compared");
    let (near_a, near_b) = (float(a)?, float(b)?);
    let integer = |value: &Value, near| match value {
        Value::Number(number) if integer_digits(number).is_some() => Some(number.clone()),
        _ => value.as_str().and_then(parse_integer).or_else(|| whole(near)),
    };
    // Rounding keeps the order of all but those that it makes equal, which then have one sign.
    if near_a == near_b
        && let (Some(a), Some(b)) = (integer(a, near_a), integer(b, near_b))
    {
        let [a, b] =
            [&a, &b].map(|number| number.as_str().trim_start_matches('-')).map(|digits| (digits.len(), digits));
        return Ok(Some(if near_a < 0.0 { b.cmp(&a) } else { a.cmp(&b) }));
    }
    Ok(near_a.partial_cmp(&near_b))
}

/// The one spelling of all numbers that are [`equal`] to this one.
pub(crate) fn canonical(number: &Number) -> Number {
    let spelt = match integer_digits(number) {
        Some(digits) => digits.parse().ok(),
        None => whole(float(number)).or_else(|| Number::from_f64(float(number))),
    };
    spelt.unwrap_or_else(|| number.clone())
}

/// A number, a boolean or numeric text, as a float.
pub(crate) fn to_float(value: &Value) -> Option<f64> {
    match value {
        Value::Number(number) => Some(float(number)),
        Value::Bool(flag) => Some(f64::from(*flag)),
        Value::String(text) => ungrouped(text)?.parse().ok(),
        _ => None,
    }
}

/// The integer that `text` spells, of any size.
pub(crate) fn parse_integer(text: &str) -> Option<Number> {
    let text = ungrouped(text)?;
    let digits = text.strip_prefix(['+', '-']).unwrap_or(&text);
    if digits.is_empty() || !digits.bytes().all(|digit| digit.is_ascii_digit()) {
        return None;
    }
    match digits.trim_start_matches('0') {
        "" => Some(0.into()),
        digits if text.starts_with('-') => format!("-{digits}").parse().ok(),
        digits => digits.parse().ok(),
    }
}

/// `text`, trimmed and without its underscores. `None` unless each underscore stands between two digits.
fn ungrouped(text: &str) -> Option<String> {
    let is_digit = |letter: char| letter.is_ascii_digit();
    let grouped =
        text.match_indices('_').all(|(at, _)| text[..at].ends_with(is_digit) && text[at + 1..].starts_with(is_digit));
    grouped.then(|| text.trim().replace('_', ""))
}
