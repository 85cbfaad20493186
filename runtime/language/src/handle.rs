//! Finds the credential handles in a step's parameters, and says where they are allowed.

use serde_json::Value;
use testlab_contract::HandleUse;
use testlab_mask::{handles, is_handle};

use crate::value::children;

/// Where in a parameter's value a handle stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HandlePlace {
    /// It is the value.
    Whole,
    /// It is the value of a top-level member.
    Member,
    /// It is a whole text in a list, or further down.
    Deep,
    /// It is inside longer text, or in a key.
    InText,
}

impl HandlePlace {
    /// Whether a handle may stand here, in a parameter whose contract declares the use `by`. A binding's API key is
    /// allowed only in headers.
    pub fn permitted(self, by: Option<HandleUse>, is_api_key: bool) -> bool {
        match by {
            Some(HandleUse::Headers) => self == Self::Member,
            Some(HandleUse::Token) => self == Self::Whole && !is_api_key,
            Some(HandleUse::Document) => self != Self::InText && !is_api_key,
            None => false,
        }
    }
}

/// Every handle in the value of one parameter.
pub fn find_handles(parameter: &Value) -> Vec<(&str, HandlePlace)> {
    let mut found = Vec::new();
    collect(parameter, HandlePlace::Whole, &mut found);
    found
}

fn collect<'v>(value: &'v Value, place: HandlePlace, found: &mut Vec<(&'v str, HandlePlace)>) {
    let inside = |text: &'v str| handles(text).map(|span| (&text[span], HandlePlace::InText));
    match value {
        Value::String(text) if is_handle(text) => found.push((text, place)),
        Value::String(text) => found.extend(inside(text)),
        Value::Object(members) => found.extend(members.keys().flat_map(|key| inside(key))),
        _ => {}
    }
    let below = if place == HandlePlace::Whole && value.is_object() { HandlePlace::Member } else { HandlePlace::Deep };
    children(value).for_each(|child| collect(child, below, found));
}
