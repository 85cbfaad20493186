//! The `format` keyword. One compiled schema serves both loose rules, which only note a fault, and exact ones.

use std::cell::Cell;

use jsonschema::paths::Location;
use jsonschema::{Keyword, ValidationError, Validator};
use serde_json::{Map, Value, json};

thread_local! {
    static ASSERTING: Cell<bool> = const { Cell::new(false) };
    static OVERLOOKED: Cell<bool> = const { Cell::new(false) };
}

/// Runs `work`, and says whether it let a value pass that lacks its format.
pub(super) fn watching<T>(asserting: bool, work: impl FnOnce() -> T) -> (T, bool) {
    ASSERTING.set(asserting);
    OVERLOOKED.set(false);
    (work(), OVERLOOKED.get())
}

struct Format {
    name: String,
    /// A schema of this keyword alone, in the latest draft, which knows every format. An unknown one always passes.
    alone: Validator,
}

pub(super) fn keyword<'a>(
    _: &'a Map<String, Value>,
    name: &'a Value,
    _: Location,
) -> Result<Box<dyn for<'i> Keyword<'i>>, ValidationError<'a>> {
    let name = name.as_str().unwrap_or_default().to_owned();
    let alone = jsonschema::options().should_validate_formats(true).build(&json!({"format": name}))?;
    Ok(Box::new(Format { name, alone }))
}

impl<'i> Keyword<'i> for Format {
    fn validate(&self, instance: &'i Value) -> Result<(), ValidationError<'i>> {
        if self.is_valid(instance) {
            return Ok(());
        }
        Err(ValidationError::custom(format!("the value does not have the format `{}`", self.name)))
    }

    fn is_valid(&self, instance: &'i Value) -> bool {
        if ASSERTING.get() {
            return self.alone.is_valid(instance);
        }
        OVERLOOKED.set(OVERLOOKED.get() || !self.alone.is_valid(instance));
        true
    }
}
