//! The values that a report quotes.

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;
use serde_json::value::RawValue;
use testlab_events::{BODY_CHARS, cut};
use testlab_mask::truncate;

/// Leaves room for the report's own levels under the 128 that JSON parsers commonly allow.
const DEEPEST: usize = 100;

/// Any JSON value. One that is nested too deeply for readers of the report is kept as its text.
#[derive(Clone, Debug, PartialEq)]
pub struct Payload(pub Value);

impl Payload {
    pub(super) fn of(raw: &RawValue) -> Self {
        let value = serde_json::from_str(raw.get()).ok().filter(|value| fits(value, DEEPEST));
        Self(value.unwrap_or_else(|| truncate(raw.get(), BODY_CHARS).into()))
    }

    /// The value, cut to the size that records allow for a body.
    pub(super) fn excerpt(self) -> Self {
        cut(&self.0, &|text| text.into()).map_or(self, Self)
    }
}

fn fits(value: &Value, levels: usize) -> bool {
    match value {
        Value::Array(items) => levels > 0 && items.iter().all(|item| fits(item, levels - 1)),
        Value::Object(members) => levels > 0 && members.values().all(|item| fits(item, levels - 1)),
        _ => true,
    }
}

impl<'de> Deserialize<'de> for Payload {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <&RawValue>::deserialize(deserializer).map(Self::of)
    }
}

impl Serialize for Payload {
    /// A template gets indented JSON text, in which numbers keep their digits and members their order.
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if minijinja::value::serializing_for_value() {
            return serializer.collect_str(&format_args!("{:#}", self.0));
        }
        self.0.serialize(serializer)
    }
}
