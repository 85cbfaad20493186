//! Stops a validation that would take exponential time.
//!
//! Recursive unions can make the validator visit one value 2^depth times, and it has no limit of its own. So every
//! subschema gets a keyword that counts visits, and unwinds out of the validator when none is left.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use jsonschema::paths::Location;
use jsonschema::{Keyword, ValidationError};
use serde_json::{Map, Value, json};

use crate::abandon::is_abandoned;

pub(super) const KEYWORD: &str = "x-testlab-visit";

const BRANCHING_KEYWORDS: [&str; 4] = ["anyOf", "oneOf", "if", "not"];

thread_local! {
    static VISITS_LEFT: Cell<u64> = const { Cell::new(0) };
}

struct Exhausted;

/// Runs `work`, unless it visits more than `visits` subschemas.
pub(super) fn within<T>(visits: u64, work: impl FnOnce() -> T) -> Option<T> {
    VISITS_LEFT.set(visits);
    match catch_unwind(AssertUnwindSafe(work)) {
        Ok(result) => Some(result),
        Err(cause) if cause.is::<Exhausted>() => None,
        Err(cause) => resume_unwind(cause),
    }
}

/// Adds the keyword to one subschema.
pub(super) fn install(keywords: &mut Map<String, Value>) {
    keywords.insert(KEYWORD.to_owned(), json!({}));
    // The validator runs our keyword last, and only if all others passed, so a visit that fails is not counted. A copy
    // under `allOf` runs before the branching keywords, which carry on after a branch fails.
    if BRANCHING_KEYWORDS.iter().any(|keyword| keywords.contains_key(*keyword))
        && let Value::Array(all) = keywords.entry("allOf").or_insert(json!([]))
    {
        all.push(json!({KEYWORD: {}}));
    }
}

struct Visit;

pub(super) fn keyword<'a>(
    _: &'a Map<String, Value>,
    _: &'a Value,
    _: Location,
) -> Result<Box<dyn for<'i> Keyword<'i>>, ValidationError<'a>> {
    Ok(Box::new(Visit))
}

fn spend() {
    match VISITS_LEFT.get().checked_sub(1).filter(|_| !is_abandoned()) {
        Some(left) => VISITS_LEFT.set(left),
        // Unlike a panic, this prints nothing.
        None => resume_unwind(Box::new(Exhausted)),
    }
}

impl<'i> Keyword<'i> for Visit {
    fn validate(&self, _: &'i Value) -> Result<(), ValidationError<'i>> {
        spend();
        Ok(())
    }

    fn is_valid(&self, _: &'i Value) -> bool {
        spend();
        true
    }
}
