//! Masks what a trace shows of the values that became secret only after it had shown them.

use std::borrow::Cow;
use std::io::{self, BufRead, Write};

use serde_json::{Map, Value};
use testlab_contract::foreign_json;
use testlab_events::form::Object;
use testlab_mask::StandIns;

use super::hash_of;
use super::spelling::{self, Order};

/// The members of an event's data that say where it belongs, and that a TCK's secrets therefore do not hide.
const PLACES: [&str; 14] = [
    "bindings",
    "checkpoint",
    "component",
    "components",
    "label",
    "phase",
    "player",
    "position",
    "run_id",
    "status",
    "step_id",
    "tck",
    "tck_id",
    "test_id",
];

/// Copies `trace` to `masked`.
pub fn mask_again(mut trace: impl BufRead, stand_ins: &mut StandIns, mut masked: impl Write) -> io::Result<()> {
    let mut line = String::new();
    while trace.read_line(&mut line)? > 0 {
        match stand_ins.holds_secret(&line).then(|| mask_event(&line, stand_ins)).transpose()?.flatten() {
            Some(event) => {
                spelling::write(&Object::from_iter(&event), Order::AsGiven, &mut masked)?;
                masked.write_all(b"\n")?;
            }
            None => masked.write_all(line.as_bytes())?,
        }
        line.clear();
    }
    masked.flush()
}

/// `None` if nothing changes.
fn mask_event(line: &str, stand_ins: &mut StandIns) -> io::Result<Option<Map<String, Value>>> {
    let Value::Object(mut event) = foreign_json::parse(line)? else {
        return Err(io::Error::other("a line is no event"));
    };
    let Some(Value::Object(data)) = event.get_mut("data") else { return Ok(None) };
    let mut has_changed = false;
    for (_, value) in data.iter_mut().filter(|(name, _)| !PLACES.contains(&name.as_str())) {
        has_changed |= mask(value, false, stand_ins);
    }
    // The old hash would confirm a guess at the secret.
    let (hash, _) = hash_of(&Object::from_iter(&*data))?;
    if let Some(Value::String(id)) = event.get_mut("id") {
        id.replace_range(id.rfind('/').map_or(0, |slash| slash + 1).., &hash);
    }
    Ok(has_changed.then_some(event))
}

fn mask(value: &mut Value, is_url: bool, stand_ins: &mut StandIns) -> bool {
    let text = match value {
        Value::Null | Value::Bool(_) => return false,
        Value::Number(number) => number.as_str(),
        Value::String(text) => text,
        Value::Array(items) => {
            return items.iter_mut().map(|item| mask(item, false, stand_ins)).filter(|it| *it).count() > 0;
        }
        Value::Object(members) => {
            let mut has_changed = false;
            for (position, (name, mut member)) in std::mem::take(members).into_iter().enumerate() {
                let mut masked = stand_ins.masked_again(&name, false).into_owned();
                has_changed |= mask(&mut member, name == "url", stand_ins) | (masked != name);
                if members.contains_key(&masked) {
                    masked = format!("{masked} ({})", position + 1);
                }
                members.insert(masked, member);
            }
            return has_changed;
        }
    };
    let Cow::Owned(masked) = stand_ins.masked_again(text, is_url) else { return false };
    *value = masked.into();
    true
}
