//! The ways in which a part of a JSON body can be wrong.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::hints::Hints;

/// Of one body, for each of those parts that the test names and those that it does not.
const MOST_PARTS: usize = 400;
const ITEMS_PER_LIST: usize = 2;
const KNOWN_ITEMS_PER_LIST: usize = 4;

#[derive(Clone, PartialEq)]
pub enum Edit {
    Remove,
    Set(Value),
    /// To a text.
    Append(String),
    Push(Value),
    AddMember(String),
    DropLast,
    RepeatLast,
}

/// One way to break the part at `pointer`.
pub struct Breach {
    pub pointer: String,
    pub kind: &'static str,
    pub edit: Edit,
    /// The test names the part.
    pub is_named: bool,
}

impl Edit {
    pub fn apply(&self, body: &mut Value, pointer: &str) -> Option<()> {
        match self {
            Edit::Remove => {
                let (parent, name) = pointer.rsplit_once('/')?;
                match body.pointer_mut(parent)? {
                    Value::Array(items) => drop(items.remove(name.parse().ok()?)),
                    other => drop(other.as_object_mut()?.shift_remove(&name.replace("~1", "/").replace("~0", "~"))),
                }
            }
            Edit::Set(value) => body.pointer_mut(pointer)?.clone_from(value),
            Edit::Append(more) => {
                *body.pointer_mut(pointer)? = format!("{}{more}", body.pointer(pointer)?.as_str()?).into()
            }
            Edit::Push(item) => body.pointer_mut(pointer)?.as_array_mut()?.push(item.clone()),
            Edit::AddMember(name) => drop(body.pointer_mut(pointer)?.as_object_mut()?.insert(name.clone(), "x".into())),
            Edit::DropLast => drop(body.pointer_mut(pointer)?.as_array_mut()?.pop()),
            Edit::RepeatLast => {
                let items = body.pointer_mut(pointer)?.as_array_mut()?;
                items.push(items.last()?.clone());
            }
        }
        Some(())
    }
}

pub fn breaches(body: &Value, inputs: &Value, hints: &Hints) -> Vec<Breach> {
    let is_id = |input: &&Value| input.as_str().is_some_and(|text| !text.contains("://"));
    let asked_for = inputs.as_object().into_iter().flat_map(|inputs| inputs.values()).find(is_id);
    let id = asked_for.cloned().unwrap_or_else(|| json!("x"));
    let mut walk = Walk { hints, stray_item: json!({"@id": id, "id": id}), found: Vec::new(), parts: [0, 0] };
    walk.visit(body, "", true, false);
    walk.found
}

struct Walk<'a> {
    hints: &'a Hints,
    /// What an empty list of resources must not have: one with the id that the step asked for.
    stray_item: Value,
    found: Vec<Breach>,
    /// How many parts were taken that the test does not name, and that it does.
    parts: [usize; 2],
}

impl Walk<'_> {
    fn visit(&mut self, value: &Value, pointer: &str, is_named: bool, is_member: bool) {
        if self.parts[usize::from(is_named)] < MOST_PARTS {
            self.parts[usize::from(is_named)] += 1;
            let mut edits = Vec::from_iter(is_member.then_some(("removed", Edit::Remove)));
            for (kind, edit) in
                ways(value).into_iter().chain(self.hints.operands_for(value).flat_map(|it| towards(value, it)))
            {
                if edits.iter().all(|(_, other)| *other != edit) {
                    edits.push((kind, edit));
                }
            }
            if value.as_array().is_some_and(Vec::is_empty) {
                edits.push(("item_added", Edit::Push(self.stray_item.clone())));
            }
            let breach = |(kind, edit)| Breach { pointer: pointer.to_owned(), kind, edit, is_named };
            self.found.extend(edits.into_iter().map(breach));
        }
        match value {
            Value::Object(members) => members.iter().for_each(|(name, member)| {
                let pointer = format!("{pointer}/{}", name.replace('~', "~0").replace('/', "~1"));
                self.visit(member, &pointer, self.hints.names(name), true);
            }),
            Value::Array(items) => self.sample(items).into_iter().for_each(|at| {
                self.visit(&items[at], &format!("{pointer}/{at}"), is_named, false);
            }),
            _ => {}
        }
    }

    /// The first item, the last, and some that the test may pick out.
    fn sample(&self, items: &[Value]) -> BTreeSet<usize> {
        let named = (0..items.len()).filter(|at| self.hints.names(&at.to_string())).take(KNOWN_ITEMS_PER_LIST);
        let known: Vec<usize> = (0..items.len()).filter(|at| self.hints.knows(&items[*at])).collect();
        let ends = spread((0..items.len()).collect(), ITEMS_PER_LIST);
        ends.into_iter().chain(named).chain(spread(known, KNOWN_ITEMS_PER_LIST)).collect()
    }
}

