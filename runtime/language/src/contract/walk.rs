//! Goes through a value and its schema together, noting faults and the edits that binding makes.

use serde_json::{Map, Value};

use super::place::Place;
use super::{SchemaFault, constraints, types};
use crate::value::kind;
use crate::{Hop, has_references, regex, suggestion_or_list};

const MOST_FAULTS: usize = 50;

/// A place, and its new value; none removes the member.
pub(super) type Edit = (Vec<Hop>, Option<Value>);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    Bind,
    /// As `Bind`, but text with a reference stands for anything.
    Unresolved,
    Strict,
}

pub(super) struct Walk {
    mode: Mode,
    converts: bool,
    faults: Vec<SchemaFault>,
    edits: Vec<Edit>,
}

impl Walk {
    pub fn run(mode: Mode, schema: &Value, value: &Value) -> Result<Vec<Edit>, Vec<SchemaFault>> {
        let walk = Self::attempt(mode, mode != Mode::Strict, schema, value, Place::Root);
        if walk.faults.is_empty() { Ok(walk.edits) } else { Err(walk.faults) }
    }

    fn attempt(mode: Mode, converts: bool, schema: &Value, value: &Value, place: Place<'_>) -> Self {
        let mut walk = Self { mode, converts, faults: Vec::new(), edits: Vec::new() };
        walk.value(schema, value, place);
        walk
    }

    fn value(&mut self, schema: &Value, value: &Value, place: Place<'_>) {
        if *schema == false {
            return self.must(place, "be left out");
        }
        if self.faults.len() >= MOST_FAULTS
            || (self.mode == Mode::Unresolved && value.is_string() && has_references(value))
        {
            return;
        }
        if types::admits(schema, value) {
            return self.keywords(schema, value, place);
        }
        match types::convert(schema, value, self.converts) {
            Some(converted) => {
                self.keywords(schema, &converted, place);
                self.edit(place, Some(&converted));
            }
            None => self.mismatch([schema], value, place),
        }
    }

    fn keywords(&mut self, schema: &Value, value: &Value, place: Place<'_>) {
        let Some(keywords) = schema.as_object() else { return };
        for (keyword, argument) in keywords {
            match (keyword.as_str(), argument) {
                ("allOf", Value::Array(schemas)) => schemas.iter().for_each(|schema| self.value(schema, value, place)),
                ("anyOf" | "oneOf", Value::Array(schemas)) => self.choose(schemas, keyword == "oneOf", value, place),
                ("not", _) if Self::attempt(Mode::Strict, false, argument, value, place).faults.is_empty() => {
                    self.must(place, "not have the form that the step excludes");
                }
                _ => {
                    constraints::broken(schema, keyword, argument, value).iter().for_each(|wish| self.must(place, wish))
                }
            }
        }
        match value {
            Value::Array(items) => self.items(schema, items, place),
            Value::Object(members) => {
                self.members(schema, members, place);
                self.absent_members(schema, members, place);
            }
            _ => {}
        }
    }

    /// Picks a branch of `anyOf` or `oneOf`, preferring one that the value fits without conversion.
    fn choose(&mut self, schemas: &[Value], only_one: bool, value: &Value, place: Place<'_>) {
        let (mode, mut near_misses) = (self.mode, Vec::new());
        for converts in [false, true].into_iter().take(1 + usize::from(self.converts)) {
            near_misses.clear();
            let mut branches =
                schemas.iter().map(|schema| (schema, Self::attempt(mode, converts, schema, value, place)));
            while let Some((schema, branch)) = branches.next() {
                if branch.faults.is_empty() {
                    if only_one && mode == Mode::Strict && branches.any(|(_, other)| other.faults.is_empty()) {
                        self.must(place, "have only one of the forms that the step describes");
                    }
                    return self.edits.extend(branch.edits);
                }
                if types::admits(schema, value) || !branch.edits.is_empty() {
                    near_misses.push(branch.faults);
                }
            }
        }
        // Among objects, the branch with the fewest faults is most likely the one that was meant.
        let is_telling = near_misses.len() == 1 || value.is_object() || value.is_array();
        match near_misses.into_iter().min_by_key(Vec::len) {
            Some(faults) if is_telling => self.faults.extend(faults),
            Some(_) => self.must(place, &format!("be {}", types::describe(schemas))),
            None => self.mismatch(schemas, value, place),
        }
    }

