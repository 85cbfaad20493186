//! Finds a check's subject by exact rules, which tell a null from nothing at all.

use serde_json::Value;
use testlab_contract::secret_names::{INBOUND_HEADERS, announces_secret_header, is_secret_name};
use testlab_contract::{CheckMode, Failure, code};

use crate::headers::header;
use crate::json_path::{Query, follow_segment, is_json_path, plain_segment};
use crate::path::{bracketed_index, exact_segments, exact_step, is_foreign, suits_a_list, why_nothing};
use crate::subject::{Located, Role};
use crate::value::size_within;
use crate::{OutputFields, Shared, Subject, extract, suggestion};

/// The most that the matches of one JSONPath may take together.
const MOST_MATCHED_BYTES: u64 = 256 << 20;

/// A step's result in both readings of a reply of type `application/…+json`.
#[derive(Clone, Debug, Default)]
pub struct Readings {
    pub plain: Subject,
    /// With that reply parsed, if `plain` has it as text.
    pub parsed: Option<Subject>,
}

/// What a check looks at.
#[derive(Clone, Default)]
pub(crate) struct Lookup {
    /// If it is `missing`, what loose rules put in its place.
    pub found: Located,
    pub missing: Option<Missing>,
    /// A JSONPath went through a member with a secret name.
    pub secret: bool,
    /// It is the list of a JSONPath's matches.
    pub is_matches: bool,
}

#[derive(Clone)]
pub(crate) struct Missing {
    /// Completes "it finds nothing: …".
    pub reason: String,
    /// Only the last segment is missing, from something that could have held it.
    pub has_parent: bool,
}

impl Readings {
    /// The value of a name under `returns`; null if it finds nothing.
    pub fn returned(&self, name: &str, mode: CheckMode) -> Shared {
        match mode {
            CheckMode::Exact => self.exactly(name, "", &OutputFields::default()).unwrap_or_default().found.value,
            CheckMode::Loose | CheckMode::Both => self.loosely(name, "").value,
        }
    }

    pub(crate) fn loosely(&self, input: &str, path: &str) -> Located {
        let found = self.plain.locate(input, path);
        match &self.parsed {
            Some(parsed) if found.value.is_null() => parsed.locate(input, path),
            _ => found,
        }
    }

    pub(crate) fn exactly(&self, input: &str, path: &str, fields: &OutputFields<'_>) -> Result<Lookup, Failure> {
        let subject = self.parsed.as_ref().unwrap_or(&self.plain);
        if is_json_path(path) {
            let first = || Query::parse(path).ok()?.singular_start().0.first().copied().map(plain_segment);
            let is_side = ["request", "response"].contains(&input);
            let means_message = is_side && first().is_some_and(|field| subject.means_message(input, field));
            let start = match means_message.then(|| subject.message(input)).flatten() {
                Some(message) => message.into(),
                None => self.exactly(input, "", fields)?,
            };
            return if start.missing.is_some() { Ok(start.orphaned()) } else { query(&start.found, input, path) };
        }
        // This also finds a key that has brackets in it.
        let found = subject.locate(input, path);
        if !found.value.is_null() {
            return Ok(found.into());
        }
        let all = [exact_segments(input), exact_segments(path)].concat();
        Ok(match root(subject, &all, fields) {
            Ok((start, taken)) => walk(start, &all, taken),
            Err(missing) => missing.into(),
        })
    }
}

impl Lookup {
    /// Whether there is no such member, in a parent that is there.
    pub fn is_absent(&self) -> bool {
        let matched_nothing = || self.is_matches && self.found.value.as_array().is_some_and(Vec::is_empty);
        self.missing.as_ref().map_or_else(matched_nothing, |missing| missing.has_parent)
    }

    /// The same for a path that goes on after the segment that is missing.
    fn orphaned(self) -> Self {
        Self { missing: self.missing.map(|missing| Missing { has_parent: false, ..missing }), ..self }
    }
}

impl From<Located> for Lookup {
    fn from(found: Located) -> Self {
        Self { found, ..Self::default() }
    }
}

