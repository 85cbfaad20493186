//! The keyword `type`, and the conversions between types that parameters get.

use serde_json::{Number, Value};

use crate::number;

const TRUE_WORDS: [&str; 6] = ["true", "t", "yes", "y", "on", "1"];
const FALSE_WORDS: [&str; 6] = ["false", "f", "no", "n", "off", "0"];

/// The names under a schema's `type`. With none, any type will do.
pub(super) fn names(schema: &Value) -> impl Iterator<Item = &str> {
    let written = &schema["type"];
    written.as_array().map_or(std::slice::from_ref(written), Vec::as_slice).iter().filter_map(Value::as_str)
}

/// Whether the schema's `type` admits `value` just as it is written.
pub(super) fn admits(schema: &Value, value: &Value) -> bool {
    let mut names = names(schema).peekable();
    names.peek().is_none()
        || names.any(|name| match value {
            Value::Null => name == "null",
            Value::Bool(_) => name == "boolean",
            Value::Number(number) => {
                name == "number" || (name == "integer" && number::integer_digits(number).is_some())
            }
            Value::String(_) => name == "string",
            Value::Array(_) => name == "array",
            Value::Object(_) => name == "object",
        })
}

/// Converts `value` to one of the schema's types. Unless `freely` is set, it only converts a float like `2.0` to `2`.
pub(super) fn convert(schema: &Value, value: &Value, freely: bool) -> Option<Value> {
    names(schema).find_map(|name| match name {
        "integer" if freely || value.is_number() => integer(value).map(Value::Number),
        "number" if freely => exact(value).or_else(|| Number::from_f64(number::to_float(value)?)).map(Value::Number),
        "boolean" if freely => boolean(value).map(Value::Bool),
        _ => None,
    })
}

/// A boolean or text as an integer. It does not go through a float, which would lose digits.
fn exact(value: &Value) -> Option<Number> {
    value.as_bool().map(|flag| u8::from(flag).into()).or_else(|| number::parse_integer(value.as_str()?))
}

fn integer(value: &Value) -> Option<Number> {
    exact(value).or_else(|| number::whole(number::to_float(value)?))
}

fn boolean(value: &Value) -> Option<bool> {
    let word = match value {
        Value::String(word) => word.to_ascii_lowercase(),
        Value::Number(_) => integer(value)?.to_string(),
        _ => return None,
    };
    [(TRUE_WORDS, true), (FALSE_WORDS, false)]
        .into_iter()
        .find(|(words, _)| words.contains(&&*word))
        .map(|(_, flag)| flag)
}

/// What the schemas ask for, as in "an integer or text".
pub(super) fn describe<'s>(schemas: impl IntoIterator<Item = &'s Value>) -> String {
    let mut wanted: Vec<String> = Vec::new();
    for schema in schemas {
        let choices = schema.get("const").into_iter().chain(schema["enum"].as_array().into_iter().flatten());
        let before = wanted.len();
        wanted.extend(choices.map(Value::to_string));
        if wanted.len() == before {
            wanted.extend(names(schema).map(noun).map(str::to_owned));
        }
    }
    wanted.dedup();
    match &wanted[..] {
        [] => "of a form that the step describes".to_owned(),
        [only] => only.clone(),
        [most @ .., last] => format!("{} or {last}", most.join(", ")),
    }
}

fn noun(type_name: &str) -> &str {
    match type_name {
        "boolean" => "a boolean",
        "integer" => "an integer",
        "number" => "a number",
        "string" => "text",
        "array" => "a list",
        "object" => "an object",
        other => other,
    }
}
