//! Whether two events say the same.
//!
//! A mask stands for any text, because a trace may hide more than its replay: it is masked once more at its end. A
//! mask can therefore hide a text, but it cannot change one, nor stand for a verdict.

use serde_json::value::RawValue;
use serde_json::{Value, json};
use testlab_contract::{foreign_json, json_size};
use testlab_mask::{MASK, could_mask, truncate};

use super::event::Event;

const MOST_PARSED_BYTES: u64 = 2 << 30;
const SHOWN_CHARS: usize = 120;

pub fn is_too_large(json: &[u8]) -> bool {
    json_size::exceeds(json, MOST_PARSED_BYTES)
}

/// The first thing in which the replay's event differs from the trace's.
pub fn difference(trace: &Event, replay: &Event) -> Option<String> {
    if !trace.has_the_scope_of(replay) || !texts_are_alike(&trace.source, &replay.source) {
        return Some(format!("the replay has {} by `{}` here", replay.place(), truncate(&replay.source, SHOWN_CHARS)));
    }
    if !trace.members.contains_key("errors") && replay.members.contains_key("errors") {
        return Some(format!("only the replay has an error{}", replay.error()));
    }
    let only_the_replays = replay.members.keys().filter(|name| !trace.members.contains_key(*name));
    trace.members.keys().chain(only_the_replays).find_map(|name| {
        let [ours, its] = [trace, replay].map(|event| event.members.get(name).map(AsRef::as_ref).map(RawValue::get));
        if ours == its {
            return None;
        }
        let values = [ours, its].map(|raw| raw.map(|raw| comparable(name, raw)));
        let (path, ours, its) = match &values {
            [Some(Some(ours)), Some(Some(its))] if name != "status" => first_difference(ours, its)?,
            _ => (String::new(), shown(ours.unwrap_or("nothing")), shown(its.unwrap_or("nothing"))),
        };
        Some(format!("`{}` is {ours} in the trace, and {its} in the replay", shown(&format!("{name}{path}"))))
    })
}

/// A member of an event's data, without times and without what names a build of the player.
fn comparable(name: &str, raw: &str) -> Option<Value> {
    let mut value: Value = foreign_json::parse(raw).ok()?;
    let forget_build = |component: &mut Value| {
        if component["source"] == "built_in" {
            component["digest"] = json!(null);
        }
    };
    match (name, &mut value) {
        ("component", component) => forget_build(component),
        ("components", Value::Array(components)) => components.iter_mut().for_each(forget_build),
        ("exchanges" | "validations", Value::Array(items)) => {
            for item in items.iter_mut().filter_map(Value::as_object_mut) {
                item.shift_remove("started_at");
                item.get_mut("component").into_iter().for_each(forget_build);
            }
        }
        _ => {}
    }
    Some(value)
}

/// The path to it, and the two values there.
fn first_difference(ours: &Value, its: &Value) -> Option<(String, String, String)> {
    let under = |step: &dyn std::fmt::Display, ours, its| {
        first_difference(ours, its).map(|(path, ours, its)| (format!(".{step}{path}"), ours, its))
    };
    match (ours, its) {
        (Value::Array(ours), Value::Array(its)) if ours.len() == its.len() => {
            ours.iter().zip(its).enumerate().find_map(|(index, (ours, its))| under(&index, ours, its))
        }
        (Value::Object(ours), Value::Object(its))
            if ours.len() == its.len() && ours.keys().zip(its.keys()).all(|(ours, its)| names_are_alike(ours, its)) =>
        {
            ours.iter().zip(its.values()).find_map(|((name, ours), its)| under(name, ours, its))
        }
        (Value::String(ours), Value::String(its)) if texts_are_alike(ours, its) => None,
        (Value::String(masked), Value::Number(number)) | (Value::Number(number), Value::String(masked))
            if masked != number.as_str() && could_mask(masked, number.as_str()) =>
        {
            None
        }
        _ => (ours != its).then(|| (String::new(), shown(&ours.to_string()), shown(&its.to_string()))),
    }
}

/// Where two names of an object are masked alike, the later one has a number after it.
fn names_are_alike(one: &str, other: &str) -> bool {
    fn unnumbered(name: &str) -> &str {
        name.rsplit_once(" (").filter(|_| name.contains(MASK)).map_or(name, |(name, _)| name)
    }
    texts_are_alike(one, other) || texts_are_alike(unnumbered(one), unnumbered(other))
}

fn texts_are_alike(one: &str, other: &str) -> bool {
    let have_masks = one.contains(MASK) && other.contains(MASK);
    could_mask(one, other) || could_mask(other, one) || (have_masks && could_mask(&with_wider_masks(one), other))
}

/// In base64, the digit on either side of a mask has some bits of the secret, and so of its stand-in.
fn with_wider_masks(text: &str) -> String {
    let is_digit = |letter: char| letter.is_ascii_alphanumeric() || "+/-_".contains(letter);
    let last = text.matches(MASK).count();
    let trim = |(position, part): (usize, &str)| {
        let part = part.strip_prefix(is_digit).filter(|_| position > 0).unwrap_or(part);
        part.strip_suffix(is_digit).filter(|_| position < last).unwrap_or(part).to_owned()
    };
    text.split(MASK).enumerate().map(trim).collect::<Vec<_>>().join(MASK)
}

fn shown(text: &str) -> String {
    truncate(text, SHOWN_CHARS).into_owned()
}