impl From<Missing> for Lookup {
    fn from(missing: Missing) -> Self {
        Self { missing: Some(missing), ..Self::default() }
    }
}

/// What the start of a name finds, and how many segments that took.
fn root(subject: &Subject, segments: &[&str], fields: &OutputFields<'_>) -> Result<(Located, usize), Missing> {
    let (first, second) = (segments.first().copied().unwrap_or_default(), segments.get(1).copied());
    let of_message = || match second.and_then(|field| subject.message_field(first, field)) {
        Some(field) => Some((field, 2)),
        None if second == Some("body") => subject.message(first).map(|_| (Located::default(), 2)),
        None => subject.message(first).map(|message| (message, 1)),
    };
    let root = subject.root(first).filter(|_| !second.is_some_and(|field| subject.means_message(first, field)));
    if let Some(found) = root.map(|root| (root, 1)).or_else(of_message) {
        return Ok(found);
    }
    let body = subject.response.as_ref().map(|response| &*response.body);
    let objects = || [Some(&*subject.output), body].into_iter().flatten().filter_map(Value::as_object);
    let is_null = ["value", "response_body"].contains(&first)
        || (first == "body" && body.is_some())
        || objects().any(|members| members.get(first) == Some(&Value::Null));
    if is_null {
        return Ok((Located::default(), 1));
    }
    let hint = suggestion(first, objects().flat_map(|members| members.keys()).map(String::as_str));
    let could_be_there = objects().next().is_some() || fields.names.contains(&first);
    Err(Missing { reason: format!("the step gave no `{first}`{hint}"), has_parent: could_be_there && second.is_none() })
}

fn walk(start: Located, segments: &[&str], taken: usize) -> Lookup {
    let (mut value, mut role) = (&*start.value, start.role);
    for (position, segment) in segments.iter().enumerate().skip(taken) {
        let in_headers = role == Role::Headers || segments[..position].last() == Some(&INBOUND_HEADERS);
        match if in_headers { header(value, segment) } else { exact_step(value, segment) } {
            Some(next) => (value, role) = (next, if in_headers { Role::Header } else { role }),
            None => {
                let parent = segments[..position].join(".").replace(".[", "[");
                return missing_from(value, &parent, segment, position + 1 == segments.len()).into();
            }
        }
    }
    Located { value: start.value.part(value), role }.into()
}

fn missing_from(value: &Value, parent: &str, segment: &str, is_last: bool) -> Missing {
    let could_hold = match value {
        Value::Object(_) => !is_foreign(segment) && bracketed_index(segment).is_none(),
        Value::Array(_) => suits_a_list(segment),
        _ => false,
    };
    let why = match value {
        Value::Object(members) => suggestion(segment, members.keys().map(String::as_str)),
        _ => format!("; {}", why_nothing(value, segment)),
    };
    let reason = format!("`{parent}` has no `{segment}`{why}");
    Missing { reason, has_parent: is_last && could_hold }
}

