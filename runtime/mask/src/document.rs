//! Masks JSON values. Each function gives `None` where nothing changes, so that nothing is copied.

use std::borrow::Cow;

use serde_json::{Map, Value};
use testlab_contract::secret_names::INBOUND_HEADERS;

use crate::MASK;
use crate::known::Known;

pub(crate) fn value(known: &Known, plain: &Value) -> Option<Value> {
    match plain {
        Value::Null | Value::Bool(_) => None,
        Value::Number(number) => changed(known.text(number.as_str())).map(Value::from),
        Value::String(text) => changed(known.text(text)).map(Value::from),
        Value::Array(items) => list(known, items),
        Value::Object(members) => object(known, members, member),
    }
}

pub(crate) fn member(known: &Known, name: &str, plain: &Value) -> Option<Value> {
    if name == INBOUND_HEADERS {
        return headers(known, plain);
    }
    whole_or_parts(known, known.is_secret_name(name, plain.is_string()), plain)
}

pub(crate) fn headers(known: &Known, plain: &Value) -> Option<Value> {
    match plain {
        Value::Object(members) => {
            object(known, members, |known, name, plain| whole_or_parts(known, known.is_secret_header(name), plain))
        }
        _ => value(known, plain),
    }
}

fn whole_or_parts(known: &Known, is_secret: bool, plain: &Value) -> Option<Value> {
    let hides_whole = is_secret && !matches!(plain, Value::Null | Value::Bool(_)) && plain != "";
    if hides_whole && !is_revealed(known, plain) { Some(MASK.into()) } else { value(known, plain) }
}

fn is_revealed(known: &Known, plain: &Value) -> bool {
    let mut texts = leaves(plain).filter_map(scalar_text).peekable();
    texts.peek().is_some() && texts.all(|text| known.is_revealed(text))
}

fn list(known: &Known, items: &[Value]) -> Option<Value> {
    let (first, masked) = items.iter().enumerate().find_map(|(index, item)| Some((index, value(known, item)?)))?;
    let rest = items[first + 1..].iter().map(|item| value(known, item).unwrap_or_else(|| item.clone()));
    Some(items[..first].iter().cloned().chain([masked]).chain(rest).collect())
}

fn object(
    known: &Known,
    members: &Map<String, Value>,
    mask: fn(&Known, &str, &Value) -> Option<Value>,
) -> Option<Value> {
    let mut copy: Option<Map<String, Value>> = None;
    for (index, (name, plain)) in members.iter().enumerate() {
        let (new_name, new_value) = (changed(known.text(name)), mask(known, name, plain));
        if copy.is_none() && new_name.is_none() && new_value.is_none() {
            continue;
        }
        let copy =
            copy.get_or_insert_with(|| members.iter().take(index).map(|(k, v)| (k.clone(), v.clone())).collect());
        let mut name = new_name.unwrap_or_else(|| name.clone());
        // Two keys may mask to the same text, and neither member should be lost.
        while copy.contains_key(&name) {
            name = format!("{name} ({})", index + 1);
        }
        copy.insert(name, new_value.unwrap_or_else(|| plain.clone()));
    }
    copy.map(Value::Object)
}

fn changed(masked: Cow<'_, str>) -> Option<String> {
    match masked {
        Cow::Borrowed(_) => None,
        Cow::Owned(text) => Some(text),
    }
}

/// The values that sit under a secret name, at any depth.
pub(crate) fn under_secret_names<'v>(known: &Known, plain: &'v Value, found: &mut Vec<&'v Value>) {
    match plain {
        Value::Array(items) => items.iter().for_each(|item| under_secret_names(known, item, found)),
        Value::Object(members) => {
            for (name, member) in members {
                if known.is_secret_name(name, member.is_string()) {
                    found.push(member);
                } else {
                    under_secret_names(known, member, found);
                }
            }
        }
        _ => {}
    }
}

/// Everything in `root` that is no list or object.
pub(crate) fn leaves(root: &Value) -> impl Iterator<Item = &Value> {
    let mut pending = vec![root];
    std::iter::from_fn(move || {
        loop {
            match pending.pop()? {
                Value::Array(items) => pending.extend(items),
                Value::Object(members) => pending.extend(members.values()),
                leaf => return Some(leaf),
            }
        }
    })
}

pub(crate) fn scalar_text(leaf: &Value) -> Option<&str> {
    leaf.as_str().or_else(|| leaf.as_number().map(|number| number.as_str()))
}
