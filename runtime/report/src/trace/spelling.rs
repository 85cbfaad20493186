//! How the trace writes JSON: compact, in ASCII, with times to the microsecond. The host's own members are left
//! out where they are null; bodies, outputs and other values keep theirs.

use std::io::{self, Write};

use serde::{Serialize, Serializer};
use serde_json::Value;
use serde_json::ser::Formatter;
use testlab_events::form::{Json, Object};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    AsGiven,
    /// For the hash in an event's id.
    Sorted,
}

pub fn write(object: &Object, order: Order, writer: impl Write) -> io::Result<()> {
    Ok(Spelled(object, order).serialize(&mut serde_json::Serializer::with_formatter(writer, Ascii))?)
}

struct Spelled<'a, T>(&'a T, Order);

impl Serialize for Spelled<'_, Object<'_>> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Spelled(Object(members), order) = *self;
        let set = members.iter().filter(|(_, item)| !item.is_null());
        object(set.map(|(name, item)| (*name, Spelled(item, order))), order, serializer)
    }
}

impl Serialize for Spelled<'_, Json<'_>> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Spelled(json, order) = *self;
        match json {
            Json::Time(time) => serializer.collect_str(&format_args!("{time:.6}")),
            Json::Borrowed(value) if order == Order::AsGiven => value.serialize(serializer),
            Json::Borrowed(value) => Sorted(value).serialize(serializer),
            Json::Owned(value) => Spelled(value.as_ref(), order).serialize(serializer),
            Json::List(items) => serializer.collect_seq(items.iter().map(|item| Spelled(item, order))),
            Json::Object(object) => Spelled(object, order).serialize(serializer),
            Json::Deferred(part) => Spelled(&part.json(), order).serialize(serializer),
            Json::Null | Json::Flag(_) | Json::Count(_) | Json::Real(_) | Json::Text(_) => json.serialize(serializer),
        }
    }
}

impl Serialize for Spelled<'_, Value> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Spelled(value, order) = *self;
        match value {
            Value::Array(items) => serializer.collect_seq(items.iter().map(|item| Spelled(item, order))),
            Value::Object(members) => {
                let set = members.iter().filter(|(_, item)| !item.is_null());
                object(set.map(|(name, item)| (name.as_str(), Spelled(item, order))), order, serializer)
            }
            scalar => scalar.serialize(serializer),
        }
    }
}

/// A value with all its members, in the order of their names.
struct Sorted<'a>(&'a Value);

impl Serialize for Sorted<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Value::Array(items) => serializer.collect_seq(items.iter().map(Sorted)),
            Value::Object(members) => {
                object(members.iter().map(|(name, item)| (name.as_str(), Sorted(item))), Order::Sorted, serializer)
            }
            scalar => scalar.serialize(serializer),
        }
    }
}

fn object<'a, S: Serializer>(
    members: impl Iterator<Item = (&'a str, impl Serialize)>,
    order: Order,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    if order == Order::AsGiven {
        return serializer.collect_map(members);
    }
    let mut members: Vec<_> = members.collect();
    members.sort_unstable_by_key(|(name, _)| *name);
    serializer.collect_map(members)
}

/// Escapes all but printable ASCII, which also makes a trace safe to print.
struct Ascii;

impl Formatter for Ascii {
    fn write_string_fragment<W: ?Sized + Write>(&mut self, writer: &mut W, fragment: &str) -> io::Result<()> {
        const DELETE: u8 = 0x7f;
        if fragment.bytes().fold(0, u8::max) < DELETE {
            return writer.write_all(fragment.as_bytes());
        }
        fragment.encode_utf16().try_for_each(|unit| match u8::try_from(unit) {
            Ok(byte) if byte < DELETE => writer.write_all(&[byte]),
            _ => write!(writer, "\\u{unit:04x}"),
        })
    }
}

#[cfg(test)]
mod tests {
    use testlab_events::form::object;

    use super::*;

    #[test]
    fn the_hosts_nulls_go_and_those_of_a_value_stay() {
        let value = serde_json::from_str(r#"{"z": [null, {"n": null}], "é": "😀\u007f\n", "a": 1.50}"#).unwrap();
        let json = object!["value": &value as &Value, "none": None::<u32>, "count": 3u32];
        let spell = |order| {
            let mut bytes = Vec::new();
            write(&json, order, &mut bytes).unwrap();
            String::from_utf8(bytes).unwrap()
        };
        let text = r#""\u00e9":"\ud83d\ude00\u007f\n""#;
        assert_eq!(
            spell(Order::AsGiven),
            format!(r#"{{"value":{{"z":[null,{{"n":null}}],{text},"a":1.50}},"count":3}}"#)
        );
        assert_eq!(
            spell(Order::Sorted),
            format!(r#"{{"count":3,"value":{{"a":1.50,"z":[null,{{"n":null}}],{text}}}}}"#)
        );
    }
}
