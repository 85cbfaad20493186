//! Masks JSON values. Each function gives `None` where nothing changes, so that nothing is copied.

use std::borrow::Cow;

use serde_json::{Map, Value};
use testlab_contract::secret_names::{INBOUND_HEADERS, names_a_statement};

use crate::MASK;
use crate::known::{Finder, Known};

pub(crate) fn value(finder: Finder<'_>, plain: &Value) -> Option<Value> {
    match plain {
        Value::Null | Value::Bool(_) => None,
        Value::Number(number) => changed(finder.text(number.as_str())).map(Value::from),
        Value::String(text) => changed(finder.text(text)).map(Value::from),
        Value::Array(items) => list(finder, items),
        Value::Object(members) => object(finder, members, member),
    }
}

pub(crate) fn member(finder: Finder<'_>, name: &str, plain: &Value) -> Option<Value> {
    if name == INBOUND_HEADERS {
        return headers(finder, plain);
    }
    whole_or_parts(finder, finder.known.is_secret_name(name, plain.is_string()), plain)
}

pub(crate) fn headers(finder: Finder<'_>, plain: &Value) -> Option<Value> {
    match plain {
        Value::Object(members) => object(finder, members, |finder, name, plain| {
            whole_or_parts(finder, finder.known.is_secret_header(name), plain)
        }),
        _ => value(finder, plain),
    }
}

fn whole_or_parts(finder: Finder<'_>, is_secret: bool, plain: &Value) -> Option<Value> {
    let hides_whole = is_secret && !matches!(plain, Value::Null | Value::Bool(_)) && plain != "";
    if hides_whole && !is_revealed(finder, plain) { Some(MASK.into()) } else { value(finder, plain) }
}

fn is_revealed(finder: Finder<'_>, plain: &Value) -> bool {
    let mut texts = leaves(plain).filter_map(scalar_text).peekable();
    texts.peek().is_some() && texts.all(|text| finder.known.is_revealed(text))
}

fn list(finder: Finder<'_>, items: &[Value]) -> Option<Value> {
    let (first, masked) = items.iter().enumerate().find_map(|(index, item)| Some((index, value(finder, item)?)))?;
    let rest = items[first + 1..].iter().map(|item| value(finder, item).unwrap_or_else(|| item.clone()));
    Some(items[..first].iter().cloned().chain([masked]).chain(rest).collect())
}

fn object(
    finder: Finder<'_>,
    members: &Map<String, Value>,
    mask: fn(Finder<'_>, &str, &Value) -> Option<Value>,
) -> Option<Value> {
    let mut copy: Option<Map<String, Value>> = None;
    for (index, (name, plain)) in members.iter().enumerate() {
        let (new_name, new_value) = (changed(finder.text(name)), mask(finder, name, plain));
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

/// The texts that sit under a secret name, at any depth and inside other text.
pub(crate) fn under_secret_names<'v>(known: &Known, plain: &'v Value, found: &mut Vec<&'v str>) {
    match plain {
        Value::String(text) => {
            // In `password: required`, the value is a word that must stay readable elsewhere.
            let is_prose = |value: &&str| value.len() < 20 && value.chars().all(|it| it.is_alphabetic() || it == ' ');
            found.extend(known.named_in(text).into_iter().map(|value| &text[value]).filter(|value| !is_prose(value)));
        }
        Value::Array(items) => items.iter().for_each(|item| under_secret_names(known, item, found)),
        Value::Object(members) => {
            for (name, member) in members {
                if known.is_secret_name(name, member.is_string()) && (member.is_string() || !names_a_statement(name)) {
                    found.extend(leaves(member).filter_map(Value::as_str));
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
