//! JSON that borrows what it shows, and the two spellings in which the trace needs it.

use std::borrow::Cow;
use std::io::{self, Write};
use std::sync::Arc;

use jiff::Timestamp;
use serde::{Serialize, Serializer};
use serde_json::Value;
use serde_json::ser::Formatter;
use testlab_events::Fields;

pub type Members<'a> = Vec<(&'a str, Json<'a>)>;

pub enum Json<'a> {
    Text(Cow<'a, str>),
    Value(Cow<'a, Value>),
    List(Vec<Json<'a>>),
    Object(Members<'a>),
}

/// Builds [`Members`] from `"name": value` pairs.
macro_rules! members {
    ($($name:literal: $value:expr),* $(,)?) => { vec![$(($name, $crate::trace::json::Json::from($value))),*] };
}
pub(super) use members;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    AsGiven,
    /// For the hash in an event's id.
    Sorted,
}

impl<'a> Json<'a> {
    /// For the small and rare parts that derive their JSON.
    pub fn of(part: &impl Serialize) -> Self {
        Json::Value(Cow::Owned(serde_json::to_value(part).unwrap_or_default()))
    }

    pub fn list<T: Into<Json<'a>>>(items: impl IntoIterator<Item = T>) -> Self {
        Json::List(items.into_iter().map(Into::into).collect())
    }

    /// Writes it compactly and in ASCII, leaving out every member that is null.
    pub fn write(&self, order: Order, writer: impl Write) -> io::Result<()> {
        Ok(Spelled(self, order).serialize(&mut serde_json::Serializer::with_formatter(writer, Ascii))?)
    }

    fn is_null(&self) -> bool {
        match self {
            Json::Value(value) => value.is_null(),
            _ => false,
        }
    }
}

struct Spelled<'a, T>(&'a T, Order);

impl Serialize for Spelled<'_, Json<'_>> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Spelled(json, order) = *self;
        match json {
            Json::Text(text) => serializer.serialize_str(text),
            Json::Value(value) => Spelled(value.as_ref(), order).serialize(serializer),
            Json::List(items) => serializer.collect_seq(items.iter().map(|item| Spelled(item, order))),
            Json::Object(members) => {
                let set = members.iter().filter(|(_, item)| !item.is_null());
                object(set.map(|(name, item)| (*name, Spelled(item, order))), order, serializer)
            }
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

macro_rules! convert {
    ($($from:ty => |$value:ident| $json:expr;)*) => {$(
        impl<'a> From<$from> for Json<'a> {
            fn from($value: $from) -> Self {
                $json
            }
        }
    )*};
}

convert! {
    bool => |value| Json::Value(Cow::Owned(value.into()));
    u16 => |value| Json::Value(Cow::Owned(value.into()));
    u32 => |value| Json::Value(Cow::Owned(value.into()));
    u64 => |value| Json::Value(Cow::Owned(value.into()));
    usize => |value| Json::Value(Cow::Owned(value.into()));
    f64 => |value| Json::Value(Cow::Owned(value.into()));
    &'a str => |text| Json::Text(text.into());
    &'a String => |text| Json::Text(text.into());
    String => |text| Json::Text(text.into());
    Timestamp => |time| format!("{time:.6}").into();
    &'a Value => |value| Json::Value(Cow::Borrowed(value));
    &'a Arc<Value> => |value| value.as_ref().into();
    &'a Fields => |fields| Json::Object(fields.iter().map(|(name, value)| (name.as_str(), value.into())).collect());
    Members<'a> => |members| Json::Object(members);
}

impl<'a, T: Into<Json<'a>>> From<Option<T>> for Json<'a> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Json::Value(Cow::Borrowed(&Value::Null)), Into::into)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nulls_go_from_objects_and_stay_in_lists() {
        let value = serde_json::from_str(r#"{"z": [null, {"n": null}], "é": "😀\u007f\n", "a": 1.50}"#).unwrap();
        let json = Json::from(members!["value": &value as &Value, "none": None::<u32>, "count": 3u32]);
        let spell = |order| {
            let mut bytes = Vec::new();
            json.write(order, &mut bytes).unwrap();
            String::from_utf8(bytes).unwrap()
        };
        let text = r#""\u00e9":"\ud83d\ude00\u007f\n""#;
        assert_eq!(spell(Order::AsGiven), format!(r#"{{"value":{{"z":[null,{{}}],{text},"a":1.50}},"count":3}}"#));
        assert_eq!(spell(Order::Sorted), format!(r#"{{"count":3,"value":{{"a":1.50,"z":[null,{{}}],{text}}}}}"#));
    }
}