fn ways(value: &Value) -> Vec<(&'static str, Edit)> {
    let set = |kind, value: Value| (kind, Edit::Set(value));
    let mut ways = match value {
        Value::Null => return vec![set("other_type", json!("x"))],
        Value::Bool(flag) => vec![set("other_type", json!("x")), set("other_value", json!(!flag))],
        Value::Number(number) => {
            let next = number
                .as_i64()
                .map_or_else(|| json!(number.as_f64().unwrap_or(0.0) + 1.0), |it| json!(it.wrapping_add(1)));
            vec![set("other_type", json!("x")), set("other_value", next)]
        }
        Value::String(text) => {
            let other = if text.contains('x') { "q" } else { "x" };
            vec![
                set("other_type", json!(7)),
                set("other_value", json!(other)),
                ("longer_text", Edit::Append("-x".into())),
            ]
        }
        Value::Array(items) => {
            let of_items =
                [set("emptied", json!([])), ("last_repeated", Edit::RepeatLast), ("last_dropped", Edit::DropLast)];
            let fitting = of_items.into_iter().take(if items.len() > 1 { 3 } else { 2 * items.len() });
            let added = items.is_empty().then(|| ("item_added", Edit::Push(json!("x"))));
            [set("other_type", json!("x"))].into_iter().chain(fitting).chain(added).collect()
        }
        Value::Object(_) => vec![set("other_type", json!("x"))],
    };
    ways.insert(0, set("null", Value::Null));
    ways
}

/// The edits that bring `value` to what a check compares it with, or past that.
fn towards(value: &Value, operand: &Value) -> Vec<(&'static str, Edit)> {
    let other = |value: Value| ("other_value", Edit::Set(value));
    let edits = match (value, operand) {
        (Value::Array(_), item) if !item.is_object() => vec![("item_added", Edit::Push(item.clone()))],
        (Value::Object(members), Value::String(name)) if !members.contains_key(name) => {
            vec![("member_added", Edit::AddMember(name.clone()))]
        }
        (Value::Number(_), Value::Number(bound)) => match bound.as_i64() {
            Some(bound) => [-1, 0, 1].map(|step| other(json!(bound.saturating_add(step)))).into(),
            None => [-1.0, 0.0, 1.0].map(|step| other(json!(bound.as_f64().unwrap_or(0.0) + step))).into(),
        },
        (Value::Array(_) | Value::Object(_), _) | (_, Value::Object(_)) => Vec::new(),
        _ => vec![other(operand.clone())],
    };
    edits.into_iter().filter(|(_, edit)| !matches!(edit, Edit::Set(new) if new == value)).collect()
}

/// At most `most` of `all`, evenly spaced, with the first and the last among them.
pub fn spread<T>(all: Vec<T>, most: usize) -> Vec<T> {
    let last = all.len().saturating_sub(1);
    let kept: BTreeSet<usize> = (0..most).map(|at| at * last / (most - 1)).collect();
    all.into_iter().enumerate().filter(|(at, _)| last < most || kept.contains(at)).map(|(_, item)| item).collect()
}