/// Applies a JSONPath. Its singular start must exist, so that a slip in it does not pass for an empty list.
pub(crate) fn query(start: &Located, input: &str, path: &str) -> Result<Lookup, Failure> {
    let query = match Query::parse(path) {
        Ok(query) => query,
        Err(reason) => return Ok(Missing { reason, has_parent: false }.into()),
    };
    let (mut value, mut parent) = (&*start.value, input.to_owned());
    let names_headers = |parent: &str| start.role != Role::Data || parent.contains(INBOUND_HEADERS);
    let mut secret = false;
    let (singular_start, is_singular) = query.singular_start();
    for (position, written) in singular_start.iter().enumerate() {
        let segment = plain_segment(written);
        let in_any_case = || header(value, segment).filter(|_| names_headers(&parent) && parent.ends_with("headers"));
        let Some(next) = follow_segment(value, written).or_else(in_any_case) else {
            let is_last = is_singular && position + 1 == singular_start.len();
            let mut lookup = Lookup::from(missing_from(value, &parent, segment, is_last));
            lookup.found.value = if is_singular { Value::Null } else { Value::Array(Vec::new()) }.into();
            return Ok(lookup);
        };
        secret |= is_secret_name(segment) || (names_headers(&parent) && announces_secret_header(segment));
        (value, parent) = (next, format!("{parent}.{segment}").replace(".[", "["));
    }
    if is_singular {
        let role = match start.role {
            _ if names_headers(&parent) && parent.ends_with("headers") => Role::Headers,
            _ if names_headers(&parent) && parent.contains("headers.") => Role::Header,
            _ => Role::Data,
        };
        return Ok(Lookup { secret, ..Located { value: start.value.part(value), role }.into() });
    }
    if !value.is_array() && !value.is_object() {
        let mut lookup = Lookup::from(missing_from(value, &parent, "*", false));
        lookup.found.value = Value::Array(Vec::new()).into();
        return Ok(lookup);
    }
    let (mut values, mut bytes_left) = (Vec::new(), MOST_MATCHED_BYTES);
    for matched in query.matches(&start.value)? {
        bytes_left -= size_within(matched.node(), bytes_left).ok_or_else(|| {
            Failure::authoring("the matches of the JSONPath are too large; narrow it").with_code(code::LIMIT_EXCEEDED)
        })?;
        let names = || matched.location().iter().filter_map(|element| element.as_name());
        let of_headers = names_headers(&parent) || names().any(|name| name == INBOUND_HEADERS);
        let is_secret = |name: &str| is_secret_name(name) || (of_headers && announces_secret_header(name));
        secret = secret || names().any(is_secret);
        values.push(matched.node().clone());
    }
    let found = Located { value: Value::Array(values).into(), role: Role::Data };
    Ok(Lookup { found, missing: None, secret, is_matches: true })
}

/// Applies `path` to a value that a step holds.
pub(crate) fn within(value: &Value, path: &str) -> Result<Lookup, Failure> {
    let start = Located { value: value.clone().into(), role: Role::Data };
    if is_json_path(path) {
        return query(&start, "$", path);
    }
    Ok(match crate::get_path(value, path) {
        Value::Null => walk(start, &[vec!["$"], exact_segments(path)].concat(), 1),
        found => Located { value: found.clone().into(), role: Role::Data }.into(),
    })
}

/// As [`extract`], and it reads JSONPath too. In a TCK with exact checks, `items[0]` is the first item.
pub fn extract_exactly(value: &Value, path: &str, mode: CheckMode) -> Result<Value, Failure> {
    let failure = match extract(value, path) {
        Err(failure) if is_json_path(path) || mode == CheckMode::Exact => failure,
        plain => return plain.cloned(),
    };
    let Lookup { found, missing, .. } = within(value, path)?;
    match missing {
        None => Ok(Value::clone(&found.value)),
        Some(Missing { reason, .. }) => {
            Err(Failure { message: format!("the path `{path}` finds nothing: {reason}"), ..failure })
        }
    }
}

/// Why a path, as it is written, can find nothing, and whether that is so by exact rules too.
pub fn path_fault(path: &str, may_be_json_path: bool) -> Option<(String, bool)> {
    if is_json_path(path) {
        let misplaced = || Some(format!("`{path}` is JSONPath, which belongs under a check's `path`"));
        return if may_be_json_path { Query::parse(path).err() } else { misplaced() }.map(|message| (message, true));
    }
    let segments = exact_segments(path);
    if let Some(foreign) = segments.iter().find(|segment| is_foreign(segment)) {
        let remedy = "for JSONPath, start a check's `path` with `$.`, as in `$.items[*].id`";
        return Some((format!("`{foreign}` is read as one key, so `{path}` finds nothing; {remedy}"), true));
    }
    let index = segments.iter().find(|segment| bracketed_index(segment).is_some())?;
    let remedy = "put `checks: exact` in the manifest, or write an index as in `items.0`";
    Some((format!("`{index}` is no index by loose rules, so `{path}` finds nothing; {remedy}"), false))
}
