//! Reads JSON that the system under test wrote, in the same way on the host and in guests.

use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Deserializer, Value};

/// `serde_json` reads an object whose first key is one of these as a number or as raw JSON, not as an object.
const RESERVED_KEYS: [&str; 2] = ["$serde_json::private::Number", "$serde_json::private::RawValue"];
/// The deepest nesting that is kept. The parser allows 128 levels, which leaves room for documents around the value.
const DEEPEST: usize = 100;
/// Constants that Python writes though JSON lacks them, each with its replacement. YAML's `.nan` and `.inf` are read as
/// the same values.
const CONSTANTS: [(&str, &str); 2] = [("NaN", "\"nan\""), ("Infinity", "1e999")];

/// Parses `text`, and does not give up a whole document for one odd part.
///
/// Half a surrogate pair becomes U+FFFD, `NaN` the text `nan`, `Infinity` 1e999, and a part that is nested too deeply
/// its own text. A key that the parser reserves gets U+FFFD appended, so that no later parse mistakes it either.
pub fn parse<T: DeserializeOwned>(text: &str) -> serde_json::Result<T> {
    if !may_have_reserved_key(text)
        && let Ok(value) = serde_json::from_str(text)
    {
        return Ok(value);
    }
    serde_json::from_str(&mended(text)?)
}

/// A quick test that errs towards true, since any letter of a reserved key may be written as a `\u` escape.
fn may_have_reserved_key(text: &str) -> bool {
    text.contains("\"\\u0024") || (text.contains("\"$") && (text.contains("$serde_json") || text.contains("\\u00")))
}

fn mended(mut rest: &str) -> serde_json::Result<String> {
    let (mut out, mut depth) = (String::with_capacity(rest.len()), 0_usize);
    while let Some(at) = rest.find(['"', '[', '{', ']', '}', 'N', 'I']) {
        out += &rest[..at];
        rest = &rest[at..];
        let constant = CONSTANTS.iter().find_map(|(name, value)| Some((*value, rest.strip_prefix(name)?)));
        match (rest.as_bytes()[0], constant) {
            (b'"', _) => {
                let literal = take_value(&mut rest)?;
                push_string(literal, &mut out);
                if rest.trim_start().starts_with(':') && is_reserved(literal) {
                    out.insert(out.len() - 1, char::REPLACEMENT_CHARACTER);
                }
            }
            (b'[' | b'{', _) if depth == DEEPEST => out += &Value::from(take_value(&mut rest)?).to_string(),
            // The check and the trailing space keep neighbouring digits from becoming part of `1e999`.
            (_, Some((value, after))) if !out.ends_with(|letter: char| letter.is_ascii_digit() || letter == '.') => {
                out.extend([value, " "]);
                rest = after;
            }
            (letter, _) => {
                match letter {
                    b'[' | b'{' => depth += 1,
                    b']' | b'}' => depth = depth.saturating_sub(1),
                    _ => {}
                }
                out.push(letter.into());
                rest = &rest[1..];
            }
        }
    }
    Ok(out + rest)
}

/// Takes the text of the first value off `rest`. The parser only skips the value, so neither deep nesting nor half a
/// surrogate pair is an error.
fn take_value<'t>(rest: &mut &'t str) -> serde_json::Result<&'t str> {
    let mut values = Deserializer::from_str(rest).into_iter::<IgnoredAny>();
    values.next().transpose()?;
    let value;
    (value, *rest) = rest.split_at(values.byte_offset());
    Ok(value)
}

fn is_reserved(literal: &str) -> bool {
    literal[1..].starts_with(['$', '\\'])
        && serde_json::from_str::<String>(literal).is_ok_and(|key| RESERVED_KEYS.contains(&key.as_str()))
}

fn push_string(mut literal: &str, out: &mut String) {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    while let Some(at) = literal.find('\\') {
        let (before, escape) = literal.split_at(at);
        let (kept, length) = match (unit(escape), escape.get(6..).and_then(unit)) {
            (Some(0xd800..=0xdbff), Some(0xdc00..=0xdfff)) => (&escape[..12], 12),
            (Some(0xd800..=0xdfff), _) => ("\u{fffd}", 6),
            _ => (&escape[..2], 2),
        };
        out.extend([before, kept]);
        literal = &escape[length..];
    }
    out.push_str(literal);
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_object_with_a_reserved_key_stays_an_object_however_often_it_is_parsed() {
        for key in RESERVED_KEYS
            .into_iter()
            .chain([r"\u0024serde_json::private::Number", r"$s\u0065rde_json::private::Number"])
        {
            let value: Value = parse(&format!(r#"{{"{key}" : "1"}}"#)).unwrap();
            assert!(value.is_object(), "{key}");
            assert_eq!(serde_json::from_str::<Value>(&value.to_string()).unwrap(), value);
        }
        let harmless = json!({"$ref": RESERVED_KEYS[0], "NaN": "[Infinity \\ud800 \""});
        assert_eq!(parse::<Value>(&harmless.to_string()).unwrap(), harmless);
    }

    #[test]
    fn one_odd_part_leaves_the_rest_readable() {
        let deep = format!("{}{}", "[".repeat(100_000), "]".repeat(100_000));
        let text = format!(r#"{{"s": "é\ud83d\ud83d\ude00\udc00", "n": [NaN, -Infinity], "d": {deep}, "a": 1}}"#);
        let value: Value = parse(&text).unwrap();
        assert_eq!(
            (&value["s"], &value["n"][0], &value["a"]),
            (&json!("é\u{fffd}😀\u{fffd}"), &json!("nan"), &json!(1))
        );
        assert_eq!(value["n"][1].to_string().parse(), Ok(f64::NEG_INFINITY));
        assert!(value["d"].pointer(&"/0".repeat(DEEPEST - 1)).unwrap().is_string());
    }

    #[test]
    fn what_is_not_json_stays_refused() {
        for text in ["", "Not found", "[1Infinity]", "[Infinity1]", "\"\\é\"", "\"\\ud8", "]", &"[".repeat(500)] {
            assert!(parse::<Value>(text).is_err(), "{text}");
        }
    }
}
