//! Paths into values: `items.0.id`, `items[kind=part].id`.

use serde_json::Value;
use testlab_contract::Failure;

use crate::headers::member;
use crate::value::{NULL, kind};
use crate::{suggestion, text};

/// The value at `path`, or null wherever a segment does not apply.
pub fn get_path<'v>(value: &'v Value, path: &str) -> &'v Value {
    follow(value, segments(path)).unwrap_or(&NULL)
}

/// The value at `path`, or a failure that names the segment which found nothing.
///
/// Here a segment may be in brackets, and a negative index counts from the end.
pub fn extract<'v>(value: &'v Value, path: &str) -> Result<&'v Value, Failure> {
    segments(path).try_fold(value, |value, written| {
        let segment = written.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(written);
        let from_end = || {
            let (items, back) = (value.as_array()?, index(segment.strip_prefix('-')?)?);
            items.get(items.len().checked_sub(back)?)
        };
        step(value, segment).or_else(from_end).ok_or_else(|| {
            Failure::sut(format!("the path `{path}` finds nothing at `{written}`: {}", why_nothing(value, segment)))
        })
    })
}

pub(crate) fn why_nothing(value: &Value, segment: &str) -> String {
    match value {
        Value::Array(_) | Value::Object(_) if Filter::parse(segment).is_some() => "no item matches".to_owned(),
        Value::Array(items) => format!("the value there is a list of {}", items.len()),
        Value::Object(members) => {
            format!("the object there has no such key{}", suggestion(segment, members.keys().map(String::as_str)))
        }
        _ => format!("the value there is {}", kind(value)),
    }
}

/// A path's first segment, up to any `[`.
pub fn path_root(path: &str) -> &str {
    segments(path).next().and_then(|first| first.split('[').next()).unwrap_or_default()
}

/// Splits at the dots outside `[…]`, and drops empty segments.
pub(crate) fn segments(path: &str) -> impl Iterator<Item = &str> {
    let mut closings_left = path.matches(']').count();
    let mut in_brackets = false;
    let is_separator = move |letter| {
        match letter {
            '[' => in_brackets = closings_left > 0,
            ']' => (in_brackets, closings_left) = (false, closings_left - 1),
            _ => {}
        }
        letter == '.' && !in_brackets
    };
    path.split(is_separator).filter(|segment| !segment.is_empty())
}

pub(crate) fn follow<'v, 's>(value: &'v Value, segments: impl IntoIterator<Item = &'s str>) -> Option<&'v Value> {
    segments.into_iter().try_fold(value, step)
}

pub(crate) fn step<'v>(value: &'v Value, segment: &str) -> Option<&'v Value> {
    match (Filter::parse(segment), value) {
        (Some(filter), _) => filter.select(value),
        (None, Value::Array(items)) => items.get(index(segment)?),
        (None, _) => member(value, segment),
    }
}

/// The segments by exact rules, under which `items[0]` is `items` and then `[0]`.
pub(crate) fn exact_segments(path: &str) -> Vec<&str> {
    let mut all = Vec::new();
    for mut segment in segments(path) {
        let first = all.len();
        while let Some(open) =
            segment.rfind('[').filter(|open| *open > 0 && bracketed_index(&segment[*open..]).is_some())
        {
            all.push(&segment[open..]);
            segment = &segment[..open];
        }
        all.push(segment);
        all[first..].reverse();
    }
    all
}

/// As [`step`], and `[0]` or `[-1]` picks an item.
pub(crate) fn exact_step<'v>(value: &'v Value, segment: &str) -> Option<&'v Value> {
    match (bracketed_index(segment), value) {
        (Some((false, index)), Value::Array(items)) => items.get(index),
        (Some((true, back)), Value::Array(items)) => items.get(items.len().checked_sub(back)?),
        _ => step(value, segment),
    }
}

/// Whether `[N]` counts from the end, and N.
pub(crate) fn bracketed_index(segment: &str) -> Option<(bool, usize)> {
    let inside = segment.strip_prefix('[')?.strip_suffix(']')?;
    Some((inside.starts_with('-'), index(inside.strip_prefix('-').unwrap_or(inside))?))
}

/// Whether the segment has the syntax of a query language, which a plain path takes for a key.
pub(crate) fn is_foreign(segment: &str) -> bool {
    let is_filter =
        Filter::parse(segment).is_some_and(|filter| !filter.wanted.starts_with('=')) && !segment.contains("[?");
    segment == "*"
        || (segment.ends_with(']') && segment.contains('[') && !is_filter && bracketed_index(segment).is_none())
}

/// Whether a list could have something under this segment.
pub(crate) fn suits_a_list(segment: &str) -> bool {
    index(segment).is_some() || bracketed_index(segment).is_some() || Filter::parse(segment).is_some()
}

fn index(segment: &str) -> Option<usize> {
    segment.bytes().all(|digit| digit.is_ascii_digit()).then(|| segment.parse().ok())?
}

/// A segment of the form `key[SUB=WANT]`.
struct Filter<'s> {
    key: &'s str,
    sub_path: Vec<&'s str>,
    wanted: &'s str,
    quoted: bool,
}

impl<'s> Filter<'s> {
    fn parse(segment: &'s str) -> Option<Self> {
        let (key, inside) = segment.strip_suffix(']')?.split_once('[')?;
        let (sub_path, wanted) = inside.split_once('=')?;
        if key.is_empty() || sub_path.is_empty() || inside.contains(']') {
            return None;
        }
        let unquoted = wanted.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\''));
        let sub_path = sub_path.split('.').filter(|name| !name.is_empty()).collect();
        Some(Self { key, sub_path, wanted: unquoted.unwrap_or(wanted), quoted: unquoted.is_some() })
    }

    fn select<'v>(&self, value: &'v Value) -> Option<&'v Value> {
        match value {
            Value::Array(items) => items.iter().find_map(|item| self.select(item)),
            _ => value.get(self.key)?.as_array()?.iter().find(|item| self.reaches_wanted(item, &self.sub_path)),
        }
    }

    fn reaches_wanted(&self, value: &Value, names: &[&str]) -> bool {
        match (names, value) {
            ([], Value::Null) => false,
            ([], Value::Bool(_)) if !self.quoted => text(value).eq_ignore_ascii_case(self.wanted),
            ([], _) => text(value) == self.wanted,
            ([name, rest @ ..], Value::Array(items)) => match index(name) {
                Some(index) => items.get(index).is_some_and(|item| self.reaches_wanted(item, rest)),
                None => items.iter().any(|item| item.is_object() && self.reaches_wanted(item, names)),
            },
            ([name, rest @ ..], _) => value.get(name).is_some_and(|member| self.reaches_wanted(member, rest)),
        }
    }
}