    fn items(&mut self, schema: &Value, items: &[Value], place: Place<'_>) {
        let (first, others) = (&schema["prefixItems"], &schema["items"]);
        for (index, item) in items.iter().enumerate() {
            self.value(first.get(index).unwrap_or(others), item, Place::Item(&place, index));
        }
    }

    fn members(&mut self, schema: &Value, members: &Map<String, Value>, parent: Place<'_>) {
        let (properties, others) = (&schema["properties"], &schema["additionalProperties"]);
        // Parameters are closed even if the schema omits `additionalProperties`, so that a misspelt one is reported.
        let lists_parameters = matches!(parent, Place::Root) && self.mode != Mode::Strict && properties.is_object();
        let is_closed = *others == false || (others.is_null() && lists_parameters);
        for (key, member) in members {
            let place = Place::Member(&parent, key);
            match properties.get(key).or_else(|| by_pattern(schema, key)) {
                Some(property) if self.converts && means_absent(property, member) && !is_required(schema, key) => {
                    self.edit(place, property.get("default"));
                }
                Some(property) => self.value(property, member, place),
                None if is_closed => {
                    let known = properties.as_object().into_iter().flat_map(Map::keys).map(String::as_str);
                    self.fault(place, || {
                        format!("{} is not a known key{}", place.name(), suggestion_or_list(key, known))
                    });
                }
                None => self.value(others, member, place),
            }
        }
    }

    fn absent_members(&mut self, schema: &Value, members: &Map<String, Value>, parent: Place<'_>) {
        let is_strict = self.mode == Mode::Strict;
        let default =
            |key: &str| Some(&schema["properties"][key]["default"]).filter(|value| !is_strict && !value.is_null());
        for key in required(schema).filter(|key| !members.contains_key(*key) && default(key).is_none()) {
            self.fault(parent, || format!("{} is required", Place::Member(&parent, key).name()));
        }
        for key in schema["properties"].as_object().into_iter().flat_map(Map::keys) {
            if !members.contains_key(key) && default(key).is_some() {
                self.edit(Place::Member(&parent, key), default(key));
            }
        }
    }

    fn edit(&mut self, place: Place<'_>, replacement: Option<&Value>) {
        if self.mode != Mode::Strict {
            self.edits.push((place.hops(), replacement.filter(|value| !value.is_null()).cloned()));
        }
    }

    fn mismatch<'s>(&mut self, schemas: impl IntoIterator<Item = &'s Value>, value: &Value, place: Place<'_>) {
        self.must(place, &format!("be {}, not {}", types::describe(schemas), kind(value)));
    }

    fn must(&mut self, place: Place<'_>, wish: &str) {
        self.fault(place, || format!("{} must {wish}", place.name()));
    }

    fn fault(&mut self, place: Place<'_>, message: impl FnOnce() -> String) {
        if self.faults.len() < MOST_FAULTS {
            self.faults.push(SchemaFault { at: place.hops(), message: message() });
        }
    }
}

fn required(schema: &Value) -> impl Iterator<Item = &str> {
    schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str)
}

fn is_required(schema: &Value, key: &str) -> bool {
    required(schema).any(|name| name == key)
}

/// Whether a null counts as a missing member. It does for a list or an object, as in `headers: null`.
fn means_absent(property: &Value, member: &Value) -> bool {
    member.is_null()
        && !types::admits(property, member)
        && types::names(property).all(|name| matches!(name, "array" | "object"))
}

fn by_pattern<'s>(schema: &'s Value, key: &str) -> Option<&'s Value> {
    let mut patterns = schema.get("patternProperties")?.as_object()?.iter();
    patterns.find(|(pattern, _)| regex::search(pattern, key) == Ok(true)).map(|(_, property)| property)
}
