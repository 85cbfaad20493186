//! The `uniqueItems` keyword. The validator's own compares wide numbers pair by pair.

use jsonschema::paths::Location;
use jsonschema::{Keyword, ValidationError};
use serde_json::{Map, Value};

use crate::value::first_repeat;

struct Unique {
    is_required: bool,
}

pub(super) fn keyword<'a>(
    _: &'a Map<String, Value>,
    written: &'a Value,
    _: Location,
) -> Result<Box<dyn for<'i> Keyword<'i>>, ValidationError<'a>> {
    Ok(Box::new(Unique { is_required: written == true }))
}

impl<'i> Keyword<'i> for Unique {
    fn validate(&self, instance: &'i Value) -> Result<(), ValidationError<'i>> {
        match instance.as_array().filter(|_| self.is_required).and_then(|items| first_repeat(items)) {
            Some((earlier, later)) => {
                Err(ValidationError::custom(format!("the items {earlier} and {later} are equal")))
            }
            None => Ok(()),
        }
    }

    fn is_valid(&self, instance: &'i Value) -> bool {
        self.validate(instance).is_ok()
    }
}
