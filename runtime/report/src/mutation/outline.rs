//! Groups survivors by step and by part, since a large reply has hundreds that say the same.

use std::collections::HashSet;

use indexmap::IndexMap;
use serde::Serialize;

use super::{MutationReport, Survivor};
use crate::document::Place;

#[derive(Serialize)]
pub struct Outline<'a> {
    /// The survivors in what the kit reads.
    pub weak: Vec<Step<'a>>,
    pub unchecked: Vec<Step<'a>>,
}

#[derive(Serialize)]
pub struct Step<'a> {
    pub test: &'a str,
    pub step: &'a str,
    pub source: &'a Option<Place>,
    pub answer: &'a str,
    /// How many more of the step's answers have survivors in the same parts.
    pub alike: usize,
    pub parts: Vec<Part<'a>>,
}

#[derive(Serialize)]
pub struct Part<'a> {
    pub name: String,
    /// Its value, if the changes are all of one.
    pub was: Option<&'a str>,
    /// One for each kind of mutant.
    pub changes: Vec<&'a str>,
    /// How many unchecked parts inside it are not listed by themselves.
    pub inner: usize,
    pub advice: Option<&'static str>,
}

impl<'a> Outline<'a> {
    pub fn of(report: &'a MutationReport) -> Self {
        let [weak, mut unchecked] =
            [true, false].map(|read| steps(report.survivors.iter().filter(|it| it.read == read)));
        unchecked.iter_mut().for_each(|step| fold(&mut step.parts));
        Self { weak, unchecked }
    }
}

fn steps<'a>(survivors: impl Iterator<Item = &'a Survivor>) -> Vec<Step<'a>> {
    let mut grouped: IndexMap<_, IndexMap<String, IndexMap<&str, &Survivor>>> = IndexMap::new();
    for survivor in survivors {
        let parts = grouped.entry((place_of(survivor), &survivor.answer)).or_default();
        parts.entry(Survivor::any_item(&survivor.part)).or_default().entry(survivor.kind).or_insert(survivor);
    }
    let step = |parts: IndexMap<String, IndexMap<&str, &'a Survivor>>| {
        let first = *parts.first()?.1.first()?.1;
        let part = |(name, by_kind): (String, IndexMap<&str, &'a Survivor>)| Part {
            advice: advice(&name, &by_kind),
            name,
            was: by_kind[0].was.as_deref().filter(|_| by_kind.values().all(|it| it.was == by_kind[0].was)),
            changes: by_kind.values().map(|survivor| survivor.change.as_str()).collect(),
            inner: 0,
        };
        let (Survivor { test, step, source, answer, .. }, parts) = (first, parts.into_iter().map(part).collect());
        Some(Step { test, step, source, answer, alike: 0, parts })
    };
    // The rounds of a loop would all say the same.
    let mut distinct: IndexMap<_, Step> = IndexMap::new();
    for ((place, _), parts) in grouped {
        let names = Vec::from_iter(parts.keys().cloned());
        if let Some(step) = step(parts) {
            distinct.entry((place, names)).and_modify(|first| first.alike += 1).or_insert(step);
        }
    }
    distinct.into_values().collect()
}

fn place_of(survivor: &Survivor) -> (&str, &str, Option<usize>) {
    (&survivor.test, &survivor.step, survivor.source.as_ref().map(|place| place.line))
}

/// The check that would catch most of what survived in a part that the kit reads.
fn advice(part: &str, survivors: &IndexMap<&str, &Survivor>) -> Option<&'static str> {
    let has = |kinds: &[&str]| kinds.iter().any(|kind| survivors.contains_key(kind));
    Some(match () {
        () if survivors.values().all(|survivor| !survivor.read) || part == "the body" => return None,
        () if survivors.values().all(|survivor| survivor.read_in_other_items) => {
            "only other items of the list are checked; check them all, with a schema or a loop"
        }
        () if survivors.values().any(|survivor| survivor.fails_a_soft_check) => {
            "only a soft check fails; take away `severity: soft` if the test is to fail"
        }
        () if has(&["other_success", "success", "refusal", "server_error"]) => "check `status_code` with `equals`",
        () if has(&["emptied", "last_dropped", "last_repeated", "item_added"]) => "check its length, or every item",
        () if has(&["other_value"]) => "check its value with `equals`, `one_of` or a pattern",
        () if has(&["longer_text"]) => "use `equals`, or end the pattern with `$`",
        () if has(&["removed", "null"]) => "require it, in a schema or with `not_null`",
        () if has(&["other_type"]) => "check its type, in a schema or by exact rules",
        () => return None,
    })
}

/// Leaves out the parts inside a part that is itself unchecked.
fn fold(parts: &mut Vec<Part<'_>>) {
    let names: HashSet<String> = parts.iter().map(|part| part.name.clone()).collect();
    let outermost = |name: &str| {
        name.match_indices('/').map(|(at, _)| &name[..at]).find(|it| names.contains(*it)).map(str::to_owned)
    };
    let outer: Vec<Option<String>> = parts.iter().map(|part| outermost(&part.name)).collect();
    for part in parts.iter_mut() {
        part.inner = outer.iter().flatten().filter(|name| **name == part.name).count();
    }
    let mut outer = outer.iter();
    parts.retain(|_| outer.next().is_some_and(Option::is_none));
}
